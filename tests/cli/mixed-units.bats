#!/usr/bin/env bats
# A metric of one name in two units, which bfw never converts.
load common

# prints FIGURE UNIT: the parameters of an engine that does so.
prints() {
    echo "command = \"echo $1\"; metrics = ( { name = \"x\"; pattern = \"(.+)\"; unit = \"$2\"; } );"
}

# two 'FIGURE UNIT' 'FIGURE UNIT' SETTINGS
two() {
    echo "runner = \"command\"; measure = { rounds = 4; }; $3
        matrix = { v = { a = { $(prints "${1% *}" "${1#* }") };
                         b = { $(prints "${2% *}" "${2#* }") }; }; };" >t.cfg
}

@test "variants in different units are refused" {
    two '500.0 ms' '2.000 s' 'compare = { axis = "v"; };'
    run -2 bfw -c t.cfg
    contains "$output" '"a" measures x (ms, lower is better) but "b" measures x (s, lower is better)'
    two '100.0 tok/s' '200.0 tok/step' 'compare = { axis = "v"; };'
    run -2 bfw -c t.cfg
    two '1.000 m' '200.0 ms' 'compare = { axis = "v"; };'
    run -2 bfw -c t.cfg
    two '100.0 tok/s' '200.0 ms/tok' 'compare = { axis = "v"; };'
    run -2 bfw -c t.cfg
}

@test "a shortened unit is the same unit" {
    two '100.0 tokens/sec' '200.0 t/s' 'compare = { axis = "v"; };'
    holds "$(bfw -q -c t.cfg -r json)" '.comparisons[0].speedup == 2'
}

@test "tune refuses and accepts the units that run does" {
    two '500.0 ms' '2.000 s' ''
    run -2 bfw tune -c t.cfg
    contains "$output" 'v=a measures x (ms, lower is better) but v=b measures x (s, lower is better)'
    two '100.0 tokens/sec' '200.0 t/s' ''
    run -0 bfw tune -q -c t.cfg
    contains "$output" 'The best is v=b'
}

@test "a table with both says so, and names a best for each" {
    two '500.0 ms' '2.000 s' ''
    run -0 bfw -q -c t.cfg
    contains "$output" 'neither converted nor compared'
    contains "${lines[-1]}" 'ms with v=a'
}

@test "sittings in different units give no speedup, and pass no gate" {
    for printed in '500.0 ms' '2.000 s'; do
        echo "runner = \"command\"; measure = { rounds = 4; };
            params = { $(prints "${printed% *}" "${printed#* }") };" >t.cfg
        bfw -q -c t.cfg
    done
    run -4 --separate-stderr bfw compare --by sitting --gate 5 -r json
    holds "$output" '.comparisons[0] | .speedup == null and .verdict == "inconclusive"'
}
