pkg_check_modules(IMPORT_SQLITE REQUIRED IMPORTED_TARGET sqlite3)
# libcsv comes without a pkg-config file.
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
if(NOT CSV_INCLUDE_DIR OR NOT CSV_LIBRARY)
  message(FATAL_ERROR "libcsv is missing (on Debian: apt-get install libcsv-dev)")
endif()

add_library(llama-import STATIC
  arrange.c bench.c columns.c csv.c import.c insert.c json.c label.c layout.c markdown.c ops.c
  scenarios.c source.c spreadsheet.c sql.c sqlite.c text.c tools.c)
target_include_directories(llama-import PRIVATE ${CSV_INCLUDE_DIR})
target_link_libraries(llama-import PUBLIC bfw_abi PRIVATE PkgConfig::IMPORT_SQLITE ${CSV_LIBRARY} m)
