bfw_plugin(noise SOURCES noise.c LIBRARIES bfw_sensors)
