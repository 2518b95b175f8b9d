/* The hooks with which a plugin imports and compares llama.cpp's results. */
#ifndef LLAMA_IMPORT_IMPORT_H
#define LLAMA_IMPORT_IMPORT_H

#include <bfw/plugin.h>

int32_t llama_import_recognise(const bfw_host *host, const bfw_input *input);
int32_t llama_import_read(const bfw_host *host, const bfw_input *input);
int32_t llama_import_list_revisions(const bfw_host *host, const bfw_input *input);
int32_t llama_import_arrange(const bfw_host *host, const bfw_value *request);

#endif
