bfw_library(llama-quality llama-runner bfw_text)
