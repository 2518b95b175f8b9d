cmake_minimum_required(VERSION 3.16)
project(bfw VERSION 1.1.0 LANGUAGES C DESCRIPTION "Benchmarks for LLM inference that can be trusted")

option(BFW_WERROR "Treat compiler warnings as errors" OFF)
option(BFW_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(BFW_TESTS "Build the tests" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# A library from outside the system's directories must still be found after installing.
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64)
add_compile_options(-Wall -Wextra -Wshadow -Wformat=2 -Wno-format-nonliteral -Wstrict-prototypes
                    -Wmissing-prototypes -Wvla -Wwrite-strings -Wundef
                    -Wno-missing-field-initializers)
if(BFW_WERROR)
  add_compile_options(-Werror)
endif()
if(BFW_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

find_package(PkgConfig REQUIRED)

# The build tree mirrors the installed one, so bfw finds its parts the same way in both.
set(BFW_PRIVATE_DIR lib/bfw)
set(BFW_PLUGIN_DIR ${BFW_PRIVATE_DIR}/plugins)
# The plugins of 1.0. Add no name: a user's plugin may have had it before bfw did.
set(BFW_RESERVED_NAMES
    "command custom-engine docker-llama-bench html import-llama json native-llama-bench sql table")
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/share/bfw)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/examples ${CMAKE_BINARY_DIR}/share/bfw/examples SYMBOLIC)

add_library(bfw_abi INTERFACE)
target_include_directories(bfw_abi INTERFACE include)

add_subdirectory(core)
add_subdirectory(plugins)
add_subdirectory(examples/engine)
add_subdirectory(core/packaging)
if(BFW_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
