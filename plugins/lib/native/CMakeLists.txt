bfw_library(llama-native llama-runner)
