"""How time and memory grow with the store, what a large bundle takes, and the display's cost."""

import fcntl
import json
import os
import pty
import sqlite3
import struct
import subprocess
import termios
import time
from contextlib import closing, suppress
from pathlib import Path

from harness import BFW, IN_MEMORY, arguments, forget_results, goal, load, row, run, scratch, table

PAIR = "v = { a = {}; b = { speed = 1.05; }; };"
COLUMNS = ["Time", "CPU time", "Peak memory"]


def measure(*words, repeats=1):
    """Of the fastest repeat: seconds, CPU seconds, and the megabytes of the largest process."""
    command = ["time", "-f", "%M", "-o", "peak", BFW, *words]
    cost = min(run(*command) for _ in range(repeats))
    return cost.wall, cost.cpu, int(Path("peak").read_text()) * 1024 / 1e6


def cells(wall, cpu, megabytes):
    return f"{wall:.3f} s", f"{cpu:.3f} s", f"{megabytes:.0f} MB"


def query(statement, *values):
    with closing(sqlite3.connect("bfw.sqlite")) as store, store:
        return store.execute(statement, values).fetchone()


def write_comparisons(groups, rounds):
    forget_results()
    Path("scale.cfg").write_text(f"""
        runner = "noise"; params = {{ model = "iid"; }};
        matrix = {{ trial = {list(range(groups))}; {PAIR} }};
        compare = {{ axis = "v"; }}; measure = {{ rounds = {rounds}; warmup = 0; }};""")


def growth(title, shapes):
    """A command may take at most so many times more as there is more data, with 25% for noise."""
    commands = {
        "first run": ["-c", "scale.cfg", "-q"],
        "start-up (`history`)": ["history"],
        "`plan`": ["plan", "-c", "scale.cfg"],
        "resume, nothing to do": ["-c", "scale.cfg", "-q"],
        "`report`": ["report"],
    }
    costs = {name: {} for name in commands}
    for groups, rounds in shapes:
        write_comparisons(groups, rounds)
        runs = 2 * groups * rounds
        for name, words in commands.items():
            costs[name][runs] = measure(*words, repeats=1 if name == "first run" else 2)
        assert query("SELECT count(*) FROM runs WHERE role = 'measured'") == (runs,)
    table(title, "Command", "Runs", *COLUMNS, "Growth of CPU time, memory", "Goal")
    for name, by_size in costs.items():
        smaller = None
        for runs, cost in by_size.items():
            judged = ["", ""]
            if smaller:
                cpu, memory = (cost[i] / by_size[smaller][i] for i in (1, 2))
                linear = max(cpu, memory) <= 1.25 * runs / smaller
                judged = [f"{cpu:.1f}, {memory:.1f}", goal(f"about {runs // smaller}", linear)]
            row(name, f"{runs:,}", *cells(*cost), *judged)
            smaller = runs


def many(quick):
    sizes = (1, 10) if quick else (50, 500, 5000)
    with scratch(IN_MEMORY):
        growth("Many comparisons of 10 rounds", [(groups, 10) for groups in sizes])


def long(quick):
    with scratch(IN_MEMORY):
        growth("One long comparison", [(1, n) for n in ((10, 100) if quick else (1000, 10_000))])


def bundle(quick):
    """Each run gets a megabyte of random digits as its log, which packs to about half."""
    runs = 10 if quick else 1000
    with scratch():
        write_comparisons(runs // 10, 5)
        run(BFW, "-c", "scale.cfg", "-q")
        query("UPDATE runs SET stdout = lower(hex(randomblob(500000)))")
        costs = {"bundle": measure("bundle", "large.tar.gz")}
        forget_results()
        costs["verify"] = measure("verify", "large.tar.gz")
        costs["report -i"] = measure("report", "-i", "large.tar.gz")
        costs["import"] = measure("import", "large.tar.gz")
        assert query("SELECT sum(length(stdout)) FROM runs")[0] >= runs * 10**6
        packed = Path("large.tar.gz").stat().st_size / 1e6
    table(f"A bundle of {runs:,} MB, {packed:.0f} MB packed", "Command", *COLUMNS, "Goal")
    for name, cost in costs.items():
        row(f"`{name}`", *cells(*cost), goal("under 100 MB", cost[2] < 100))


def cpu_on_terminal(*words):
    """CPU seconds of bfw and all that it starts, the seconds it took, and the bytes it drew."""
    forget_results()
    master, terminal = pty.openpty()
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
    start, drawn = time.perf_counter(), 0
    environment = {**os.environ, "TERM": "xterm"}
    child = subprocess.Popen(
        [BFW, *words], stdout=subprocess.DEVNULL, stderr=terminal, env=environment
    )
    os.close(terminal)
    with suppress(OSError):  # a terminal ends with EIO
        while chunk := os.read(master, 65536):
            drawn += len(chunk)
    os.close(master)
    _, child.returncode, usage = os.wait4(child.pid, 0)
    assert child.returncode == 0
    return usage.ru_utime + usage.ru_stime, time.perf_counter() - start, drawn


def display(quick):
    command = json.dumps(["sleep", "0.3" if quick else "5"])
    with scratch():
        Path("sleep.cfg").write_text(f"""
            runner = "command"; params = {{ command = {command}; }};
            matrix = {{ v = {{ a = {{}}; b = {{}}; }}; }}; compare = {{ axis = "v"; }};
            measure = {{ rounds = 5; }};""")
        quiet, live = (cpu_on_terminal("-c", "sleep.cfg", *more) for more in (["-q"], []))
    table("12 runs of `sleep`, on a terminal", "", "Time", "Drawn", "Share of a core", "Goal")
    shares = [100 * cpu / wall for cpu, wall, _ in (quiet, live)]
    row("all of bfw, `-q`", f"{quiet[1]:.0f} s", f"{quiet[2]:,} B", f"{shares[0]:.2f}%", "")
    row("all of bfw, live", f"{live[1]:.0f} s", f"{live[2]:,} B", f"{shares[1]:.2f}%", "")
    drawing = shares[1] - shares[0]
    row("the difference", "", "", f"{drawing:.2f}%", goal("under 0.5%", drawing < 0.5))


def main():
    sections = {section.__name__: section for section in (many, long, bundle, display)}
    quick, chosen = arguments(__doc__, sections)
    for name in chosen:
        sections[name](quick)
        load()


if __name__ == "__main__":
    main()
