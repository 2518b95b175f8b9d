file(GLOB sources CONFIGURE_DEPENDS *.c)
bfw_plugin(llama-advise SOURCES ${sources} LIBRARIES bfw_lines llama-native)
