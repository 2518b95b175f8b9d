pkg_check_modules(TEXT_LIBRARIES REQUIRED IMPORTED_TARGET GLOBAL nettle)

# shipped.txt is frozen: any change to it makes every stored result that used it stale.
embed(SHIPPED shipped.txt)
file(GENERATE OUTPUT shipped.c CONTENT "const unsigned char passage_shipped[] = {${SHIPPED} 0};")

bfw_library(bfw_text PkgConfig::TEXT_LIBRARIES)
target_sources(bfw_text PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/shipped.c)
