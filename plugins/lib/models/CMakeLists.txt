pkg_check_modules(MODELS_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.62 nettle)
bfw_library(llama-models PkgConfig::MODELS_LIBRARIES)
