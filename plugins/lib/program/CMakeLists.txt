# What the `command` and `custom-engine` runners share.
pkg_check_modules(PROGRAM_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libpcre2-8)
bfw_library(bfw_program PkgConfig::PROGRAM_LIBRARIES)
