bfw_library(llama-rows)
