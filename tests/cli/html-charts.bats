#!/usr/bin/env bats
# Each shape of results gets its chart, and the chart shows the figures that were measured.
# shellcheck disable=SC2016,SC2154 # ${name} is bfw's; html.bash sets page and seen

load common
load html
load llama

@test "the demo engine's A/B shows speedups, every round and the profile" {
    bfw-demo-engine --make-model model
    bfw -c glm-ab --set engine=bfw-demo-engine --set model=model --set threads=1 \
        --set measure.rounds=2 -r html,path=page.html -r json,path=report.json
    look
    local report
    report=$(jq -c '{conclusions, ok: [.cases[] | select(.status == "ok") | .series[0].metrics]}' report.json)
    holds "$page" "$report as \$r | .opening == \$r.conclusions and (.opening | length) > 0"
    holds "$page" '[.charts[].kind] == ["speedups", "rounds", "profile", "status"]'
    holds "$(chart speedups)" '[.rows[].name] == ["cpu_pin"]'
    holds "$(chart rounds)" "$report as \$r | .legend == [\"cpu_stream\", \"cpu_pin\"] and
        [.panels[0].marks[].tip | capture(\"\n(?<n>.*) tok/s\").n | tonumber] == [\$r.ok[].tok_s.values[]]"
    holds "$(chart profile)" '(.legend | contains(["disk", "attention"])) and (.rows | length) == 2
        and all(.rows[].bars; . as $b | all(range(1; length); ($b[.].left - $b[. - 1].right | fabs) < 2))'
    holds "$page" '(.machines | length) >= 3 and (.commands[0] | endswith("bfw-demo-engine 4 4 4"))'
}

@test "a speedup stands on its side of 1, within its interval" {
    configure '["decode=${speed}"]' <<'END'
vars = { speed = 0; };
matrix = { build = { old = { speed = 100; }; new = { speed = 150; }; bad = { speed = 80; }; twin = { speed = 100; }; }; };
compare = { axis = "build"; };
measure = { rounds = 12; };
END
    run -3 bfw -c test.cfg --gate 5
    look
    holds "$page" '.gate == "Gate: fail"'
    holds "$(chart speedups)" '.title == "Speedup over build = old" and
        [.rows[] | [.name, (.figure | split(" ")[0, 2])]] ==
        [["build = new", "1.500×", "faster"], ["build = bad", "0.800×", "slower"],
         ["build = twin", "1.000×", "same"]]'
    holds "$(chart speedups)" '[.rows[] | .dot.x - .guide.x] as [$new, $bad, $twin] |
        ($new / $bad - (1.5 | log) / (0.8 | log) | fabs) < 0.01 and $new > 0 and ($twin | fabs) < 1
        and all(.rows[]; .intervals[0].left <= .dot.x + 1 and .dot.x - 1 <= .intervals[1].right)'
    holds "$(chart rounds)" '.panels[0].marks | length == 48 and (map(.colour) | unique | length) == 4'
}

@test "a numeric axis gives a line for each configuration, and panels for further axes" {
    configure '["decode=${threads} * (${bits}) + length(\"${model}\")"]' <<'END'
matrix = { model = ["/models/small.gguf", "/models/larger.gguf"]; bits = ["2+2", "4+4", "8+8"];
           threads = [16, 1, 2, 4, 8]; };
END
    bfw -c test.cfg
    look
    holds "$page" '[.charts[].kind] == ["lines"]'
    holds "$(chart lines)" '.title == "decode by threads" and .legend == ["bits", "2+2", "4+4", "8+8"]
        and [.panels[] | .title, .lines] == ["small.gguf", 3, "larger.gguf", 3]'
    holds "$(chart lines)" '.panels[0] | .x_title == "threads, log scale" and
        [.x[].label] == ["1", "2", "4", "8", "16"] and (.x[1].x - .x[0].x - (.x[4].x - .x[3].x) | fabs) < 1'
    # Each mark stands where the axes say that its value is.
    holds "$(chart lines)" '.panels[0] | . as {$x, $y} | (.marks | length) == 15 and all(.marks[];
        (.tip | capture("threads = (?<threads>\\d+)\n(?<speed>\\d+) tok/s")) as $tip |
        ($y[0].y + ($y[-1].y - $y[0].y) * ($tip.speed | tonumber) / ($y[-1].label | tonumber) - .y | fabs) < 2
        and (($x[] | select(.label == $tip.threads).x) - .x | fabs) < 2)'
}

@test "the numbers inside llama.cpp's test names are axes" {
    configure '"pp512=900 pp1024=800 pp1536=700 tg128=50 tg128@d4096=45 tg128@d8192=40 tg128@d65536=20 pp512+tg128=200"' </dev/null
    bfw -c test.cfg
    look
    holds "$page" '[.charts[] | [.kind, .title]] == [["lines", "Prompt processing by prompt tokens"],
        ["lines", "Generation (tg128) by depth"], ["bars", "Prompt, then tg128 (pp512+tg128)"]]'
    holds "$(chart lines 0)" '.panels[0].x_title == "prompt tokens"'
    holds "$(chart lines 1)" '.panels[0] | .x_title == "depth, log scale" and
        [.x[].label] == ["0", "4K", "8K", "64K"] and (.marks | map(.y) | . == sort)'
}

@test "a sweep of names gives bars, and a grid of what did not run" {
    configure '["decode=${speed}"]' <<'END'
vars = { speed = "0"; cache = ""; };
matrix = { backend = { vulkan = { speed = "30"; }; native = { speed = "60"; }; hungry = { speed = "oom"; };
                       broken = { speed = "crash"; }; };
           cache = ["warm", "cold"]; };
skip = ({ backend = "native"; cache = "cold"; reason = "takes a day"; });
END
    run -1 bfw -c test.cfg
    look click=.status\ a.skipped 'eval=document.querySelector("#cases [open]").innerText'
    holds "$(chart bars)" '[.rows[].figure] == ["30.00", "30.00", "60.00"] and
        (.rows[2].bars[0].width / .rows[0].bars[0].width - 2 | fabs) < 0.01'
    holds "$(chart status)" '.grid == [["backend", "vulkan", "native", "hungry", "broken"],
        ["cache = warm", "✓", "✓", "M", "✕"], ["cache = cold", "✓", "–", "M", "✕"]]
        and .signs[5] == "native, cache = cold\nskipped: takes a day"'
    holds "$seen" '.[0] | contains("takes a day")'
    holds "$page" 'any(.logs[]; contains("assertion failed in decode"))'
}

@test "tune shows its race and the winning command" {
    configure '["decode=100 + 50 * ${threads} - ${batch} / 10"]' <<'END'
matrix = { threads = [1, 2, 3]; batch = [128, 256, 512]; };
END
    bfw tune -q -c test.cfg
    look
    holds "$page" '[.charts[].kind] == ["race", "speedups", "bars"] and (.winner[0] | contains("50 * 3 - 128"))'
    holds "$(chart race)" ".legend[0] == \"threads = 3, batch = 128 (the pick)\" and .legend[-1] == \"5 more\"
        and (.panels[0].marks | length) == $(jq '[.best[0].race[].entries[]] | length' report.json)"
    holds "$(chart speedups)" '[.rows[].name] | sort == ["over threads=1 batch=128", "over threads=3 batch=256"]'
    holds "$(chart bars)" '[.rows[].bars[0].tip | contains("fresh runs")] == [range(9) < 3]
        and ([.rows[].bars[0].width] | all(.[:3], .[3:]; . == (sort | reverse)))'
}

@test "bisect shows its probes, the step and what it could not measure" {
    configure '["decode=${version} == 5 ? 0 : ${version} < 7 ? 100 : 80"]' <<'END'
matrix = { version = [1, 2, 3, 4, 5, 6, 7, 8, 9, 10]; };
compare = { axis = "version"; };
END
    run bfw bisect -c test.cfg
    holds "$(cat report.json)" '.first_bad[0].value | tostring == "7"'
    look
    holds "$(chart probes)" ".legend[1] == \"from 7 on\" and
        ([.panels[0].marks[] | select(.tip | contains(\"probe\"))] | length) == $(jq '.first_bad[0].probes | length' report.json)
        and ([.panels[0].marks[] | select(.tip | contains(\"could not\"))] | length) ==
            $(jq '[.first_bad[0].values[] | select(.usable | not)] | length' report.json)"
    holds "$(chart probes)" '.panels[0] | (.shades[] | select(.tip | startswith("7\n"))) as $step |
        all(.marks[] | select(.tip | contains("probe")); (.x > $step.left) == (.tip | endswith("speedup 0.8")))'
}

@test "real llama-bench gives lines by depth, with a flag swept inside the process" {
    need_llama
    cat >test.cfg <<END
runner = "native-llama-bench";
params = { model = "$(tiny_model)"; bin_dir = "$LLAMA_BIN"; offload = "none";
           args = "-t 1 -p 8 -n 2 -r 2 -ub 4,8"; depths = [0, 8, 16]; };
END
    bfw -q -c test.cfg -r html,path=page.html
    look
    holds "$page" '[.charts[] | [.title, .legend, (.panels[].marks | length)]] ==
        (["Prompt processing (pp8) by depth", "Generation (tg2) by depth"] | map([., ["n_ubatch", "4", "8"], 6]))'
}

@test "equal variants stay apart, and figures of any size find a scale" {
    configure '["tiny=${n} / 1000000", "huge=${n} * 10 ^ 30", "wide=1000 ^ ${n}", "flat=5"]' <<'END'
vars = { build = ""; };
matrix = { build = ["same", "same"]; n = [1, 2, 3]; };
compare = { axis = "build"; };
measure = { rounds = 2; warmup = 0; };
END
    bfw -q -c test.cfg
    look
    holds "$(chart rounds)" '(.legend | unique | length) == 2 and (.panels | length) == 12'
    holds "$(chart lines 2)" '.panels[0].y_title == "tok/s, log scale"'
    holds "$page" 'all(.charts[].panels[]; [.y[].label] | length >= 2 and length == (unique | length))'
    run -1 grep -Eiw 'nan|inf' <(sed '/<script>/,$d' page.html)
}

@test "a metric that is no speed is better or worse" {
    configure '["accuracy=${score}"]' <<'END'
matrix = { score = [50, 80, 20]; };
compare = { axis = "score"; };
measure = { rounds = 12; seed = 1; };
END
    sed -i 's#name = "tok_s"; unit = "tok/s"#name = "accuracy"; unit = "%"#' test.cfg
    bfw -c test.cfg
    look
    holds "$(chart speedups)" '.title == "Gain over score = 50" and
        [.rows[].figure | split(" ")[0, 2]] == ["1.600×", "better", "0.400×", "worse"]'
}

@test "percentiles and overlapping times stand side by side, and only a profile has a sum" {
    bfw report -i "$DATA/glm/real-G3c-570d738-prof/stdout.log" -r html,path=page.html
    look
    holds "$page" '[.charts[] | select(.kind == "profile") | .rows[].figure] == ["0.0700 s"]'
    holds "$page" '[.charts[] | select(.title == "latency_ms.*") | .rows[].figure] == ["1.10", "5.10", "5.30", "5.90"]'
    holds "$page" '[.charts[] | select(.title == "disk_s.*") | .rows[].figure] == ["0.0520", "0.0520"]'
}

@test "a line's medians are the table's, without a cold first round" {
    cat >engine.sh <<'END'
echo >>"calls$2"
echo "speed $(($(wc -l <"calls$2") <= 2 ? $1 * $2 / 2 : $1 * $2)).000"
END
    cat >test.cfg <<'END'
runner = "command";
params = { command = "sh engine.sh"; args = ["${v}", "${size}"];
           metrics = ({ name = "x"; unit = "tok/s"; pattern = "speed (\S+)"; }); };
matrix = { v = [100, 200]; size = [1, 2, 3, 4]; };
compare = { axis = "v"; };
measure = { seed = 1; };
END
    bfw -q -c test.cfg -r html,path=page.html -r json,path=report.json
    look
    local runs
    runs=$(jq '.cases[0].runs | length' report.json)
    holds "$(chart lines)" ".panels[0].marks[0].tip | endswith(\"median of $((runs - 1)) runs, from 100 to 100\")"
    holds "$(chart rounds)" ".panels[0] | .y[0].label == \"50\" and (.marks | length) == 2 * $runs"
}

@test "a race says that its marks are means of several tests" {
    configure '["prefill=1000 * ${threads}", "decode=10 * ${threads}"]' <<'END'
matrix = { threads = [1, 2, 3]; };
END
    bfw tune -q -c test.cfg
    look
    holds "$(chart race)" '[.panels[0].marks[].tip | capture(": (?<n>.*) tok/s").n | tonumber | round] | unique == [100, 200, 300]'
    contains "$(cat page.html)" 'tok_s, as the geometric mean of the tests that decide.'
}

@test "the probes of a metric that is no speed are gains, of the test that was followed" {
    configure '["recall=${version} < 3 ? 90 : 45"]' <<'END'
matrix = { version = [1, 2, 3, 4]; };
compare = { axis = "version"; };
measure = { seed = 1; };
END
    sed -i 's|name = "tok_s"; unit = "tok/s"|name = "score"; unit = "%"|' test.cfg
    bfw bisect -q -c test.cfg
    look
    holds "$(chart probes)" '.title == "The probes: test = recall" and (.panels[0] |
        .y_title == "gain, log scale" and any(.marks[]; .tip | endswith("gain 0.5")))'
}
