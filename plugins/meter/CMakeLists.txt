bfw_plugin(meter SOURCES meter.c LIBRARIES bfw_sensors)
