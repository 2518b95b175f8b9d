/* The tools whose rows the llama.cpp runners and the importer emit. */
#ifndef LLAMA_ROWS_TOOLS_H
#define LLAMA_ROWS_TOOLS_H

/* For bfw_plugin.tools: describes each of them. */
extern const char llama_rows_tools[];

#endif
