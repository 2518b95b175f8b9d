#!/usr/bin/env python3
"""Kill bfw with SIGKILL at random moments, check what is left, and run the same command again."""

import argparse
import collections
import contextlib
import ctypes
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import scenarios_beside
import scenarios_lines
import scenarios_quality
from scenarios import ROOT, SCENARIOS

PR_SET_CHILD_SUBREAPER = 36
PATIENCE_S = 60


def orphans(scenario):
    """What bfw left behind: orphans become this process's children."""
    found = []
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with contextlib.suppress(OSError):
            if int(stat.read_text().rpartition(")")[2].split()[1]) == os.getpid():
                found.append(int(stat.parent.name))
    found = [pid for pid in found if pid not in scenario.servers]
    return [pid for pid in found if not os.waitpid(pid, os.WNOHANG)[0]]


def check_nothing_survives(scenario):
    deadline = time.monotonic() + PATIENCE_S
    while (left := orphans(scenario)) and time.monotonic() < deadline:
        time.sleep(0.005)
    commands = [Path(f"/proc/{pid}/cmdline").read_text() for pid in left]
    for pid in left:
        os.kill(pid, signal.SIGKILL)
    assert not left, f"processes are left: {commands}"


def kill_once(scenario, fraction):
    """Kill it after this part of its phase. False if it had exited by then."""
    with open("killed.log", "w") as log:
        process = subprocess.Popen(["bfw", *scenario.command.split()], stdout=log, stderr=log)
    while process.poll() is None and not scenario.phase_has_begun():
        time.sleep(0.001)
    start = time.monotonic()
    while (elapsed := time.monotonic() - start) < fraction * scenario.phase_s:
        if process.poll() is not None or scenario.phase_has_ended():
            scenario.phase_s = elapsed
            break
        time.sleep(0.0005)
    else:
        scenario.phase_s *= 1.03  # so that the last moments stay within reach
    process.kill()
    assert process.wait() in (0, -signal.SIGKILL), Path("killed.log").read_text()
    check_nothing_survives(scenario)
    return process.returncode != 0


def try_scenario(scenario, home, fraction):
    start, work = home / scenario.name, home / "work"
    os.chdir(home)
    shutil.rmtree(work, ignore_errors=True)
    if start.exists():
        shutil.copytree(start, work, symlinks=True)
        os.chdir(work)
    else:
        work.mkdir()
        os.chdir(work)
        scenario.prepare(home)
        shutil.copytree(work, start, symlinks=True)
    if not kill_once(scenario, fraction):
        return False
    scenario.check_killed()
    scenario.check_finished(scenario.finish())
    return True


def run(scenarios, count, seed, home):
    chance = random.Random(seed)
    kills = collections.Counter()
    weights = [scenario.weight for scenario in scenarios]
    for scenario in (scenarios + chance.choices(scenarios, weights, k=count))[:count]:
        try:
            while not try_scenario(scenario, home, chance.random()):
                pass
        except AssertionError:
            print(f"kill {kills.total() + 1} ({scenario.name}): see {home}/work", file=sys.stderr)
            raise
        kills[scenario.name] += 1
        if kills.total() % 50 == 0:
            print(f"{kills.total()} of {count}", file=sys.stderr)
    print(f"{count} kills, no damage:", ", ".join(f"{n} {name}" for name, n in kills.items()))


def main():
    more = scenarios_beside.SCENARIOS + scenarios_quality.SCENARIOS + scenarios_lines.SCENARIOS
    known = {kind.name: kind for kind in SCENARIOS + more}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--only", nargs="+", choices=known, default=list(known))
    arguments = parser.parse_args()
    build = Path(os.environ.get("BFW_BUILD", ROOT / "build")).resolve()
    home = Path(tempfile.mkdtemp(prefix="bfw-kill-"))
    os.environ.update(PATH=f"{build}:{os.environ['PATH']}", BFW_CACHE=f"{home}/work/cache")
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    scenarios = [known[name]() for name in arguments.only]
    try:
        run(scenarios, arguments.count, arguments.seed, home)
    finally:
        for scenario in scenarios:
            scenario.close()
    shutil.rmtree(home)


if __name__ == "__main__":
    main()
