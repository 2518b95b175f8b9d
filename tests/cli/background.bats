#!/usr/bin/env bats
# A process that a runner starts, works beside and stops.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    export BFW_PLUGIN_PATH=$BFW_BUILD/test-plugins/beside
    echo 'runner = "beside"; params = { v = 100; };' >t.cfg
}

# server BODY: an engine that notes its id and that of a child, and then runs BODY.
server() { engine "sleep 600 & echo \$! >child; echo \$\$ >pid; $1"; }
nothing_is_left() { gone "$(<pid)" && gone "$(<child)"; }

@test "a server that is stopped after its work is a good run, with its log" {
    server 'echo "speed 100"; sleep 600'
    measure
    holds "$output" '.cases[0] | .status == "ok" and .series[0].metrics.speed.values == [100]'
    holds "$output" '.notes == []'
    nothing_is_left
    contains "$(bfw log)" 'speed 100'
}

@test "the host stops a server that its runner has forgotten" {
    server 'echo "speed 100"; sleep 600'
    measure --set forgets_to_stop=true
    holds "$output" '.cases[0].status == "ok"'
    nothing_is_left
}

@test "a helper can run beside it" {
    server 'until [[ -e go ]]; do sleep 0.01; done; echo "speed 100"; sleep 600'
    measure --set 'helper=touch go'
    holds "$output" '.cases[0].status == "ok"'
}

@test "a server that dies gives its complaint" {
    server 'echo "error: no such model" >&2; echo "debug: leaving" >&2; exit 3'
    measure
    holds "$output" '.cases[0].reason == "engine exited with code 3: error: no such model"'
}

@test "a missing server is named" {
    measure
    holds "$output" '.cases[0].reason == "cannot run ./engine: no such file"'
}

@test "a silent server ends at the timeout" {
    server 'sleep 600'
    measure --set measure.timeout=0.5s
    holds "$output" '.cases[0].status == "timeout"'
    nothing_is_left
}

@test "Ctrl-C ends it, and stores no run" {
    server 'sleep 600'
    bfw -c t.cfg -r json >report &
    eventually test -s pid
    kill -TERM $!
    wait $! || [[ $? == 143 ]]
    nothing_is_left
    holds "$(<report)" '.cases[0].runs == []'
}

@test "it does not outlive a bfw that is killed" {
    server 'sleep 600'
    bfw -c t.cfg &
    eventually test -s pid
    kill -KILL $!
    eventually nothing_is_left
}
