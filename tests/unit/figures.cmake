bfw_unit_test(figures SOURCES unit/figures.c LIBRARIES bfw_program bfw-kernel)
