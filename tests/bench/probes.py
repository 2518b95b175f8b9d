"""What the default probes cost: their share of a core, their start, and an engine's speed."""

import json
import sys
from pathlib import Path
from statistics import median

from harness import (
    BFW,
    ROOT,
    TOOLS,
    arguments,
    forget_results,
    goal,
    load,
    row,
    run,
    scratch,
    table,
)

BIN = TOOLS / "llama-9222/bin"
SETTINGS = ("auto", "none")


def measure(config, probes):
    forget_results()
    Path("bench.cfg").write_text(
        f'{config} measure = {{ rounds = 1; warmup = 0; probes = "{probes}"; }};'
    )
    return run(BFW, "-c", "bench.cfg", "-q", "-r", "json")


def pairs(config, turns):
    """The costs with and without probes. The two take turns to go first."""
    for turn in range(turns):
        costs = {name: measure(config, name) for name in sorted(SETTINGS, reverse=turn % 2)}
        yield costs["auto"], costs["none"]


def command(line):
    return f'runner = "command"; params = {{ command = "{line}"; }};'


def own_cost(quick):
    seconds, turns = (1, 1) if quick else (20, 3)
    share = median(a.cpu - n.cpu for a, n in pairs(command(f"sleep {seconds}"), turns)) / seconds
    start = median(a.wall - n.wall for a, n in pairs(command("true"), 3 if quick else 40))
    table('What `probes = "auto"` adds to `"none"`', "Figure", "Added", "Goal")
    row(
        f"CPU time beside a run of {seconds} s",
        f"{share:.2%} of a core",
        goal("< 0.5%", share < 0.005),
    )
    row("time of a command with one run of `true`", f"{1e3 * start:.1f} ms", "")


def engine_speed(quick):
    """bfw judges this itself: the engine of the outer bfw is an inner one, with or without probes."""
    run(sys.executable, ROOT / "tests/make_tiny_gguf.py", "tiny.gguf")
    for name in SETTINGS:
        Path(f"{name}.cfg").write_text(f"""
            runner = "native-llama-bench";
            params = {{ bin_dir = "{BIN}"; model = "tiny.gguf"; offload = "none";
                        args = "-p 0 -n 128 -r {2 if quick else 5}"; }};
            measure = {{ rounds = 1; warmup = 0; probes = "{name}"; }};""")
    inner = f"{BFW} -c $0.cfg --store inner.sqlite --fresh -q -r json"
    speed = "jq .cases[0].series[0].metrics.tok_s.median"
    Path("outer.cfg").write_text(f"""
        runner = "command";
        params = {{ command = ["sh", "-c", "{inner} | {speed}", "${{probes}}"];
                    metrics = ( {{ name = "tok_s"; better = "higher"; pattern = "^([0-9.]+)$"; }} ); }};
        matrix = {{ probes = ["none", "auto"]; }};
        compare = {{ axis = "probes"; metric = "tok_s"; }};
        measure = {{ rounds = {3 if quick else 40}; probes = "none"; }};""")
    forget_results()
    (found,) = json.loads(run(BFW, "-c", "outer.cfg", "-q", "-r", "json").output)["comparisons"]
    low, high = found["ci"]
    table("llama-bench's tg128 on all cores", '"auto" to "none"', "Interval", "Verdict", "Goal")
    verdict = goal("not slower", found["verdict"] != "slower" and high >= 1)
    row(f"{found['speedup']:.3f}", f"{low:.3f} to {high:.3f}", found["verdict"], verdict)


def main():
    quick = arguments(__doc__)[0]
    with scratch():
        own_cost(quick)
        engine_speed(quick)
    load()


if __name__ == "__main__":
    main()
