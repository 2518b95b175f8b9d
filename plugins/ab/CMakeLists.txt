bfw_plugin(ab SOURCES plugin.c LIBRARIES bfw_lines)
