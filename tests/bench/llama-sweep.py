#!/usr/bin/env python3
"""Times a sweep of native-llama-bench beside a shell loop over the same llama-bench commands.

The goal is a ratio of at most 1.05 for 20 cases of one second. $BFW_BUILD is bfw's build directory.
"""

import argparse
import json
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BFW = Path(os.environ.get("BFW_BUILD", ROOT / "build")).resolve() / "bfw"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLS = Path(os.environ.get("BFW_TEST_TOOLS", CACHE / "bfw-tests"))
TOKENS = 128


def timed(command):
    start = time.monotonic()
    subprocess.run(command, check=True, capture_output=True)
    return time.monotonic() - start


def repetitions_for(seconds, bin_dir):
    """How many repetitions of the test take that long."""
    probe = [bin_dir / "llama-bench", "-m", "tiny.gguf", "-p", "0", "-n", str(TOKENS), "-t", "1"]
    row = json.loads(subprocess.check_output([*probe, "-o", "jsonl"], stderr=subprocess.DEVNULL))
    return max(1, round(seconds * 1e9 / row["avg_ns"]))


def write_sweep(options):
    """Writes the configuration, and a loop over the commands that bfw plans for it."""
    repetitions = repetitions_for(options.seconds, options.bin_dir)
    Path("sweep.cfg").write_text(
        'runner = "native-llama-bench";\n'
        f'params = {{ bin_dir = "{options.bin_dir}"; model = "tiny.gguf";\n'
        f'  args = "-p 0 -n {TOKENS} -t 1 -r {repetitions} -b ${{batch}}"; }};\n'
        f"matrix = {{ batch = {list(range(512, 512 + options.cases))}; }};\n"
    )
    plan = json.loads(subprocess.check_output([BFW, "plan", "-c", "sweep.cfg", "-r", "json"]))
    Path("loop.sh").write_text("\n".join(shlex.join(case["command"]) for case in plan["cases"]))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=20)
    parser.add_argument("--seconds", type=float, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--bin-dir", type=os.path.abspath, default=TOOLS / "llama-9222/bin")
    options = parser.parse_args()
    options.bin_dir = Path(options.bin_dir)
    with tempfile.TemporaryDirectory() as directory:
        os.chdir(directory)
        os.environ["BFW_CACHE"] = f"{directory}/cache"
        subprocess.run([sys.executable, ROOT / "tests/make_tiny_gguf.py", "tiny.gguf"], check=True)
        write_sweep(options)
        ratios = []
        for number in range(options.rounds):
            commands = {
                "loop": ["sh", "-e", "loop.sh"],
                "bfw": [BFW, "-c", "sweep.cfg", "--store", f"{number}.sqlite"],
            }
            times = {name: timed(commands[name]) for name in sorted(commands, reverse=number % 2)}
            ratios.append(times["bfw"] / times["loop"])
            print(f"loop {times['loop']:.2f} s, bfw {times['bfw']:.2f} s, ratio {ratios[-1]:.3f}")
        print(f"median ratio {statistics.median(ratios):.3f} (goal: at most 1.05)")


if __name__ == "__main__":
    main()
