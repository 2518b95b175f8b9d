# find_package(bfw) gives:
#   bfw::plugin                     the header; there is nothing to link
#   bfw_add_plugin(NAME source...)  builds NAME.so, which exports only its entry point
#   BFW_PLUGIN_DIR                  where this installation loads plugins from
get_filename_component(_bfw_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." REALPATH)
set(BFW_PLUGIN_DIR "${_bfw_prefix}/lib/bfw/plugins")

if(NOT TARGET bfw::plugin)
  add_library(bfw::plugin INTERFACE IMPORTED)
  set_target_properties(bfw::plugin PROPERTIES
                        INTERFACE_INCLUDE_DIRECTORIES "${_bfw_prefix}/include")
endif()
unset(_bfw_prefix)

function(bfw_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE bfw::plugin)
  set_target_properties(${name} PROPERTIES PREFIX "" C_VISIBILITY_PRESET hidden
                        CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()
