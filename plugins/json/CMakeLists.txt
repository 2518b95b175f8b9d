bfw_plugin(json SOURCES plugin.c medians.c LIBRARIES bfw_reporting)
