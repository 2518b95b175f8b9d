pkg_check_modules(CORE_LIBRARIES REQUIRED IMPORTED_TARGET
                  libconfig jansson sqlite3 libpcre2-8 nettle libarchive)

file(GLOB sources CONFIGURE_DEPENDS kernel/*/*.c report/*.c commands/*/*.c)
list(FILTER sources EXCLUDE REGEX "/(keeper|main)\\.c$")
add_library(bfw-core STATIC ${sources})
target_include_directories(bfw-core PUBLIC . kernel commands)
target_compile_definitions(bfw-core PUBLIC BFW_VERSION="${PROJECT_VERSION}")
target_link_libraries(bfw-core PUBLIC bfw_abi PkgConfig::CORE_LIBRARIES ${CMAKE_DL_LIBS} m)

add_executable(bfw commands/cli/main.c)
target_link_libraries(bfw PRIVATE bfw-core)
set_target_properties(bfw PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

# No sanitizer: the keeper's own size would show in its commands' peak memory.
add_executable(run-keeper kernel/system/keeper.c)
target_compile_options(run-keeper PRIVATE -fno-sanitize=all)
target_link_options(run-keeper PRIVATE -fno-sanitize=all)
set_target_properties(run-keeper PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${BFW_PRIVATE_DIR})
add_dependencies(bfw run-keeper)

install(TARGETS bfw RUNTIME DESTINATION bin)
install(TARGETS run-keeper RUNTIME DESTINATION ${BFW_PRIVATE_DIR})
