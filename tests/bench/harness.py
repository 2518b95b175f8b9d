"""What the benchmarks share: running bfw in a scratch directory, and printing Markdown tables."""

import argparse
import contextlib
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("BFW_BUILD", ROOT / "build")).resolve()
BFW = BUILD / "bfw"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
TOOLS = Path(os.environ.get("BFW_TEST_TOOLS", CACHE / "bfw-tests"))
IN_MEMORY = "/dev/shm"


class Cost(NamedTuple):
    wall: float
    cpu: float
    output: bytes
    code: int


def arguments(description, sections=()):
    """The options of a benchmark: quick, and the sections to run."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--quick", action="store_true", help="small sizes, to see that it works")
    if sections:
        parser.add_argument("--only", action="append", choices=sections, help="just this section")
    options = parser.parse_args()
    return options.quick, getattr(options, "only", None) or list(sections)


@contextlib.contextmanager
def scratch(parent=BUILD):
    """Works in a new directory, by default on the disk that holds the build."""
    with tempfile.TemporaryDirectory(prefix="bfw-bench.", dir=parent) as name:
        os.environ["BFW_CACHE"] = f"{name}/cache"
        os.environ["BFW_PLUGIN_PATH"] = str(BUILD / "bench-plugins")
        with contextlib.chdir(name):
            yield


def run(*command, codes=(0,)):
    """Runs a command, which must exit with one of the codes. CPU time includes its children."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=output, stderr=errors)
        _, status, usage = os.wait4(child.pid, 0)
        wall = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        output.seek(0)
        errors.seek(0)
        if child.returncode not in codes:
            sys.exit(f"{shlex.join(words)}: exit {child.returncode}\n{errors.read()[-2000:]}")
        return Cost(wall, usage.ru_utime + usage.ru_stime, output.read(), child.returncode)


def forget_results():
    for path in Path().glob("bfw.sqlite*"):
        path.unlink()


def report_of(config, *words):
    """Measures a configuration into a new store, and gives the JSON report."""
    forget_results()
    Path("bench.cfg").write_text(config)
    return json.loads(run(BFW, *words, "-c", "bench.cfg", "-q", "-r", "json").output)


def row(*cells):
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def table(title, *columns):
    print(f"\n{title}\n")
    row(*columns)
    row(*["---"] * len(columns))


def goal(text, met):
    return f"{text}: {'met' if met else '**missed**'}"


def percent(flags):
    flags = list(flags)
    return 100 * sum(flags) / len(flags)


def load():
    print(f"\nLoad average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} CPUs.", flush=True)
