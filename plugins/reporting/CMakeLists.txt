add_library(bfw_reporting STATIC options.c output.c rows.c)
target_include_directories(bfw_reporting PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(bfw_reporting PUBLIC bfw_abi)
