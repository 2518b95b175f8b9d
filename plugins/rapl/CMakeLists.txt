bfw_plugin(rapl SOURCES rapl.c LIBRARIES bfw_sensors)
