bfw_unit_test(search SOURCES unit/search.c LIBRARIES bfw-core)
