bfw_plugin(command SOURCES command.c LIBRARIES bfw_program)
