pkg_check_modules(KERNEL_LIBRARIES REQUIRED IMPORTED_TARGET libconfig jansson sqlite3 libpcre2-8 nettle)
pkg_check_modules(ARCHIVE REQUIRED IMPORTED_TARGET libarchive)

# Three layers, each a library that links only those before it.
file(GLOB sources CONFIGURE_DEPENDS kernel/*/*.c)
list(FILTER sources EXCLUDE REGEX "/keeper\\.c$")
add_library(bfw-kernel STATIC ${sources})
target_include_directories(bfw-kernel PUBLIC kernel)
target_compile_definitions(bfw-kernel PUBLIC BFW_VERSION="${PROJECT_VERSION}")
target_compile_definitions(bfw-kernel PRIVATE BFW_RESERVED_NAMES="${BFW_RESERVED_NAMES}")
target_link_libraries(bfw-kernel PUBLIC bfw_abi PkgConfig::KERNEL_LIBRARIES ${CMAKE_DL_LIBS} m)

file(GLOB sources CONFIGURE_DEPENDS report/*.c)
add_library(bfw-report STATIC ${sources})
target_include_directories(bfw-report PUBLIC .)
target_link_libraries(bfw-report PUBLIC bfw-kernel)

file(GLOB sources CONFIGURE_DEPENDS commands/*/*.c)
list(FILTER sources EXCLUDE REGEX "/main\\.c$")
add_library(bfw-core STATIC ${sources})
target_include_directories(bfw-core PUBLIC commands)
target_link_libraries(bfw-core PUBLIC bfw-report PkgConfig::ARCHIVE)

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
