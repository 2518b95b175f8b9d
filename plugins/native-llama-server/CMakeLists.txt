bfw_plugin(native-llama-server SOURCES plugin.c LIBRARIES llama-serving llama-native)
