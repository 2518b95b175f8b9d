pkg_check_modules(IMPORT_SQLITE REQUIRED IMPORTED_TARGET sqlite3)
# libcsv comes without a pkg-config file.
find_path(CSV_INCLUDE_DIR csv.h)
find_library(CSV_LIBRARY csv)
if(NOT CSV_INCLUDE_DIR OR NOT CSV_LIBRARY)
  message(FATAL_ERROR "libcsv is missing (on Debian: apt-get install libcsv-dev)")
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
bfw_plugin(import-llama SOURCES ${sources}
           LIBRARIES llama-rows PkgConfig::IMPORT_SQLITE ${CSV_LIBRARY})
target_include_directories(plugin-import-llama PRIVATE ${CSV_INCLUDE_DIR})
