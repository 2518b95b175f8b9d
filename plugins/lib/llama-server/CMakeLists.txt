bfw_library(llama-serving llama-runner bfw_serving)
