# shellcheck shell=bash
# A scripted campaign for the suites that split one over several machines.

# campaign GROUPS [SETTINGS [PARAMS]]: writes lab.cfg, whose case n scores 100+n, plus the number in
# the file `bonus`. Each run adds n to the file `runs`. The files `fail-n` and `oom-n` spoil case n.
# The first run to find `hold-n` renames it `held-n`, and waits until that is gone.
campaign() {
    cat >engine <<'SCRIPT'
#!/bin/sh
echo "$1" >>runs
if [ -e "hold-$1" ] && mv "hold-$1" "held-$1"; then
    while [ -e "held-$1" ]; do sleep 0.05; done
fi
[ ! -e "fail-$1" ] || exit 9
[ ! -e "oom-$1" ] || { echo "out of memory"; exit 9; }
echo "score $((100 + $1 + $(cat bonus) + ${2:-0}))"
SCRIPT
    chmod +x engine
    cat >lab.cfg <<CFG
runner = "command";
params = {
  command = "./engine \${n}";
  metrics = ({ name = "score"; pattern = "score ([0-9]+)"; better = "higher"; });
  oom = "out of memory";
  ${3:-}
};
matrix = { n = [$(seq -s, "$1")]; };
${2:-}
CFG
    echo 0 >bonus
    : >runs
}

# add_variants: makes each group a comparison of `old` with `new`, which scores 50 more.
# With this seed the first groups run in both orders, as a verdict within six rounds needs.
add_variants() {
    sed -i 's/^matrix = {/& version = { old = { args = "0"; }; new = { args = "50"; }; };/' lab.cfg
    echo 'compare = { axis = "version"; }; measure = { rounds = 6; seed = 3; warmup = 0; };' >>lab.cfg
}

# build_step COMMAND: prints a `build` parameter that adds a line to `builds`, then runs the command.
build_step() {
    git init -q source
    git -C source -c user.name=test -c user.email=test@localhost commit -q --allow-empty -m first
    echo "build = { source = \"source\"; ref = \"HEAD\";
                    steps = [\"sh -c 'echo built >>$PWD/builds; $1'\"]; };"
}

# shard_cases I/N: the cases of that shard, in the order that it runs them.
shard_cases() {
    : >runs
    bfw run -q -c lab.cfg --shard "$1" --store "$BATS_TEST_TMPDIR/probe.sqlite" --fresh >/dev/null
    cat runs
    : >runs
}

# ran: the cases run so far, sorted, on one line.
ran() { sort -n runs | xargs; }

report() { bfw report -c lab.cfg -r json "$@"; }

# scores [OPTION]...: every score in the report, on one line.
scores() { report "$@" | jq '.cases[].series[].metrics.score.values[]' | xargs; }
