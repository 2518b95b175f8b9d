bfw_library(bfw_devices)
