pkg_check_modules(SERVING_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.62)
bfw_library(bfw_serving bfw_text PkgConfig::SERVING_LIBRARIES)
