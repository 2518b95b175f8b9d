"""Rounds in one process on real llama-bench: the wait, false verdicts, and agreement."""

import collections
import json
import os
import sys

from harness import (
    BFW,
    ROOT,
    TOOLS,
    arguments,
    forget_results,
    goal,
    load,
    report_of,
    row,
    run,
    scratch,
    table,
)

BIN = TOOLS / "llama-9222/bin"
TRAINED = TOOLS / "models/SmolLM2-135M-Instruct-Q8_0.gguf"


def compared(model, flags, sides, measure=""):
    (comparison,) = report_of(f"""
        runner = "native-llama-bench";
        params = {{ bin_dir = "{BIN}"; model = "{model}"; }};
        matrix = {{ side = {{ a = {{ args = "{flags} {sides[0]}"; }};
                              b = {{ args = "{flags} {sides[1]}"; }}; }}; }};
        compare = {{ axis = "side"; }};
        measure = {{ {measure} }};""")["comparisons"]
    return comparison


def wait(quick):
    """The same line, plain and with bfw before it."""
    flags = ["-m", TRAINED, "-t", "1,2", "-p", 0, "-n", 4 if quick else 32]
    flags += ["-d", 16 if quick else 512]
    os.environ["PATH"] = f"{BIN}:{os.environ['PATH']}"
    plain = run("llama-bench", *flags).wall
    title = f"llama-bench {' '.join(map(str, flags[2:]))} on SmolLM2-135M: {plain:.1f} s"
    table(title, "bfw llama-bench", "Verdict", "Ratio", "Goal")
    forget_results()
    ours = run(BFW, "llama-bench", *flags).wall
    (found,) = json.loads(run(BFW, "report", "-r", "json").output)["comparisons"]
    verdict = f"{found['verdict']}, {found['rounds']} rounds, loads: {found['loads']}"
    row(f"{ours:.1f} s", verdict, f"{ours / plain:.2f}", goal("at most 1.5", ours <= 1.5 * plain))


def false_verdicts(quick):
    trials = 2 if quick else 100
    shape = "--layers 1 --width 64 --ff 128 --heads 2"
    run(sys.executable, ROOT / "tests/make_tiny_gguf.py", "tiny.gguf", *shape.split())
    verdicts, in_one = collections.Counter(), 0
    for trial in range(trials):
        found = compared("tiny.gguf", "-t 1 -p 0 -n 8 -d 16 -r 5", ("", ""))
        verdicts[found["verdict"]] += 1
        in_one += found["loads"] == 1
        print(f"A/A {trial + 1} of {trials}: {dict(verdicts)}, {in_one}", file=sys.stderr)
    wrong = verdicts["faster"] + verdicts["slower"]
    title = f"llama-bench against itself in a shared process, {trials} times"
    table(title, "False verdicts", "Same", "Inconclusive", "On one load", "Goal")
    met = goal("at most 5%", wrong <= 0.05 * trials)
    row(wrong, verdicts["same"], verdicts["inconclusive"], in_one, met)


def agreement(quick):
    depth = 8 if quick else 64
    questions = [
        (f"-p 0 -n 8 -d {depth}", "-t 1", "-t 2"),
        (f"-t 1 -p 0 -n 8 -d {depth}", "-fa 0", "-fa 1"),
        ("-t 1 -p 16 -n 0", "-ub 2", "-ub 16"),
    ]
    table("Speedups on SmolLM2-135M", "Change", "One process", "Separate processes", "Goal")
    for flags, *sides in questions[: 1 if quick else None]:
        both = [
            compared(TRAINED, f"{flags} -r 1", sides, f"max_rounds = 6; isolate = {isolate};")
            for isolate in ("false", "true")
        ]
        cells = [
            f"{c['speedup']:.2f} ({c['ci'][0]:.2f} to {c['ci'][1]:.2f}), loads: {c['loads']}"
            for c in both
        ]
        overlap = max(c["ci"][0] for c in both) <= min(c["ci"][1] for c in both)
        row(" to ".join(sides), *cells, goal("the intervals overlap", overlap))


def main():
    sections = {"wait": wait, "aa": false_verdicts, "agreement": agreement}
    quick, chosen = arguments(__doc__, list(sections))
    os.environ["GGML_DISABLE_VULKAN"] = "1"  # looking for a GPU takes longer than the work
    with scratch():
        for name in chosen:
            if name == "aa" or TRAINED.exists():
                sections[name](quick)
            else:
                print(f"\n{name}: not measured; tests/cli/quality.bats makes {TRAINED.name}.")
    load()


if __name__ == "__main__":
    main()
