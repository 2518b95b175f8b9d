#!/usr/bin/env bats
# The `custom-engine` runner, on recorded logs and on the demo engine.
load common

# replay_all: runs every recorded log through bfw, each in its own environment.
replay_all() {
    cat >engine.sh <<'END'
cat "$1/stderr.log" >&2
cat "$1/stdout.log"
exit "$2"
END
    {
        echo 'runner = "custom-engine"; params = { command = "sh engine.sh"; }; matrix = { log = {'
        jq -r '(input_filename | rtrimstr("/expected.json")) as $dir | "\($dir | split("/")[-1]) = {
            args = \([$dir, (.exit_code | tostring)]); env = \(.env | to_entries | map("\(.key)=\(.value)")); };"' \
            "$DATA"/glm/*/expected.json
        echo '}; };'
    } >all.cfg
    bfw -c all.cfg -r json >report.json 2>messages.txt || [ $? -eq 1 ]
    jq -n --slurpfile report report.json '[inputs | (input_filename | split("/")[-2]) as $name |
        {name: $name, want: ., got: ($report[0].cases[] | select(.axes.log == $name))}]' \
        "$DATA"/glm/*/expected.json >pairs.json
}

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    BFW_CACHE=$PWD/cache replay_all
}

# corpus JQ_FILTER: applied to the list of {name, want, got}.
corpus() { jq -c "$1" "$BATS_FILE_TMPDIR/pairs.json"; }

# says NAME PART: the reason given for a recorded log.
says() { contains "$(corpus ".[] | select(.name | endswith(\"$1\")) | .got.reason")" "$2"; }

# measure ENV LINE...: runs an engine that prints these lines; its case is in $first.
measure() {
    printf '%s\n' "${@:2}" >out.txt
    printf 'cat out.txt; exit %s\n' "${CODE:-0}" >engine.sh
    printf 'runner = "custom-engine"; params = { command = "sh engine.sh"; env = { %s }; };' "$1" >t.cfg
    run --separate-stderr bfw -c t.cfg --fresh -r json
    first=$(jq '.cases[0]' <<<"$output")
}

REPLAY_LINE='REPLAY decode: 32 tokens in 2.000s | 16.00 tok/s | expert hit 50.0%'

@test "every recorded log gets its status" {
    [ "$(corpus length)" -eq 39 ]
    run corpus 'map(select(.got.status != .want.status) | [.name, .got.status, .got.reason])'
    [ "$output" = "[]" ]
}

@test "every valid log gives its figures, and no other log gives any" {
    run corpus 'map(select(.want.status == "ok") | .want as $w | (.got.series[0].metrics | map_values(.median)) as $m |
        ($w.replay | if .tok_s > 10 * .seconds then .tok_s else .tokens / .seconds end) as $rate |
        select((($m.tok_s / $rate - 1 | fabs) < 1e-12 and $m.hit_pct == $w.replay.hit_pct
            and $m["profile_s.disk"] == $w.disk_stall_s
            and all("expert_matmul", "attention", "lm_head", "other"; $m["profile_s." + .] == $w.profile[.])
            and $m["disk_s.service"] == $w.profile.disk_service and $m["disk_s.wait"] == $w.profile.disk_wait
            and $m["attention_s.projection_rope"] == $w.attention_split.projection_rope
            and $m["p0_s.orchestration"] == $w.p0.orchestration
            and $m.routed_cpu_gb_s == $w.p0.routed_cpu_gb_s
            and $m["latency_ms.p99"] == $w.latency.p99_ms) | not) | [.name, $m])'
    [ "$output" = "[]" ]
    [ "$(corpus '[.[] | select(.want.status != "ok") | .got.series[].metrics[].values[]]')" = "[]" ]
}

@test "each wrong mode names its remedy, and each skip the engine's reason" {
    says 5dd1ebb-cap-raised 'CAP_RAISE = \"0\"'
    says 57706a0-cap-lowered 'raise RAM_GB'
    says autopin 'AUTOPIN = \"0\"'
    says pin-file-missing 'absent.txt: No such file or directory'
    says pin-budget-zero 'decimal point'
    says all-fallback 'lower CUDA_EXPERT_GB'
    says no-free-vram 'VRAM'
    says 5dd1ebb-prompt-inherited 'PROMPT outranks REPLAY'
    says short-ref 'REPLAY requires a non-empty prompt'
    says 5dd1ebb-cuda-on-cpu-build 'this binary is CPU-only; rebuild with: make CUDA=1'
    says no-device 'backend richiesto ma non disponibile'
    contains "$(corpus '.[] | select(.name | contains("G3a")) | .got')" 'profile_s.other as well'
}

@test "a backend that was asked for and never started makes the run invalid" {
    measure 'COLI_CUDA = "true";' "$REPLAY_LINE"
    holds "$first" '.status == "invalid" and (.reason | contains("COLI_CUDA is \"true\""))'
    measure 'COLI_VULKAN = "1";' "$REPLAY_LINE"
    holds "$first" '.status == "invalid" and (.reason | contains("Vulkan"))'
    measure 'COLI_CUDA = "1";' '[CUDA] resident set: 0 tensors, 0.00 GB VRAM' "$REPLAY_LINE"
    holds "$first" '.status == "invalid" and (.reason | contains("CUDA_DENSE"))'
    measure 'COLI_CUDA = "0";' '[USAGE] expert history: 9000 selections (m/.coli_usage)' "$REPLAY_LINE"
    holds "$first" '.status == "ok"'
}

@test "exit code 2 alone is no skip, and running out of memory is no failure" {
    CODE=2 measure '' 'KV_SLOTS must be between 1 and 16'
    holds "$first" '.status == "failed"'
    CODE=2 measure '' '[RAM] refusing to start: that peak also exceeds the 3.0 GB actually available'
    holds "$first" '.status == "skipped" and (.reason | contains("3.0 GB"))'
    CODE=1 measure '' 'OOM slab'
    holds "$first" '.status == "oom"'
}

@test "a run without a result quotes the engine's complaint, not a later debug line" {
    printf '%s\n' 'echo "the reference is too short" >&2' 'echo "DEBUG: freeing buffers" >&2' >engine.sh
    echo 'runner = "custom-engine"; params = { command = "sh engine.sh"; env = { REPLAY = "1"; }; };' >t.cfg
    run -1 --separate-stderr bfw -c t.cfg -r json
    holds "$output" '.cases[0].reason | endswith("the engine said \"the reference is too short\"")'
}

@test "a wrapped profile is read, and a stall that does not add up is null" {
    measure '' "$REPLAY_LINE" 'PROFILE: expert-disk 4.000s service / 1.000s wait | expert-matmul 0.500s' \
        '   | attention 0.300s' '   (including kvb 0.000s) | lm_head 0.100s | other 0.100s'
    holds "$first" '.series[0].metrics | .["profile_s.disk"].median == 1 and .["profile_s.other"].median == 0.1'
    measure '' "$REPLAY_LINE" \
        'PROFILE: expert-disk 4.000s service / 0.200s wait | expert-matmul 0.500s | attention 0.300s | lm_head 0.100s | other 0.100s'
    holds "$first" '.status == "ok" and (.series[0].metrics | has("profile_s.disk") and .["profile_s.disk"].median == null)'
}

@test "a result that is damaged or repeated fails the run" {
    measure '' 'REPLAY decode: 32 tokens in 0,635s | 50,39 tok/s | expert hit 35,9%'
    holds "$first" '.status == "failed" and (.reason | contains("LC_ALL")) and ([.series[].metrics[].values[]] == [])'
    measure '' 'REPLAY decode: 32 tokens in 0.635s | 5'
    holds "$first" '.status == "failed" and (.reason | contains("cut off"))'
    measure '' "$REPLAY_LINE" "$REPLAY_LINE"
    holds "$first" '.status == "failed" and (.reason | contains("more than one"))'
}

@test "threads bound to one core get a warning" {
    measure 'OMP_PLACES = "cores"; OMP_PROC_BIND = "spread"; OMP_NUM_THREADS = "8";' "$REPLAY_LINE"
    contains "$first" 'unset OMP_PLACES'
}

@test "the user's own metrics come after tok_s" {
    printf '%s\n' 'loaded in 0.25s' "$REPLAY_LINE" >out.txt
    echo 'runner = "custom-engine"; params = { command = "cat out.txt";
        metrics = ({ name = "load_s"; pattern = "loaded in (\S+)s"; unit = "s"; }); };' >t.cfg
    run -0 --separate-stderr bfw -c t.cfg -r json
    holds "$output" '.cases[0] | .metric == "tok_s" and .series[0].metrics.load_s.median == 0.25'
}

@test "glm-ab.cfg on the demo engine: pinning hits every expert, and CUDA is skipped" {
    bfw-demo-engine --make-model model
    run -0 --separate-stderr bfw -c "$ROOT/examples/glm-ab.cfg" --set engine=bfw-demo-engine --set model=model
    contains "$output" CPU-only
    holds "$(cat glm-ab.json)" '.cpu_pin.median_hit_pct == 100 and .cpu_stream.median_hit_pct == 14.8 and
        (.cpu_stream.median_profile_s | keys == ["attention", "disk", "expert_matmul", "lm_head", "other"])'
    run -0 --separate-stderr bfw report -r json
    holds "$output" '[.cases[].status] == ["ok", "skipped", "ok", "skipped", "skipped"]'

    run -0 --separate-stderr bfw compare -i glm-ab.json -b cpu_stream -c cpu_pin -r json
    speedup=$(jq 'def level: .runs_tok_s | map(log) | add / length;
        (.cpu_pin | level) - (.cpu_stream | level) | exp' glm-ab.json)
    holds "$output" ".comparisons[0].speedup / $speedup - 1 | fabs < 0.001"
}

@test "the demo engine predicts the same tokens however its experts are held" {
    bfw-demo-engine --make-model model
    export SNAP=model REF=model/ref_glm.json REPLAY=1
    STATS=stats.txt bfw-demo-engine 4 4 4 >stream.log
    PIN=stats.txt bfw-demo-engine 4 4 4 >all.log
    run -0 env PIN=stats.txt PIN_GB=0.001 bfw-demo-engine 4 4 4
    contains "$output" "10 experts in RAM"
    contains "$(cat all.log)" "expert hit 100.0%"
    contains "$output" "$(grep checksum stream.log)"
    [ "$(grep checksum all.log)" = "$(grep checksum stream.log)" ]
}

@test "--set picks modes of glm-ab.cfg, though only the others read some variables" {
    bfw-demo-engine --make-model model
    run -0 --separate-stderr bfw plan -c glm-ab --set engine=bfw-demo-engine --set model=model \
        --set mode=cpu_stream,cpu_pin -r json
    holds "$output" '[.cases[].axes.mode] == ["cpu_stream", "cpu_pin"]'
}
