#!/usr/bin/env python3
"""Random llama-bench rows keep their values through every format that bfw both writes and reads."""

import argparse
import json
import random
import subprocess
from pathlib import Path

SAMPLES = Path(__file__).resolve().parents[1] / "data/llama-import/builds/2026-08.jsonl"
# No line end: SQL text is read a line at a time, so that a damaged row costs no other.
PIECES = ["Q4_K", " ", "'", "''", '"', "\\", ",", ";", "|", "--", "/*", ");", "%s", "${x}", "=1+1",
          "<b>", "&amp;", "é", "模型", "🦙", "\t", "NULL", "007", "1e5", "{", "]"]  # fmt: skip

# The file's name, and the options that write it.
FORMATS = {
    "rows.json": "-r json,layout=rows,path=rows.json",
    "rows.sql": "-r sql,layout=rows,path=rows.sql",
    "rows.sqlite": "-r sql,layout=rows,path=rows.sqlite",
    "all.tar.zst": "--bundle all.tar.zst",
}


def bfw(words):
    ended = subprocess.run(["bfw", *words.split()], capture_output=True, text=True, check=False)
    assert ended.returncode == 0, f"bfw {words}: {ended.stderr}"
    return ended.stdout


def random_row(chance, sample):
    row = {name: value for name, value in sample.items() if not name.startswith("samples_")}
    for name in ("cpu_info", "gpu_info", "model_type", "model_filename"):
        row[name] = "".join(chance.choices(PIECES, k=chance.randrange(5)))
    row["build_commit"] = chance.choice(["1234567", "0012345", "12345e6", "abc1234"])
    row["model_size"] = chance.getrandbits(chance.randrange(1, 63))
    row["n_threads"] = chance.randrange(1, 256)
    row["no_host"] = chance.random() < 0.5
    row["avg_ts"] = 10 ** chance.uniform(-3, 7)
    row["stddev_ts"] = round(row["avg_ts"] * chance.random(), chance.randrange(7))
    return row


def canonical(rows):
    """SQL has no truth values, and JSON does not tell 1 from 1.0."""

    def plain(value):
        return int(value) if not isinstance(value, str) and value == int(value) else value

    return sorted(json.dumps({name: plain(row[name]) for name in sorted(row)}) for row in rows)


def check(rows, options):
    found = canonical(json.loads(bfw(f"report {options} -r json,layout=rows")))
    for got, wanted in zip(found, canonical(rows), strict=True):
        assert got == wanted, f"{options}\n   got {got}\nwanted {wanted}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="of rows; the files go to the current directory")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    samples = [json.loads(line) for line in SAMPLES.read_text().splitlines()]
    rows = [random_row(chance, chance.choice(samples)) for _ in range(arguments.count)]
    rows += rows[:2]  # equal rows stay two
    Path("first.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))

    source = "first.jsonl"
    for name in chance.sample(list(FORMATS), len(FORMATS)):
        bfw(f"report -i {source} {FORMATS[name]}")
        bfw(f"import {name} {name} --store {name}.store")
        check(rows, f"--store {name}.store")
        source = name
    print(f"{len(rows)} rows came through {len(FORMATS)} formats")


if __name__ == "__main__":
    main()
