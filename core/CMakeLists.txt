pkg_check_modules(CORE_LIBRARIES REQUIRED IMPORTED_TARGET
                  libconfig jansson sqlite3 libpcre2-8 nettle libarchive)

# Each layer may include the headers of those before it, and of no later one.
set(layers base system host plan store analysis schedule)
list(TRANSFORM layers APPEND /*.c)
file(GLOB sources CONFIGURE_DEPENDS ${layers})
list(FILTER sources EXCLUDE REGEX "/keeper\\.c$")
add_library(bfw-core STATIC ${sources})
target_include_directories(bfw-core PUBLIC .)
target_compile_definitions(bfw-core PUBLIC BFW_VERSION="${PROJECT_VERSION}")
target_link_libraries(bfw-core PUBLIC bfw_abi PkgConfig::CORE_LIBRARIES ${CMAKE_DL_LIBS} m)

file(GLOB commands CONFIGURE_DEPENDS cli/*.c)
add_executable(bfw ${commands})
target_link_libraries(bfw PRIVATE bfw-core)
set_target_properties(bfw PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

# No sanitizer: the keeper's own size would show in its commands' peak memory.
add_executable(run-keeper system/keeper.c)
target_compile_options(run-keeper PRIVATE -fno-sanitize=all)
target_link_options(run-keeper PRIVATE -fno-sanitize=all)
set_target_properties(run-keeper PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${BFW_PRIVATE_DIR})
add_dependencies(bfw run-keeper)

install(TARGETS bfw RUNTIME DESTINATION bin)
install(TARGETS run-keeper RUNTIME DESTINATION ${BFW_PRIVATE_DIR})
