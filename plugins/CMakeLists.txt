# bfw_plugin(NAME SOURCES file... [LIBRARIES target...]) builds NAME.so as the target plugin-NAME.
function(bfw_plugin name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  set(exports ${PROJECT_SOURCE_DIR}/plugins/exports.map)
  add_library(plugin-${name} MODULE ${ARG_SOURCES})
  target_include_directories(plugin-${name} PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
  target_link_libraries(plugin-${name} PRIVATE bfw_abi ${ARG_LIBRARIES} m)
  target_link_options(plugin-${name} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(plugin-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${BFW_PLUGIN_DIR})
  install(TARGETS plugin-${name} LIBRARY DESTINATION ${BFW_PLUGIN_DIR})
endfunction()

file(GLOB projects CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(project ${projects})
  get_filename_component(directory ${project} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
