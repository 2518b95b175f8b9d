"""Seeded trials on the runner `noise`. They count and never time, so they run on every core."""

import math
import os
import sqlite3
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing

QUICK_TRIALS = 4


def numbered(count, quick):
    """BFW_BENCH_SCALE=5 takes five times as many trials, for a smaller sampling error."""
    scale = float(os.environ.get("BFW_BENCH_SCALE", "1"))
    return range(1, 1 + (QUICK_TRIALS if quick else round(count * scale)))


def config(model, trials, params="", axes="", compare=None, measure="seed = 1;"):
    """Group g is ordered by seed + g, so trial t has t as the seed of both noise and order."""
    return f"""
        runner = "noise"; params = {{ model = "{model}"; {params} }};
        matrix = {{ trial = {list(trials)}; {axes} }}; measure = {{ probes = "none"; {measure} }};
        {f"compare = {{ {compare} }};" if compare else ""}"""


def work_apart():
    os.chdir(tempfile.mkdtemp(dir="."))


def each(function, jobs):
    """The function's result for each tuple of arguments, in order."""
    with ProcessPoolExecutor(initializer=work_apart) as pool:
        yield from pool.map(function, *zip(*jobs, strict=True))


def stored(query):
    with closing(sqlite3.connect("bfw.sqlite")) as store:
        return store.execute(query).fetchone()[0]


def processes():
    """All runs of the store, with warm-ups and lead-ins."""
    return stored("SELECT count(*) FROM runs")


def share_text(share, trials):
    """A percentage with its standard error, which stays above 0 where all trials agree."""
    count = len(trials)
    smoothed = (share / 100 * count + 0.5) / (count + 1)
    return f"{share:.1f} ± {100 * math.sqrt(smoothed * (1 - smoothed) / count):.1f}"
