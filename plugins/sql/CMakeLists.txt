pkg_check_modules(SQL_SQLITE REQUIRED IMPORTED_TARGET sqlite3)
bfw_plugin(sql SOURCES plugin.c report.c rows.c script.c
           LIBRARIES bfw_reporting PkgConfig::SQL_SQLITE)
