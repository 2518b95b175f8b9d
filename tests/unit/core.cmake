bfw_unit_test(stats SOURCES unit/stats.c LIBRARIES bfw-core)
bfw_unit_test(stats-properties SOURCES unit/stats_properties.c LIBRARIES bfw-core)

bfw_unit_test(ab SOURCES unit/ab.c LIBRARIES bfw-kernel)
bfw_unit_test(complaint SOURCES unit/complaint.c LIBRARIES bfw-kernel)
bfw_unit_test(stopping SOURCES unit/stopping.c LIBRARIES bfw-kernel)
bfw_unit_test(secrets SOURCES unit/secrets.c LIBRARIES bfw-kernel)
