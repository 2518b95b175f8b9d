#!/usr/bin/env bats
# bats file_tags=once
# The reference's pages on bfw itself: their commands work, and they name all that bfw has.
load common
load llama
load manual

# unnamed PAGE: those words of standard input that the page does not have in code type.
unnamed() {
    sort -u | grep -vxFf <(grep -oP '`[^`]+`' "$ROOT/$1" | grep -oP '\w+') || true
}

@test "configuration" {
    follow docs/reference/configuration.md
    contains "$output" 'takes too long'
    contains "$output" 'dd if=/dev/urandom of=/dev/null count=20 bs=64k conv=swab'
}

@test "the page and bfw.cfg(5) name every setting" {
    for wrong in 'zzzzzz = 1;' 'measure = { zzzzzz = 1; };' 'compare = { zzzzzz = 1; };'; do
        echo "runner = \"command\"; $wrong" >wrong.cfg
        run -2 bfw plan -c wrong.cfg
        grep -oP 'known: \K[^)]+' <<<"$output" | grep -oP '\w+' >>settings
    done
    (($(lines_in settings) >= 33))
    diff /dev/null <(unnamed docs/reference/configuration.md <settings)
    run -1 grep -vxFf <(grep -oP '\\fB\K\w+' "$ROOT/docs/man/bfw.cfg.5") settings
}

@test "commands" {
    follow docs/reference/commands.md
    contains "$output" 'sleep 0.1'
    holds "$(bfw report --name pack -r json)" '.best[0].aims == ["wall_s", "bytes"]'
}

@test "reports" {
    bfw -q -c command-ab --set measure.rounds=2 --set args=count=9
    follow docs/reference/reports.md
    contains "$(<results.csv)" large
    contains "$(blocks sql docs/reference/reports.md | sqlite3 results.db)" large
}

@test "the page names every key of the JSON reports" {
    cat >step.cfg <<'CFG'
runner = "command";
params = {
  command = ["sh", "-c", "echo $((${n} > 2 ? 500 : 1000)).00"];
  metrics = ( { name = "speed"; pattern = "([0-9.]+)"; better = "higher"; } );
};
matrix = { n = [1, 2, 3]; };
compare = { axis = "n"; aims = ["speed"]; };
measure = { max_rounds = 5; };
CFG
    for command in plan run tune bisect; do
        bfw "$command" -q -c step.cfg -r "json,path=$command.json"
    done
    run -1 bfw tune -q -c step.cfg --set 'compare.limits.speed=< 1' -r json,path=nearest.json
    bfw history -r json,path=history.json
    # The keys below these are the user's or the runner's, or else the plugin header lists them.
    jq -r 'paths | select(.[-2] != "metrics" and (.[:-1] | all(IN("axes", "params", "labels",
        "fingerprint", "details", "medians", "machines") | not))) | last | strings' ./*.json >keys
    contains "$(<keys)" total_speedup
    diff /dev/null <(unnamed docs/reference/reports.md <keys)
}

@test "comparing and importing" {
    two_llamas
    follow docs/reference/compare.md
    contains "$output" pp16
    contains "$output" 'before.jsonl: 2 new runs'
}

@test "the store" {
    follow docs/reference/store.md
    contains "$output" 'nothing to run'
    contains "$output" 'stale: '
    holds "$(bfw report results.tar.gz -r json)" '[.cases[].host] == ["desktop"]'
}

@test "clusters" {
    follow docs/reference/clusters.md
    contains "$output" sbatch
    holds "$(bfw report -r json)" '[.cases[].status] == ["ok", "ok", "ok", "ok"]'
}
