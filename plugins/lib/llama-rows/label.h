/* The name of a llama-bench test: pp512, tg128, pp512+tg128, tg128@d4096. */
#ifndef LLAMA_IMPORT_LABEL_H
#define LLAMA_IMPORT_LABEL_H

#include <bfw/plugin.h>
#include <stdbool.h>

typedef struct test_label {
    int64_t prompt, generated, depth; /* in tokens */
} test_label;

const char *test_label_format(const bfw_host *host, const test_label *test);

/* Also takes the blanks of Markdown tables, as in "tg128 @ d4096" and the older "pp 512", and
 * ik_llama.cpp's "tg128@pp4096", which means that depth. */
bool test_label_parse(const bfw_host *host, const char *text, test_label *test);

#endif
