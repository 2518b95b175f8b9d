pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)

# The job scripts stay shell files, and enter the program as byte arrays.
foreach(script common task merge)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${script}.sh)
  file(READ ${script}.sh bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  file(GENERATE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${script}.sh.inc CONTENT "${bytes}\n")
endforeach()

add_executable(bfw-submit main.c options.c script.c slurm.c submission.c wait.c words.c)
target_include_directories(bfw-submit PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(bfw-submit PRIVATE bfw_kit PkgConfig::JANSSON)
set_target_properties(bfw-submit PROPERTIES
                      RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${BFW_PRIVATE_DIR})
install(TARGETS bfw-submit RUNTIME DESTINATION ${BFW_PRIVATE_DIR})
