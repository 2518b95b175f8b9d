bfw_library(llama-docker llama-runner)
