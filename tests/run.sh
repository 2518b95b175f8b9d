#!/usr/bin/env bash
# Installs what is needed, builds, and runs every test. Arguments go to ctest: -R cli/plugins.
#   BFW_BUILD        the build directory; default: build/
#   BFW_CMAKE_FLAGS  more options for cmake
#   BFW_TEST_TOOLS   where llama.cpp and the Python packages go; default: ~/.cache/bfw-tests
set -euo pipefail
# shellcheck source=core/packaging/setup.bash
source "$(dirname "$0")/../core/packaging/setup.bash"
build=$(realpath -m "${BFW_BUILD:-$ROOT/build}")
read -ra flags <<<"${BFW_CMAKE_FLAGS:-}"

"$ROOT/tests/support/setup.sh"
build_tree "$build" -DBFW_TESTS=ON "${flags[@]}"

results=$build/test-results.xml
rm -f "$results"
status=0
# One more job than cores, since many tests spend their time waiting.
ctest --test-dir "$build" --parallel $(($(nproc) + 1)) --output-on-failure --no-tests=error \
    --output-junit "$results" --test-output-size-passed 9999999 --test-output-size-failed 9999999 \
    "$@" </dev/null || status=1
"$TOOLS/venv/bin/python" "$ROOT/tests/support/tally.py" "$results" || status=1
exit "$status"
