#!/usr/bin/env python3
"""Try each stated limit under a cap on memory and processor time: at it, and one past it."""

import argparse
import contextlib
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import limits_inputs as make
import limits_servers as serve
import limits_settings as choose
from limits_inputs import GIB, KIB, MIB
from scenarios import ROOT, output, rows


class Limit(NamedTuple):
    make: object  # writes an input of the given size, and returns bfw's arguments
    size: int
    taken: str  # what bfw prints at the limit
    refused: str  # and past it,
    code: int = 2  # with this exit code: 1 where a case fails, 0 where bfw cuts or leaves out
    mib: int = 256
    seconds: int = 10
    step: int = 1  # from `size` to past the limit


CHECKED, OK, SIZED = '"cases": 1,', '"status": "ok"', '"weights_bytes": [1-9]'
VERIFIED, IMPORTED = "intact", "1 new"
LIMITS = [
    Limit(make.config_bytes, MIB, CHECKED, "limit of 1.0 MiB"),
    Limit(make.includes, 100, CHECKED, "limit of 100 includes"),
    Limit(make.levels, 32, CHECKED, "limit of 32"),
    Limit(make.settings, 2000, CHECKED, "limit of 2000 settings"),
    Limit(make.string_bytes, 64 * KIB, CHECKED, "limit of 64 KiB"),
    Limit(make.expanded_bytes, 4 * MIB - 2 * KIB, CHECKED, "limit of 4 MiB", step=2 * KIB + 1),
    Limit(make.cases, 10**6, '"cases": 1000000', "limit of 1000000", mib=2560, seconds=120),
    Limit(make.rounds, 10**6, OK, "to 1000000"),
    Limit(make.range_values, 10**5, "first_bad.*70000", "limit of 100000", mib=1792, seconds=90),
    Limit(make.input_files, 10**6, OK, "limit of 1000000 files", 1, seconds=30),
    Limit(make.uncommitted_files, 10**5, OK, "limit of 100000 uncommitted", 1, seconds=60),
    Limit(make.untracked_bytes, 16 * MIB, "-dirty", r"\A(?!.*-dirty)", 0),
    Limit(make.output_bytes, GIB, OK, "limit of 1.0 GiB", 1, seconds=30),
    Limit(make.line_bytes, MIB, "line 1048576, whole", "line 1048576, cut", 0),
    Limit(make.stream_bytes, 8 * MIB, "stream whole", "stream cut", 0),
    Limit(make.stored_bytes, 64 * KIB, r"\A(?!.*left out).*x{65535}", r"\[1 bytes left out", 0),
    Limit(make.head_bytes, 64 * KIB, "head 65536", "head 65536", 0),
    Limit(make.records, 10**5, OK, "limit of 100000 records", 1, mib=1280, seconds=60),
    Limit(make.label_sets, 10**4, OK, "more than 10000 sets", 1),
    Limit(make.swept_tests, 4096, CHECKED, "4096"),
    Limit(make.bundle_entries, 10**4, VERIFIED, "limit of 10000 entries"),
    Limit(make.bundle_bytes, 8 * GIB, VERIFIED, "limit of 8 GiB", seconds=90),
    Limit(make.bundle_name_bytes, 1024, VERIFIED, "limit of 1024 bytes"),
    Limit(make.bundle_sums_bytes, 16 * MIB, VERIFIED, "limit of 16 MiB"),
    Limit(make.bundle_row_bytes, 32 * MIB, IMPORTED, "limit of 32 MiB"),
    Limit(make.import_preamble_bytes, MIB - KIB, IMPORTED, "first MiB", step=KIB),
    Limit(make.import_row_bytes, 4 * MIB, "3 new", "longer than 4 MiB.*2 new", 0),
    Limit(make.import_json_bytes, 32 * MIB, IMPORTED, "larger than 32 MiB"),
    Limit(make.header_bytes, 256 * MIB, SIZED, "limit of 256 MiB", 0),
    Limit(make.keys, 4096, SIZED, "limit of 4096", 0),
    Limit(make.tensors, 65536, SIZED, "limit of 65536", 0),
    Limit(make.layers, 1024, SIZED, "limit of 1024", 0),
    Limit(make.shards, 4096, SIZED, "limit of 4096", 0),
    Limit(make.listing_page_bytes, 16 * MIB, SIZED, "limit of 16 MiB", 0),
    Limit(make.listing_pages, 200, SIZED, "limit of 200 pages", 0, seconds=150),
    Limit(serve.users, 1000, OK, "from 1 to 1000"),
    Limit(serve.user_counts, 64, OK, "from 1 to 64 numbers"),
    Limit(serve.depths, 64, OK, "from 1 to 64 numbers"),
    Limit(serve.depth_tokens, 1 << 21, OK, "to 2097152"),
    Limit(serve.prompt_tokens, 1 << 21, OK, "to 2097152"),
    Limit(serve.output_tokens, 65536, OK, "to 65536"),
    Limit(serve.series_requests, 20000, OK, "to 20000", seconds=30),
    Limit(serve.series_tokens, 1 << 26, OK, "67108864 prompt", step=64, mib=1024, seconds=120),
    Limit(serve.event_bytes, 4 * MIB, OK, "more than 4 MiB", 1),
    Limit(serve.reply_bytes, 64 * MIB, OK, "more than 64 MiB", 1, seconds=60),
    Limit(serve.document_bytes, 64 * MIB, OK, "more than 64 MiB", 1, mib=2048, seconds=30),
    Limit(serve.answer_seconds, 15, OK, "no answer from", 1, step=10),
    Limit(serve.loading_seconds, 45, OK, "is not ready", 1, step=3600),
    Limit(serve.text_bytes, 16 * MIB, OK, "larger than 16 MiB"),
    Limit(choose.quality_chunks, 10**4, "on 10000 chunks", "to 10000", mib=1024, seconds=120),
    Limit(choose.quality_context, 131072, '"logits_bytes": [1-9]', "to 131072", mib=1024),
    Limit(choose.quality_text_bytes, 16 * MIB, '"logits_bytes": [1-9]', "than 16 MiB", mib=1024),
    Limit(choose.line_variants, 1000, '"-t 1000"', "limit of 1000 variants"),
    Limit(choose.line_steps, 16, "answered", "limit of 16 steps", 1),
    Limit(choose.advised_models, 16, "15.gguf", "at most 16 models"),
    Limit(choose.advised_users, 256, "bfw tune", "1 to 256"),
    Limit(choose.search_limits, 8, '"best": ', "at most 8 limits"),
    Limit(choose.search_aims, 8, '"best": ', "up to 8 metrics"),
    Limit(choose.shared_rounds, 32, "32 rounds on 1 load", "33 rounds on 2 loads", 0),
    Limit(choose.gpu_processes, 64, "3000000000", "more than 64 processes", 0),
    Limit(choose.table_columns, 64, IMPORTED, "limit of 64 columns"),
]


def capped(limit, arguments):
    """The exit code, the output, and the cost of bfw with all that it started."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (limit.mib * MIB,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (limit.seconds,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    # A child of Python would count Python's memory as its own.
    command = ["time", "-o", "cost", "-f", "%U %S %M", "bfw", *arguments.split()]
    ended = subprocess.run(
        command, preexec_fn=cap, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    user, system, kib = map(float, Path("cost").read_text().split()[-3:])
    return ended.returncode, ended.stdout, f"{user + system:.1f} | {kib * KIB / 1e6:.0f}"


def attempt(limit, past):
    """In the current directory, which has a store. Returns the cost, and what went wrong."""
    before = rows("runs")
    with contextlib.ExitStack() as make.cleanup:
        code, printed, cost = capped(limit, limit.make(limit.size + past * limit.step))
    wanted_code, wanted = (limit.code, limit.refused) if past else (0, limit.taken)
    after = rows("runs")
    if code != wanted_code or not re.search(wanted, printed, re.DOTALL):
        said = re.findall(r'"reason": "(.+)', printed)[:1] or printed[-400:]
        return cost, f"wanted exit code {wanted_code} and /{wanted}/, got {code}: {said}"
    if any(run not in after for run in before) or (code == 2 and after != before):
        return cost, "the store's runs have changed"
    return cost, None


def try_limit(name, limit, home):
    costs, faults = [], []
    for past in (False, True):
        with tempfile.TemporaryDirectory(dir=home) as work, contextlib.chdir(work):
            shutil.copy(home / "bfw.sqlite", work)
            os.environ.update(BFW_CACHE=f"{work}/cache", HF_HUB_CACHE=f"{work}/hub-cache")
            cost, fault = attempt(limit, past)
        costs.append(cost)
        faults += [f"{name}, {'past' if past else 'at'} the limit: {fault}"] if fault else []
    cap = f"{limit.mib} MiB, {limit.seconds} s"
    cells = [name, f"{limit.size:,}", cap, *costs, "**failed**" if faults else "ok"]
    print("|", " | ".join(cells), "|", flush=True)
    return faults


def main():
    known = {limit.make.__name__: limit for limit in LIMITS}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="LIMIT", help=", ".join(known))
    names = parser.parse_args().names or known
    if unknown := set(names) - set(known):
        parser.error(f"no such limit: {', '.join(unknown)}")
    build = Path(os.environ.get("BFW_BUILD", ROOT / "build")).resolve()
    os.environ["PATH"] = f"{build}:{os.environ['PATH']}"
    print("| Limit | Size | Cap | At: s | MB | Past: s | MB | |\n|---|--:|--:|--:|--:|--:|--:|---|")
    with tempfile.TemporaryDirectory(prefix="bfw-limits-") as home, contextlib.chdir(home):
        os.environ["BFW_CACHE"] = f"{home}/cache"
        output("bfw", *make.run("true").split(), "--set", "name=earlier")
        faults = [fault for name in names for fault in try_limit(name, known[name], Path(home))]
    sys.exit("\n".join(faults) or None)


if __name__ == "__main__":
    main()
