# With clang and BFW_SANITIZE: cmake --build DIR --target fuzz-engines
if(BFW_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  set(plugins ${PROJECT_SOURCE_DIR}/plugins)
  file(GLOB fuzzed ${plugins}/program/*.c ${plugins}/custom-engine/*.c)
  add_executable(fuzz-engines EXCLUDE_FROM_ALL
                 ${CMAKE_CURRENT_LIST_DIR}/engines.c ${fuzzed} ${plugins}/command/hyperfine.c)
  target_include_directories(fuzz-engines PRIVATE ${plugins})
  target_compile_options(fuzz-engines PRIVATE -fsanitize=fuzzer)
  target_link_options(fuzz-engines PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzz-engines PRIVATE bfw-core)
endif()
