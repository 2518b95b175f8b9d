test_plugin(fickle fickle.c)
test_plugin(open-files ../../examples/plugin/open-files.c)
target_link_libraries(test-plugin-fickle PRIVATE bfw_abi)
target_link_libraries(test-plugin-open-files PRIVATE bfw_abi)

add_library(fake-nvml MODULE plugins/fake_nvml.c)
target_compile_options(fake-nvml PRIVATE -Wno-missing-prototypes)
set_target_properties(fake-nvml PROPERTIES OUTPUT_NAME nvidia-ml SUFFIX .so.1
                      C_VISIBILITY_PRESET default
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/fake-nvml)
