pkg_check_modules(UTF8PROC REQUIRED IMPORTED_TARGET libutf8proc)
bfw_plugin(table SOURCES plugin.c aligned.c csv.c escape.c formats.c grid.c page.c tabulate.c text.c
           LIBRARIES bfw_reporting PkgConfig::UTF8PROC)
