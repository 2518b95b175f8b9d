/* A pattern is written for the line that a terminal shows. */
#ifndef PROGRAM_COLOURS_H
#define PROGRAM_COLOURS_H

#include <bfw/plugin.h>

/* `line` without the codes that colour or erase it. `line` itself if it has no escape. */
const char *colours_drop(const bfw_host *, const char *line);

#endif
