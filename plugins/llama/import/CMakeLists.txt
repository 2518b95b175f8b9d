add_library(llama-import INTERFACE)
