# It is preloaded into programs that have no sanitizer.
add_library(moved-clock MODULE faults/clock.c)
target_compile_options(moved-clock PRIVATE -fno-sanitize=all)
target_link_options(moved-clock PRIVATE -fno-sanitize=all)
