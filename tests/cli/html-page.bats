#!/usr/bin/env bats
# The html page as a whole: its controls, its looks, its safety and its size.
# shellcheck disable=SC2016,SC2154 # ${name} is bfw's; html.bash sets page and seen

load common
load html

first_column() {
    echo "eval=[...document.querySelector('[data-table=results] tbody').rows].map(row => row.cells[0].textContent)"
}

@test "tables sort by size, and marks show their exact value" {
    configure '["decode=${speed}"]' <<'END'
vars = { speed = "0"; };
matrix = { build = { mid = { speed = "20.123456"; }; top = { speed = "1000"; }; low = { speed = "3"; }; }; };
END
    bfw -c test.cfg
    look "click=[data-table=results] th:nth-child(3)" "$(first_column)" "click=[data-table=results] th:nth-child(3)" "$(first_column)" \
        "click=[data-table=results] th" "$(first_column)" \
        hover=.bar 'eval=document.querySelector(".tooltip:not([hidden])").textContent'
    holds "$seen" '.[:3] == [["low", "mid", "top"], ["top", "mid", "low"], ["low", "mid", "top"]]'
    holds "$seen" '.[3] | contains("20.123456 tok/s")'
}

@test "the page is dark on a dark screen, and light and unfolded on paper" {
    configure '["${name}=7"]' <<<"matrix = { name = [$(seq -s, -f '"case%g"' 60)]; };"
    bfw -c test.cfg
    local clipped='eval=[...document.querySelectorAll(".fold, .scroll")].some(part => part.scrollHeight > part.clientHeight + 4)'
    look scheme=dark facts "$clipped" media=print facts "$clipped" pdf=page.pdf
    holds "[$page, $seen]" 'def level: [scan("\\d+") | tonumber] | add / 3;
        . as [$light, [$dark, $clipped, $print, $clipped_in_print]] |
        all($light, $print; (.paper | level) > 230 and (.ink | level) < 50) and
        ($dark.paper | level) < 40 and ($dark.ink | level) > 200 and $clipped and ($clipped_in_print | not)'
    [[ $(head -c 4 page.pdf) == %PDF ]]
}

@test "hostile names and logs stay text, and the policy admits nothing else" {
    cat >engine <<'END'
#!/bin/sh
echo "$1: 5 tok/s"
[ "$2" = fine ] || { printf '</pre></details>%s \033[31m \377 %%s%%n\n' "$1" >&2; exit 1; }
END
    chmod +x engine
    local evil='"><img src=x onerror=document.title=1></title></svg><script>document.title=1</script>&lt;'"'"
    configure '["${model}", "${state}"]' <<END
name = "${evil//\"/\\\"}";
matrix = { model = ["a${evil//\"/\\\"}", "b${evil//\"/\\\"}"]; state = ["fine", "${evil//\"/\\\"}"]; n = [1, 2]; };
compare = { axis = "state"; };
measure = { rounds = 2; warmup = 0; };
END
    sed -i 's|command = .*|command = ["./engine", "${model}", "${state}", "${n}"];|' test.cfg
    run -1 bfw -c test.cfg
    look 'eval=document.body.append(Object.assign(document.createElement("script"), {text: "document.title = 1"})); document.title'
    evil=$(jq -n --arg text "$evil" '$text')
    holds "$page" '.scripts == 1 and (.tags | index("img")) == null'
    holds "$page" "(.title | contains($evil)) and all(.logs[]; contains($evil) and contains(\"%s%n\"))
        and (.logs | length) > 0 and any(.charts[].signs[]; contains($evil))
        and any(.tables[][][]; contains($evil))"
    holds "$seen" ".[0] | contains($evil)"
    # A shown command is quoted for the shell.
    contains "$(bash -c "$(jq -r '.commands[0]' <<<"$page")")" "a$(jq -r . <<<"$evil"): 5 tok/s"
}

@test "plan, history and compare make pages too" {
    configure '["decode=${speed}"]' <<'END'
matrix = { speed = [10, 20]; };
compare = { axis = "speed"; };
measure = { rounds = 2; };
END
    bfw plan -c test.cfg -r html,path=plan.html
    bfw -c test.cfg
    bfw history -r html,path=history.html
    bfw compare --by speed -b 10 -c 20 -r html,path=page.html
    look open=plan.html facts open=history.html facts
    holds "$(chart speedups)" '.rows[0].figure | startswith("2.00×")'
    holds "$seen" '.[0] | .charts[0].legend == ["·2 not run yet"] and (.commands | length) == 2'
    holds "$seen" '.[1] | .charts == [] and (.tables.history | length) == 2 and .errors == []'
}

@test "the same results give the same bytes, and a bundle holds them" {
    configure '["decode=${threads}"]' <<<'matrix = { threads = [1, 2, 4]; };'
    bfw -c test.cfg
    bfw report -r html >first.html
    sleep 1
    TZ=Asia/Tokyo bfw report -r html | cmp - first.html
    bfw bundle results.tar.gz
    tar -xOf results.tar.gz --wildcards '*.html' | grep -q 'decode by threads'
}

# rows MODELS: llama-bench's rows for 4 caches and 10 batch sizes of each model.
rows() {
    jq -nc --argjson models "$1" 'range($models) as $m | range(4) as $s | range(10) as $d |
        ([512, 0], [0, 128]) as [$p, $n] |
        {build_commit: "abc1234", build_number: 1, model_filename: "Model-\($m)-Q4_K_M.gguf",
         model_type: "model \($m)B", model_size: (1000 + $m),
         type_k: ["f16", "bf16", "q8_0", "q4_0"][$s], n_prompt: $p, n_gen: $n, n_ubatch: pow(2; $d),
         test_time: "2026-01-01T00:00:00Z", avg_ns: 1000, stddev_ns: 0,
         avg_ts: (($p + $n) * (1 + $s) / (1 + $d) + $m / 7), stddev_ts: 0}'
}

@test "400 cases make a page under 2 MB, and ten times as many grow it linearly" {
    rows 10 >small.jsonl
    rows 100 >large.jsonl
    bfw report -i small.jsonl -r html,path=page.html
    bfw report -i large.jsonl -r html,path=large.html
    look
    holds "$(jq -c '[.charts[].panels[].marks[]] | length' <<<"$page")" '. == 800'
    holds "$(jq -c '.charts[0] | [.legend, (.panels | length)]' <<<"$page")" \
        '. == [["type_k", "f16", "bf16", "q8_0", "q4_0"], 10]'
    local small large
    small=$(stat -c %s page.html) large=$(stat -c %s large.html)
    ((small < 2000000 && large < 11 * small))
}
