pkg_check_modules(MODELS_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL libcurl>=7.62 nettle)

add_library(llama-models STATIC cache.c digest.c disk.c download.c fetch.c gguf.c headers.c http.c
            measure.c names.c places.c remote.c resolve.c types.c url.c)
target_link_libraries(llama-models PUBLIC bfw_abi PRIVATE PkgConfig::MODELS_LIBRARIES)
