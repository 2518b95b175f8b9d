"""Compares real llama-server with itself, and counts the verdicts that see a difference."""

import collections
import os
import statistics
import sys

from harness import ROOT, TOOLS, arguments, goal, load, report_of, row, run, scratch, table

SHAPE = "--layers 1 --width 64 --ff 128 --heads 2 --text-only"
CONFIG = f"""
    runner = "native-llama-server";
    params = {{ bin_dir = "{TOOLS}/llama-9222/bin"; model = "tiny.gguf";
                args = "-t 1 --no-warmup"; prompt = 24; output = 128; requests = 1; }};
    matrix = {{ side = {{ a = {{}}; b = {{}}; }}; }};
    compare = {{ axis = "side"; }};"""


def main():
    trials = 2 if arguments(__doc__)[0] else 40
    verdicts, rounds = collections.Counter(), []
    os.environ["GGML_DISABLE_VULKAN"] = "1"  # looking for a GPU takes longer than the work
    os.environ["MKL_NUM_THREADS"] = "1"
    with scratch():
        run(sys.executable, ROOT / "tests/make_tiny_gguf.py", "tiny.gguf", *SHAPE.split())
        for trial in range(trials):
            (comparison,) = report_of(CONFIG)["comparisons"]
            verdicts[comparison["verdict"]] += 1
            rounds.append(comparison["rounds"])
            print(f"A/A {trial + 1} of {trials}: {dict(verdicts)}", file=sys.stderr)
    wrong = verdicts["faster"] + verdicts["slower"]
    title = f"llama-server against itself, {trials} times"
    table(title, "False verdicts", "Same", "Inconclusive", "Median rounds", "Goal")
    counts = wrong, verdicts["same"], verdicts["inconclusive"], statistics.median(rounds)
    row(*counts, goal("at most 10%", wrong <= 0.1 * trials))
    load()


if __name__ == "__main__":
    main()
