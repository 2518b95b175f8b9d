# What the `command` and `custom-engine` runners share.
add_library(bfw_program STATIC program.c patterns.c definitions.c metrics.c commas.c document.c)
target_include_directories(bfw_program PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(bfw_program PUBLIC bfw_abi m)
