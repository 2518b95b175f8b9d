bfw_library(bfw_reporting)
