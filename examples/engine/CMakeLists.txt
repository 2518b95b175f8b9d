# The demo engine. It builds alone too: cmake -S examples/engine -B DIR && cmake --build DIR
cmake_minimum_required(VERSION 3.16)
project(bfw-demo-engine LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

add_executable(bfw-demo-engine main.c model.c experts.c decode.c)
target_link_libraries(bfw-demo-engine PRIVATE m)
set_target_properties(bfw-demo-engine PROPERTIES C_STANDARD 11
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
install(TARGETS bfw-demo-engine RUNTIME DESTINATION bin)
