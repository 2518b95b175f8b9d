add_subdirectory(import)
add_subdirectory(models)

add_library(llama-runner STATIC
  bench.c engine.c fit.c flags.c hardware.c libraries.c log.c measure.c offload.c ops.c placement.c
  request.c runner.c setup.c spell.c sweep.c values.c weights.c words.c)
target_link_libraries(llama-runner PUBLIC bfw_abi llama-import llama-models PRIVATE m)
