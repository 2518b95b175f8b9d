bfw_plugin(openai-server SOURCES plugin.c params.c LIBRARIES bfw_serving)
