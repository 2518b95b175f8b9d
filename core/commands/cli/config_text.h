/* Writing a configuration as a user would. */
#ifndef CLI_CONFIG_TEXT_H
#define CLI_CONFIG_TEXT_H

#include "base/failure.h"
#include "base/value.h"

/* The text that reads back as this map of settings, without its null members. */
char *config_text_of(const json_t *tree);
/* The configuration `text` with the assignments of --set written into it, or NULL. */
char *config_text_with(const char *name, const char *text, const json_t *sets, failure *why);

#endif
