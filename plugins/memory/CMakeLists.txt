bfw_plugin(memory SOURCES memory.c LIBRARIES bfw_sensors)
