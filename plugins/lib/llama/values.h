/* The value of one flag, read into the spelling that flags.h describes. */
#ifndef LLAMA_VALUES_H
#define LLAMA_VALUES_H

#include "flags.h"

/* Appends the distinct values that `text` stands for; it is NULL after a bare flag. Returns NULL,
 * or what is wrong, to be read after the flag's name. */
const char *values_parse(const bfw_host *host, flag_kind kind, const char *text, bfw_value *values);

#endif
