add_library(noise-runner MODULE bench/noise_runner.c)
target_link_libraries(noise-runner PRIVATE bfw_abi m)
target_compile_definitions(noise-runner PRIVATE TRACES="${PROJECT_SOURCE_DIR}/tests/data/stats")
set_target_properties(noise-runner PROPERTIES PREFIX "" OUTPUT_NAME noise
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/bench-plugins)
