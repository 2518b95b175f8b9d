# libFuzzer comes with clang. The programs lie beside bfw, so that they find its plugins.
if(BFW_SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL Clang)
  set(plugins ${PROJECT_SOURCE_DIR}/plugins)
  add_library(fuzzing STATIC fuzz/harness.c)
  target_include_directories(fuzzing PUBLIC ${plugins} ${plugins}/lib)
  target_link_libraries(fuzzing PUBLIC bfw-core)

  foreach(name bundle config engines flags gguf imports lines perplexity probes replies rows stream)
    add_executable(fuzz-${name} fuzz/${name}.c)
    # libFuzzer's weak reference alone would not fetch the harness from its library.
    target_link_options(fuzz-${name} PRIVATE -fsanitize=fuzzer LINKER:-u,LLVMFuzzerInitialize)
    target_link_libraries(fuzz-${name} PRIVATE fuzzing)
    set_target_properties(fuzz-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})
  endforeach()

  file(GLOB engine_sources ${plugins}/lib/program/*.c ${plugins}/custom-engine/*.c)
  target_sources(fuzz-engines PRIVATE ${engine_sources} ${plugins}/command/hyperfine.c)
  target_link_libraries(fuzz-engines PRIVATE bfw_kit)
  target_link_libraries(fuzz-flags PRIVATE llama-runner)
  # The core has functions of these names too, and here both are in one program.
  foreach(clash words_join words_quote words_split)
    target_compile_definitions(bfw_kit PUBLIC ${clash}=kit_${clash})
  endforeach()
  target_compile_definitions(llama-models PUBLIC digest_finish=models_digest_finish)
  target_link_libraries(fuzz-perplexity PRIVATE llama-quality)
  target_link_libraries(fuzz-replies PRIVATE bfw_serving)
  target_link_libraries(fuzz-stream PRIVATE bfw_serving)
  target_link_libraries(fuzz-gguf PRIVATE llama-models)

  add_test(NAME fuzz/seeds COMMAND ${CMAKE_CURRENT_LIST_DIR}/run.sh 0)
  set_tests_properties(fuzz/seeds PROPERTIES ENVIRONMENT BFW_FUZZ_BUILD=${CMAKE_BINARY_DIR})
endif()
