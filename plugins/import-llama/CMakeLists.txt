bfw_plugin(import-llama SOURCES plugin.c LIBRARIES llama-import)
