#!/usr/bin/env bats
# One line in place of a file: `bfw ab`, and what all such lines share.
load common

# ab [ARGUMENT...]: two rounds. The report is in $output.
ab() { run -0 --separate-stderr bfw ab --set measure.rounds=2 --set measure.warmup=0 -r json "$@"; }

@test "ab compares commands in paired rounds, under the names that they were typed as" {
    run -0 --separate-stderr bfw ab true 'sleep 0.1' -r json
    holds "$output" '.cases[0].name == "ab" and (.comparisons[0] |
        .baseline == "true" and .variant == "sleep 0.1" and .paired and .verdict == "slower")'
}

@test "a single command is measured as it is" {
    run -0 --separate-stderr bfw ab true -r json
    holds "$output" '.comparisons == [] and (.cases[0].runs | length) == 10'
}

@test "where one command needs a shell all get one, with the variables that they name" {
    ab "echo 'a | b'" true
    holds "$output" '[.cases[].command] == [["echo", "a | b"], ["true"]]'
    GREETING=hello ab 'echo "${GREETING} \"é\"" >>said' true
    holds "$output" '.cases[1].command == ["sh", "-c", "true"] and
        .cases[0].variant == "echo \"${GREETING} \\\"é\\\"\" >>said"'
    [[ $(sort -u said) == 'hello "é"' ]]
}

@test "--print-config runs nothing, and gives a file with the line's cases and its --set" {
    line=(ab 'echo $${x} "\n"; @include' $'true\ttab' --set env.MODE=fast --set measure.rounds=2)
    bfw "${line[@]}" --print-config >line.cfg
    [[ $(ls) == line.cfg ]]
    run -0 --separate-stderr bfw -c line.cfg --set 'command=["true"]' -r json
    holds "$output" '.cases[0].params.env.MODE == "fast" and (.cases[0].runs | length) == 2'
    run -0 --separate-stderr bfw plan -c line.cfg -r json
    holds "$output" '[.cases[].command[2]] == ["echo $${x} \"\\n\"; @include", "true\ttab"]'
}

@test "a finished line is measured again, and an interrupted one resumes" {
    echo 'echo $1 >>calls; [ "$(wc -l <calls)" != 7 ] || { touch waiting; sleep 60; }' >job.sh
    ab 'sh job.sh a' 'sh job.sh b'
    [[ $(lines_in calls) == 4 ]]

    bfw ab --set measure.rounds=2 --set measure.warmup=0 'sh job.sh a' 'sh job.sh b' 3>&- &
    eventually test -e waiting
    kill -TERM $!
    wait $! || true
    ab 'sh job.sh a' 'sh job.sh b'
    # shellcheck disable=SC2154
    contains "$stderr" 'was interrupted, and goes on'
    holds "$output" '.comparisons[0].rounds == 2'
    [[ $(lines_in calls) == 9 ]] # only the broken round is run again

    ab 'sh job.sh a' 'sh job.sh b'
    [[ $(lines_in calls) == 13 ]]
}

@test "a bundle holds the line's configuration" {
    ab true 'true again' --bundle line.tar
    run -0 bfw verify line.tar
    tar -xf line.tar
    grep -rq 'command = \[ "true", "true again" \]' --include='*.cfg' .
}

@test "a bad line names the word at fault, and runs nothing" {
    run -2 bfw ab 'touch ran' 'no-such-program -x'
    contains "$output" no-such-program
    run -2 bfw ab 'touch ran' "echo it's"
    contains "$output" "never closed in: echo it's"
    run -2 bfw ab 'touch ran' ' '
    contains "$output" 'command 2 is empty'
    run -2 bfw ab 'touch ran' $'cat \xff'
    contains "$output" 'not UTF-8'
    run -2 bfw ab 'touch ran' true --stor x
    contains "$output" 'did you mean "--store"'
    run -2 bfw --shard 1/2 ab 'touch ran' true
    contains "$output" 'no option --shard'
    run -2 bfw ab
    contains "$output" 'usage: bfw ab COMMAND'
    run -2 bfw lama-bench
    contains "$output" 'did you mean "llama-bench"'
    [[ ! -e ran ]]
}

@test "hyperfine's options are answered with what does the same" {
    run -2 bfw ab --runs 3 true
    contains "$output" 'no option --runs; use --set measure.rounds=N'
    run -2 bfw ab true --warmup=2
    contains "$output" 'no option --warmup; use --set measure.warmup=N'
    ab --set measure.rounds=3 --set measure.warmup=2 'echo >>calls'
    [[ $(wc -l <calls) == 5 ]]
}

@test "a program bfw-NAME comes before a plugin's line of that name" {
    printf '#!/bin/sh\necho "mine: $*"\n' >bfw-ab
    chmod +x bfw-ab
    PATH=$PWD:$PATH run -0 bfw ab x
    [[ $output == 'mine: x' ]]
}

@test "a variable typed before bfw is not dropped in silence, and the remedy works" {
    MODE=fast run -1 bfw ab --set measure.rounds=1 'printenv MODE'
    contains "$output" '--set env.NAME=VALUE'
    ab --set env.MODE=fast 'printenv MODE'
}

@test "ab warns of what only bash understands" {
    while IFS='|' read -r command named; do
        run -0 bfw ab "$command" --set measure.rounds=1
        contains "$output" "$named may not work as in bash"
    done <<'TABLE'
for i in {1..20}; do true; done|{1..20}
echo "it's" f.{c,h}|{c,h}
true &>/dev/null|&>
if [[ -e x ]]; then true; fi|[[
echo $RANDOM|$RANDOM
TABLE
    for command in "bash -c 'for i in {1..20}; do echo \$i; done >turns'" 'echo "{1,2}" {} $((1 + (2))) [[:digit:]] 2>&1'; do
        run -0 bfw ab "$command" --set measure.rounds=1
        lacks "$output" 'as in bash'
    done
    [[ $(wc -l <turns) == 20 ]]
}

@test "ab says that a failure before a newline or an & goes unseen" {
    for command in $'false\ntrue' 'false & wait'; do
        run -0 bfw ab "$command" --set measure.rounds=1
        contains "$output" 'goes unseen'
    done
    run -0 bfw ab $'\ntrue &&\n true \\\n 2>&1\n' --set measure.rounds=1
    lacks "$output" 'goes unseen'
}

@test "ab says that a failure inside \$( ) or a quoted script goes unseen" {
    for command in 'echo $(false)' 'echo "a $(false)"' 'echo `false`' "bash -c 'false | cat'" \
        'env sh -ec "false | cat"'; do
        run -0 bfw ab "$command" --set measure.rounds=1
        contains "$output" 'goes unseen'
    done
    for command in "echo '\$(a)' \"\\\$(a)\" \$((1 + 2))" "bash -c 'true && true'" "grep -vc 'a|b' /etc/passwd"; do
        run -0 bfw ab "$command" --set measure.rounds=1
        lacks "$output" 'goes unseen'
    done
}

@test "ab passes on the variables that a command's arithmetic names" {
    ROWS=20 WIDE=3 run -0 bfw ab 'echo $(((ROWS + 1) * WIDE)) >size' --set measure.rounds=1
    [[ $(cat size) == 63 ]]
}
