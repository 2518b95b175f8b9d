add_library(reporter-spy MODULE ${CMAKE_CURRENT_LIST_DIR}/spy.c)
target_link_libraries(reporter-spy PRIVATE bfw_abi)
set_target_properties(reporter-spy PROPERTIES PREFIX "" OUTPUT_NAME spy
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/tests/reporters)
