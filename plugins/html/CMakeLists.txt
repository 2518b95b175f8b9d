pkg_check_modules(NETTLE REQUIRED IMPORTED_TARGET nettle)

embed(STYLE assets/page.css)
embed(SCRIPT assets/page.js)
embed(MARKERS assets/markers.svg)
configure_file(assets/assets.c.in assets.c @ONLY)

bfw_plugin(html
  SOURCES plugin.c page.c tables.c cases.c machines.c
          charts/speedups.c charts/rounds.c charts/profile.c charts/lines.c charts/bars.c
          charts/status.c charts/race.c charts/probes.c charts/loads.c charts/tradeoffs.c
          draw/markup.c draw/numbers.c draw/scale.c draw/plot.c draw/rows.c
          data/value.c data/points.c data/families.c data/dimensions.c data/finalists.c
          ${CMAKE_CURRENT_BINARY_DIR}/assets.c
  LIBRARIES bfw_reporting PkgConfig::NETTLE)
