bfw_plugin(drm SOURCES drm.c clients.c LIBRARIES bfw_sensors)
