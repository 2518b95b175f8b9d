"""Compares real llama-bench with itself while another process loads a core now and then."""

import json
import math
import multiprocessing
import os
import random
import shlex
import sys
import time
from pathlib import Path

from harness import ROOT, TOOLS, arguments, goal, load, report_of, row, run, scratch, table

BIN = TOOLS / "llama-9222/bin"
SHAPE = "--layers 1 --width 64 --ff 128 --heads 2"
FLAGS = "-t 1 -p 0 -n 8 -r 5"
COMMAND = [str(BIN / "llama-bench"), "-m", "tiny.gguf", *FLAGS.split(), "-o", "json"]
CONFIG = f"""
    runner = "native-llama-bench";
    params = {{ bin_dir = "{BIN}"; model = "tiny.gguf"; args = "{FLAGS}";
                pass_env = ["GGML_DISABLE_VULKAN"]; }};
    matrix = {{ side = {{ a = {{}}; b = {{}}; }}; }};
    compare = {{ axis = "side"; }};"""


def disturb():
    while True:
        time.sleep(random.uniform(0.5, 4))
        end = time.monotonic() + random.uniform(0.2, 1)
        while time.monotonic() < end:
            pass


def by_bfw():
    (comparison,) = report_of(CONFIG)["comparisons"]
    return comparison["verdict"] in ("faster", "slower")


def by_ratio_of_means():
    """compare-llama-bench.py prints this ratio, of one process a side."""
    a, b = (json.loads(run(*COMMAND).output)[0]["avg_ts"] for _ in "ab")
    return abs(b / a - 1) > 0.02


def by_hyperfine():
    """Its summary reads "R ± S times faster": is R over 1.02, and is R - S over 1?"""
    run("hyperfine", "-N", "-w1", "-r7", "--export-json", "times.json", *[shlex.join(COMMAND)] * 2)
    sides = json.loads(Path("times.json").read_text())["results"]
    ratio = max(side["mean"] for side in sides) / min(side["mean"] for side in sides)
    spread = ratio * math.hypot(*(side["stddev"] / side["mean"] for side in sides))
    return ratio > 1.02, ratio - spread > 1


def main():
    trials = 2 if arguments(__doc__)[0] else 100
    outcomes = []
    os.environ["GGML_DISABLE_VULKAN"] = "1"  # looking for a GPU takes longer than the work
    multiprocessing.Process(target=disturb, daemon=True).start()
    with scratch():
        run(sys.executable, ROOT / "tests/make_tiny_gguf.py", "tiny.gguf", *SHAPE.split())
        for trial in range(trials):
            outcomes.append((by_bfw(), by_ratio_of_means(), *by_hyperfine()))
            wrong = [sum(method) for method in zip(*outcomes, strict=True)]
            print(f"A/A {trial + 1} of {trials}: {wrong}", file=sys.stderr)
    table(f"llama-bench against itself, {trials} times", "Method", "Saw a difference", "Goal")
    row("bfw's verdict", wrong[0], goal("at most 5%", wrong[0] <= 0.05 * trials))
    row("compare-llama-bench.py's ratio, believed over 2%", wrong[1], "")
    row('hyperfine\'s "times faster", believed over 2%', wrong[2], "")
    row('hyperfine\'s "times faster", believed beyond its ±', wrong[3], "")
    load()


if __name__ == "__main__":
    main()
