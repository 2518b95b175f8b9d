bfw_plugin(native-llama-bench SOURCES plugin.c LIBRARIES llama-native)
