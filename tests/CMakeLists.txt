pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# bfw_unit_test(NAME SOURCES file... [LIBRARIES target...]) adds a cmocka program.
function(bfw_unit_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test-${name} ${ARG_SOURCES})
  target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
  target_compile_definitions(test-${name} PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  target_link_libraries(test-${name} PRIVATE bfw_abi PkgConfig::CMOCKA ${ARG_LIBRARIES} m)
  add_test(NAME unit/${name} COMMAND test-${name})
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */*.cmake)
foreach(part ${parts})
  include(${part})
endforeach()

file(GLOB suites CONFIGURE_DEPENDS cli/*.bats)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WE)
  add_test(NAME cli/${name} COMMAND bats ${suite})
  set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT BFW_BUILD=${CMAKE_BINARY_DIR})
endforeach()
