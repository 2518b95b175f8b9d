#!/usr/bin/env python3
"""Times `bfw compare` beside llama.cpp's compare-llama-bench.py, and `bfw import` at two sizes.

$BFW_PEER_COMPARE is the path of that script, in a version that reads the table `test`. It needs
GitPython and tabulate. $BFW_BUILD is bfw's build directory.
"""

import argparse
import csv
import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BFW = Path(os.environ.get("BFW_BUILD", ROOT / "build")).resolve() / "bfw"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
VENV_PYTHON = Path(os.environ.get("BFW_TEST_TOOLS", CACHE / "bfw-tests")) / "venv/bin/python"
SAMPLE = ROOT / "tests/data/llama-import/builds/b9222.jsonl"
ROWS_PER_COMMIT = 200
COMMITS_PER_MEASURED = 20


def make_history(directory, length):
    """Makes master with `length` commits and a branch after it. Returns the short hashes."""
    script = "".join(
        f"commit refs/heads/{'master' if i < length else 'branch'}\n"
        f"committer bench <bench@example.com> {1700000000 + i} +0000\ndata 0\n"
        + ("from refs/heads/master\n" if i == length else "")
        for i in range(length + 1)
    )
    git = ["git", "-C", directory]
    subprocess.run([*git, "init", "-q", "-b", "master"], check=True)
    subprocess.run([*git, "fast-import", "--quiet"], input=script, text=True, check=True)
    hashes = subprocess.check_output([*git, "rev-list", "--reverse", "branch"], text=True)
    return [line[:9] for line in hashes.split()]


def make_rows(commits):
    """Each commit measures ten models, five thread counts, two attentions and two tests."""
    template = json.loads(SAMPLE.read_text().splitlines()[0])
    noise = random.Random(1)
    for number, commit in enumerate(commits):
        when = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(1700000000 + 3600 * number))
        for i in range(ROWS_PER_COMMIT):
            samples = [round(noise.gauss(100 + i, 0.5), 3) for _ in range(5)]
            prompt = i % 2 == 0
            yield template | {
                "build_commit": commit,
                "build_number": number,
                "model_filename": f"models/model-{i // 20}.gguf",
                "model_type": f"llama {i // 20}B Q4_0",
                "n_threads": 2 ** (i // 4 % 5),
                "flash_attn": i // 2 % 2 == 1,
                "n_prompt": 512 if prompt else 0,
                "n_gen": 0 if prompt else 128,
                "test_time": when,
                "avg_ts": round(sum(samples) / len(samples), 6),
                "stddev_ts": 0.5,
                "samples_ts": samples,
            }


def flat(row):
    """The columns that CSV and SQL have."""
    return {k: int(v) if isinstance(v, bool) else v for k, v in row.items() if "samples" not in k}


def write_sqlite(path, rows):
    first = flat(next(rows := iter(rows)))
    types = {str: "TEXT", int: "INTEGER", float: "REAL"}
    columns = ", ".join(f"{name} {types[type(value)]}" for name, value in first.items())
    insert = f"INSERT INTO test VALUES ({', '.join('?' * len(first))})"
    database = sqlite3.connect(path)
    database.execute(f"CREATE TABLE test ({columns})")
    database.execute(insert, list(first.values()))
    database.executemany(insert, (list(flat(row).values()) for row in rows))
    database.commit()
    database.close()


def write_json(path, rows):
    with open(path, "w") as file:
        for i, row in enumerate(rows):
            file.write((",\n" if i else "[\n") + json.dumps(row))
        file.write("\n]\n")


def write_csv(path, rows):
    with open(path, "w", newline="") as file:
        writer = csv.writer(file, quoting=csv.QUOTE_ALL)
        for i, row in enumerate(map(flat, rows)):
            writer.writerows([row.values()] if i else [row, row.values()])


def write_sql(path, rows):
    with open(path, "w") as file:
        for row in map(flat, rows):
            values = ", ".join(f"'{value}'" for value in row.values())
            file.write(f"INSERT INTO llama_bench ({', '.join(row)}) VALUES ({values});\n")


def measure(command, directory):
    """Returns the seconds, the largest process's megabytes and the output."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=directory, stdout=out, stderr=err)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode != 0:
            sys.exit(f"{command} failed:\n{err.read().decode()}")
        return seconds, usage.ru_maxrss * 1024 / 1e6, out.read()


def find_peer():
    script = os.environ.get("BFW_PEER_COMPARE")
    if not script:
        print("skipping compare-llama-bench.py: BFW_PEER_COMPARE is not set", file=sys.stderr)
        return None
    return [VENV_PYTHON if VENV_PYTHON.exists() else sys.executable, Path(script).resolve()]


def race(title, flags, directory, peer, rounds):
    """Alternates the programs, so that drift reaches all of them."""
    commands = [[BFW, "compare", "--classic"], [BFW, "compare"], *([peer] if peer else [])]
    runs = [[measure([*c, *flags], directory) for c in commands] for _ in range(rounds)]
    seconds = [statistics.median(run[i][0] for run in runs) for i in range(len(commands))]
    if peer and runs[0][0][2] != runs[0][2][2]:
        sys.exit(f"{title}: the classic table differs from the script's")
    for mode, own in zip(["--classic", "with verdicts"], seconds, strict=False):
        beside = f"{seconds[2]:.3f} | {seconds[2] / own:.1f}x" if peer else "skipped | -"
        print(f"| {title}, {mode} | {own:.3f} | {beside} | over 1x |", flush=True)


def time_compare(directory, commits, peer, rounds):
    write_sqlite(directory / "llama-bench.sqlite", make_rows(commits))
    print("| `bfw compare` | bfw, s | script, s | Speedup | Goal |\n|:--|--:|--:|--:|--:|")
    race("commits given", ["-b", commits[-2], "-c", commits[-1]], directory, peer, rounds)
    race("commits found", [], directory, peer, rounds)


def time_import(directory, commits):
    sizes = [commits[: len(commits) // 10], commits]
    few, many = (f"{len(size) * ROWS_PER_COMMIT:,} rows" for size in sizes)
    print(
        f"| `bfw import` | {few}, s | {many}, s | Ratio (goal: about 10) | MB (goal: under 200) |"
    )
    print("|:--|--:|--:|--:|--:|")
    writers = {"JSON": write_json, "CSV": write_csv, "SQL": write_sql, "SQLite": write_sqlite}
    for name, write in writers.items():
        results = []
        for size in sizes:
            with tempfile.TemporaryDirectory(dir=directory) as scratch:
                write(Path(scratch) / "rows", make_rows(size))
                results.append(measure([BFW, "import", "rows"], scratch))
        (short, _, _), (long, megabytes, _) = results
        print(f"| {name} | {short:.2f} | {long:.2f} | {long / short:.1f} | {megabytes:.0f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a small size, to see that it works")
    quick = parser.parse_args().quick
    measured = 20 if quick else 500
    length = measured * COMMITS_PER_MEASURED
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch)
        os.environ["BFW_CACHE"] = str(directory / "cache")
        *master, branch = make_history(directory, length)
        commits = [*master[2 * COMMITS_PER_MEASURED - 1 :: COMMITS_PER_MEASURED], branch]
        rows = len(commits) * ROWS_PER_COMMIT
        print(f"{rows:,} rows of {len(commits)} commits, in a history of {length:,}.\n")
        time_compare(directory, commits, find_peer(), rounds=1 if quick else 5)
        print()
        time_import(directory, commits)


if __name__ == "__main__":
    main()
