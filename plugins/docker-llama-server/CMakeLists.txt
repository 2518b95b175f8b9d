bfw_plugin(docker-llama-server SOURCES plugin.c LIBRARIES llama-serving llama-docker)
