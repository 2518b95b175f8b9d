bfw_library(llama-runner llama-rows llama-models bfw_devices)
