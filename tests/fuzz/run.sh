#!/usr/bin/env bash
# run.sh [SECONDS] [TARGET...]: runs the fuzz targets side by side, for 600 seconds by default.
# With 0 seconds, each reads its seeds once. Logs, corpora and failing inputs go to BUILD/fuzz.
#   BFW_FUZZ_BUILD  a finished clang build with BFW_SANITIZE; by default build-fuzz/ is made
set -euo pipefail
here=$(realpath "$(dirname "$0")")
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) ||
    targets=(bundle config engines flags gguf imports lines perplexity probes replies rows stream)
build=$(realpath -m "${BFW_FUZZ_BUILD:-$here/../../build-fuzz}")
out=$build/fuzz

if [[ -z ${BFW_FUZZ_BUILD:-} ]]; then
    CC=clang CXX=clang++ cmake -S "$here/../.." -B "$build" -G Ninja -DBFW_TESTS=ON \
        -DBFW_SANITIZE=ON -DCMAKE_BUILD_TYPE=Fuzz \
        -DCMAKE_C_FLAGS='-O1 -gline-tables-only -fsanitize=fuzzer-no-link' >&2
    cmake --build "$build" >&2
fi
rm -rf "$out/seeds"
PATH=$build:$PATH "$here/seeds.sh" "$out/seeds"

limit=-max_total_time=$seconds
((seconds)) || limit=-runs=0
pids=()
for target in "${targets[@]}"; do
    mkdir -p "$out/$target"
    BFW_CACHE=$out/cache "$build/fuzz-$target" "$limit" -timeout=60 -print_final_stats=1 \
        -artifact_prefix="$out/$target-" "$out/$target" "$out/seeds/$target" &>"$out/$target.log" &
    pids+=($!)
done

echo "1..${#targets[@]}"
status=0
for i in "${!targets[@]}"; do
    target=${targets[i]}
    if wait "${pids[i]}"; then
        inputs=$(sed -n 's/^stat::number_of_executed_units: *//p' "$out/$target.log")
        echo "ok $((i + 1)) $target: $inputs inputs"
    else
        echo "not ok $((i + 1)) $target"
        tail -n 60 "$out/$target.log" | sed 's/^/# /'
        status=1
    fi
done
exit "$status"
