bfw_library(bfw_sensors bfw_devices bfw_kit)
