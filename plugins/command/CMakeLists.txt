bfw_plugin(command SOURCES command.c hyperfine.c LIBRARIES bfw_program)
