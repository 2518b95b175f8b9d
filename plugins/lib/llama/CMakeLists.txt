bfw_library(llama-runner llama-rows llama-models llama-quality bfw_devices)
