bfw_unit_test(stats SOURCES unit/stats.c LIBRARIES bfw-core)
bfw_unit_test(stats-properties SOURCES unit/stats_properties.c LIBRARIES bfw-core)
