bfw_plugin(docker-llama-bench SOURCES plugin.c LIBRARIES llama-docker)
