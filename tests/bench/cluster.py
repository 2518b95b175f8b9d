#!/usr/bin/env python3
"""How a campaign scales over two Slurm nodes, and a merge over many stores.

The first part starts its own Slurm on loopback, which needs root.
"""

import argparse
import contextlib
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BFW = Path(os.environ.get("BFW_BUILD", ROOT / "build")).resolve() / "bfw"
CLUSTER = ROOT / "tests/cli/slurm-cluster.sh"

Row = tuple[str, str, str, str, str]


def bfw(work: Path, *words: str) -> str:
    environment = {
        **os.environ,
        "BFW_CACHE": str(work / "cache"),
        "SLURM_CONF": str(work / "slurm/slurm.conf"),
    }
    done = subprocess.run(
        [BFW, *words], cwd=work, env=environment, check=False, stdout=subprocess.PIPE, text=True
    )
    if done.returncode:
        raise SystemExit(f"{done.stdout}bfw {' '.join(words)}: exit code {done.returncode}")
    return done.stdout


def seconds(work: Path, *words: str) -> float:
    start = time.perf_counter()
    bfw(work, *words)
    return time.perf_counter() - start


def write_campaign(path: Path, command: str, groups: int, rounds: int) -> None:
    path.write_text(
        f'runner = "command";\n'
        f'params = {{ command = "{command}"; env = {{ N = "n${{n}}"; }}; }};\n'
        f"matrix = {{ n = {list(range(groups))}; }};\n"
        f"measure = {{ rounds = {rounds}; }};\n"
    )


def check_runs(work: Path, config: str, store: str, expected: int) -> None:
    report = json.loads(bfw(work, "report", "-c", config, "--store", store, "-r", "json"))
    found = sum(len(case["runs"]) for case in report["cases"])
    if found != expected:
        raise SystemExit(f"{store} holds {found} runs, not {expected}")


@contextlib.contextmanager
def slurm(directory: Path) -> Iterator[None]:
    try:
        subprocess.run([CLUSTER, "start", directory], check=True)
        yield
    finally:
        subprocess.run([CLUSTER, "stop", directory], check=True)


def two_nodes(work: Path, groups: int, sleep: float) -> Row:
    what = f"{groups} groups sleeping {sleep} s, from submission to report: two nodes / one"
    if os.geteuid() or not shutil.which("slurmd", path=f"{os.environ['PATH']}:/usr/sbin"):
        return what, "", "", "not run: needs Slurm, as root", "at most 0.6"
    write_campaign(work / "sleep.cfg", f"sleep {sleep}", groups, 1)
    taken = []
    with slurm(work / "slurm"):
        for jobs in "2", "1":
            store = f"nodes-{jobs}.sqlite"
            words = "-c", "sleep.cfg", "--store", store, "--jobs", jobs
            taken.append(seconds(work, "submit", "-q", "--wait", *words))
            check_runs(work, "sleep.cfg", store, groups)
    two, one = taken
    return what, f"{two:.1f} s", f"{one:.1f} s", f"{two / one:.2f}", "at most 0.6"


def merging(work: Path, stores: int, runs: int) -> list[Row]:
    write_campaign(work / "merge.cfg", "true", stores, runs)
    shards = [f"shard-{shard}.sqlite" for shard in range(1, stores + 1)]
    for number, shard in enumerate(shards, 1):
        bfw(work, "run", "-q", "-c", "merge.cfg", "--shard", f"{number}/{stores}", "--store", shard)

    def merge(count: int) -> float:
        targets = [f"merged-{count}-{attempt}.sqlite" for attempt in range(3)]
        best = min(seconds(work, "import", "-q", "--store", to, *shards[:count]) for to in targets)
        check_runs(work, "merge.cfg", targets[0], count * runs)
        return best

    whole = merge(stores)
    rows = []
    for share in 2, 4:
        part = merge(stores // share)
        what = f"merging stores of {runs:,} runs, best of 3: {stores} stores / {stores // share}"
        rows.append(
            (what, f"{whole:.2f} s", f"{part:.2f} s", f"{whole / part:.2f}", f"about {share}")
        )
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it works")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory(prefix="bfw-bench.", dir="/tmp") as name:
        work = Path(name)
        rows = [two_nodes(work, *((8, 0.2) if quick else (40, 1)))]
        rows += merging(work, *((8, 25) if quick else (100, 1000)))
    print("| Measure | Time | Beside | Ratio | Goal |\n|---|--:|--:|--:|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
