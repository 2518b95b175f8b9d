bfw_plugin(llama-lines SOURCES plugin.c grammar.c LIBRARIES bfw_lines llama-runner)
