bfw_plugin(nvidia SOURCES nvidia.c nvml.c LIBRARIES bfw_sensors ${CMAKE_DL_LIBS})
