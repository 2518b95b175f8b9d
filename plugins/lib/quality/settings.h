/* The parameter `quality`, checked and with its defaults. */
#ifndef QUALITY_SETTINGS_H
#define QUALITY_SETTINGS_H

#include "text/passage.h"

#include <stdbool.h>

typedef struct quality_settings {
    const char *reference; /* as for `model`; NULL for the baseline's */
    const char *text_path; /* NULL for the shipped text */
    passage text;
    int64_t chunks, context;
    bool chunks_given;
} quality_settings;

bool settings_ask_for_quality(const bfw_host *host);

/* Reads the text too, and refuses what is wrong. */
int32_t settings_read(const bfw_host *host, quality_settings *out);

#endif
