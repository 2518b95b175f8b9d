# What the `command` and `custom-engine` runners share.
bfw_library(bfw_program)
