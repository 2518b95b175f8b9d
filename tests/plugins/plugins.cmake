# test_plugin(NAME source) builds test-plugins/NAME/NAME.so, alone in its directory.
function(test_plugin name source)
  add_library(test-plugin-${name} MODULE plugins/${source})
  set_target_properties(test-plugin-${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name}
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/test-plugins/${name})
endfunction()

function(unloadable_plugin name entry calls)
  test_plugin(${name} unloadable.c)
  target_compile_definitions(test-plugin-${name} PRIVATE ENTRY=${entry} CALLS=${calls})
endfunction()

test_plugin(faulty faulty.c)
target_link_libraries(test-plugin-faulty PRIVATE bfw_abi)

test_plugin(beside beside.c)
target_link_libraries(test-plugin-beside PRIVATE bfw_abi)

unloadable_plugin(no-symbol some_other_function getpid)
unloadable_plugin(next-abi bfw_plugin_v2 getpid)
unloadable_plugin(undefined bfw_plugin_v1 nowhere_defined)

# Without a run path, the loader cannot find libabsent.so.
add_library(absent SHARED plugins/unloadable.c)
target_compile_definitions(absent PRIVATE ENTRY=absent_function CALLS=getpid)
unloadable_plugin(dependent bfw_plugin_v1 absent_function)
target_link_libraries(test-plugin-dependent PRIVATE absent)
set_target_properties(test-plugin-dependent PROPERTIES SKIP_BUILD_RPATH ON)

test_plugin(frozen frozen.c)
target_include_directories(test-plugin-frozen PRIVATE data/v1.0/include)
target_link_libraries(test-plugin-frozen PRIVATE m)

# The template is tested as a project of its own. Here it gets the warnings and the linters.
add_library(plugin-template OBJECT ../examples/plugin/read-speed.c ../examples/plugin/verdicts.c)
target_link_libraries(plugin-template PRIVATE bfw_abi)

add_library(abi-assertions OBJECT plugins/abi-1.1.c)
target_link_libraries(abi-assertions PRIVATE bfw_abi)
