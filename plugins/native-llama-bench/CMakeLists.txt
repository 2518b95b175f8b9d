bfw_plugin(native-llama-bench SOURCES plugin.c native.c LIBRARIES llama-runner)
