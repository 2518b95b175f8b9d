bfw_library(bfw_lines)
