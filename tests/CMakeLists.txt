pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# bfw_unit_test(NAME SOURCES file... [LIBRARIES target...]) adds a cmocka program.
function(bfw_unit_test name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_executable(test-${name} ${ARG_SOURCES})
  target_include_directories(test-${name} PRIVATE ${PROJECT_SOURCE_DIR}/plugins)
  target_compile_definitions(test-${name} PRIVATE TEST_DATA="${PROJECT_SOURCE_DIR}/tests/data")
  target_link_libraries(test-${name} PRIVATE bfw_abi PkgConfig::CMOCKA ${ARG_LIBRARIES} m)
  add_test(NAME unit/${name} COMMAND test-${name})
  set_tests_properties(unit/${name} PROPERTIES ENVIRONMENT CMOCKA_MESSAGE_OUTPUT=TAP TIMEOUT 600)
endfunction()

file(GLOB parts CONFIGURE_DEPENDS */*.cmake)
foreach(part ${parts})
  include(${part})
endforeach()

# A suite's "# bats file_tags=A,B" become its labels. These have a meaning:
#   once    CI leaves it out of the run under the sanitizers
#   serial  it runs alone
#   docker  it never runs beside another such suite
#   slow    it starts first
file(GLOB suites CONFIGURE_DEPENDS cli/*.bats)
foreach(suite ${suites})
  get_filename_component(name ${suite} NAME_WLE)
  file(STRINGS ${suite} tags REGEX "^# bats file_tags=")
  string(REGEX REPLACE "# bats file_tags=| " "" tags "${tags}")
  string(REPLACE "," ";" tags "${tags}")
  add_test(NAME cli/${name} COMMAND bats --tap --print-output-on-failure ${suite})
  set_tests_properties(cli/${name} PROPERTIES
                       ENVIRONMENT BFW_BUILD=${CMAKE_BINARY_DIR} LABELS "${tags}" TIMEOUT 1200)
  if(serial IN_LIST tags)
    set_tests_properties(cli/${name} PROPERTIES RUN_SERIAL ON)
  endif()
  if(docker IN_LIST tags)
    set_tests_properties(cli/${name} PROPERTIES RESOURCE_LOCK docker)
  endif()
  if(slow IN_LIST tags)
    set_tests_properties(cli/${name} PROPERTIES COST 1000)
  endif()
endforeach()
