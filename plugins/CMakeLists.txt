set(plugin_headers ${PROJECT_SOURCE_DIR}/plugins ${PROJECT_SOURCE_DIR}/plugins/lib)

# bfw_library(NAME [target...]) builds the C files of this folder into a library that plugins share.
function(bfw_library name)
  file(GLOB sources CONFIGURE_DEPENDS *.c)
  add_library(${name} STATIC ${sources})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR}/plugins/lib)
  target_link_libraries(${name} PUBLIC bfw_abi ${ARGN} m)
  if(NOT name STREQUAL bfw_kit)
    target_link_libraries(${name} PUBLIC bfw_kit)
  endif()
endfunction()

# bfw_plugin(NAME SOURCES file... [LIBRARIES target...]) builds NAME.so as the target plugin-NAME.
function(bfw_plugin name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  set(exports ${PROJECT_SOURCE_DIR}/plugins/exports.map)
  add_library(plugin-${name} MODULE ${ARG_SOURCES})
  target_include_directories(plugin-${name} PRIVATE ${plugin_headers})
  target_link_libraries(plugin-${name} PRIVATE bfw_abi ${ARG_LIBRARIES} bfw_kit m)
  target_link_options(plugin-${name} PRIVATE LINKER:--version-script=${exports})
  set_target_properties(plugin-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/${BFW_PLUGIN_DIR})
  install(TARGETS plugin-${name} LIBRARY DESTINATION ${BFW_PLUGIN_DIR})
endfunction()

# embed(VARIABLE FILE) sets VARIABLE to the file's bytes, as the items of a C array.
function(embed variable file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  file(READ ${file} digits HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${digits}")
  set(${variable} "${bytes}" PARENT_SCOPE)
endfunction()

file(GLOB projects CONFIGURE_DEPENDS lib/*/CMakeLists.txt */CMakeLists.txt)
foreach(project ${projects})
  get_filename_component(directory ${project} DIRECTORY)
  add_subdirectory(${directory})
endforeach()
