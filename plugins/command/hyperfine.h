/* The importer of `hyperfine --export-json`: the hooks `recognise` and `read`, and `tools`. */
#ifndef COMMAND_HYPERFINE_H
#define COMMAND_HYPERFINE_H

#include <bfw/plugin.h>

extern const char hyperfine_tools[];

int32_t hyperfine_recognise(const bfw_host *, const bfw_input *);
int32_t hyperfine_read(const bfw_host *, const bfw_input *);

#endif
