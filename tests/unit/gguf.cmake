bfw_unit_test(gguf SOURCES unit/gguf.c LIBRARIES llama-models)
