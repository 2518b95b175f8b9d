add_library(llama-import STATIC bench.c columns.c insert.c label.c ops.c source.c tools.c)
target_link_libraries(llama-import PUBLIC bfw_abi PRIVATE m)
