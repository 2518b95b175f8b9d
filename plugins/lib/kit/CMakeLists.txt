bfw_library(bfw_kit)
