# For the suites of the table, json and sql reporters.
export SAMPLES=$DATA/reporters BUILDS=$DATA/llama-import/builds QUOTES=$DATA/llama-import/faults/quotes.json

# measure MODEL... runs names.cfg, with these names for its variants, into the default store.
measure() {
    cp "$SAMPLES/names.cfg" names.cfg
    jq -rn '"matrix = { model = \($ARGS.positional | tojson); };" | gsub("\\\\u00(?<x>[01].)"; "\\x\(.x)")' \
        --args -- "$@" >>names.cfg
    bfw -q -c names.cfg -r json >report.json
}

need_python() {
    "$TOOLS/venv/bin/python" -c 'import tabulate, wcwidth' 2>/dev/null || missing "tabulate and wcwidth"
}

# helper NAME ARGUMENT... runs one of the scripts in tests/reporters.
helper() { "$TOOLS/venv/bin/python" "$ROOT/tests/reporters/$1.py" "${@:2}"; }
