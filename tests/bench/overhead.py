"""What a stored run costs: `true`, over and over, beside hyperfine and ReBench."""

import json
import shutil
from pathlib import Path
from statistics import fmean, median

from harness import BFW, TOOLS, arguments, forget_results, goal, load, row, run, scratch, table

TRUE = shutil.which("true")
REBENCH = TOOLS / "bench-venv/bin/rebench"
REBENCH_TURNS = 2  # it is the slowest by far


def by_bfw(runs):
    forget_results()
    Path("true.cfg").write_text(f"""
        runner = "command"; params = {{ command = "{TRUE}"; }};
        measure = {{ rounds = {runs}; }};""")
    cost = run(BFW, "-c", "true.cfg", "-q")
    (case,) = json.loads(run(BFW, "report", "-r", "json").output)["cases"]
    return cost, case["series"][0]["metrics"]["wall_s"]["values"]


def by_hyperfine(runs):
    cost = run("hyperfine", "-N", "-r", runs, "--export-json", "times.json", TRUE)
    return cost, json.loads(Path("times.json").read_text())["results"][0]["times"]


def by_rebench(runs):
    """Its adapter Time starts GNU time through a shell, and that resolves only 10 ms."""
    suite = {"gauge_adapter": "Time", "command": "%(benchmark)s", "benchmarks": ["nothing"]}
    config = {
        "default_experiment": "all",
        "default_data_file": "rebench.data",
        "runs": {"invocations": runs, "min_iteration_time": 0},
        "benchmark_suites": {"suite": suite},
        "executors": {"program": {"path": str(Path(TRUE).parent), "executable": "true"}},
        "experiments": {"one": {"suites": ["suite"], "executions": ["program"]}},
    }
    Path("rebench.conf").write_text(json.dumps(config))
    cost = run(REBENCH, "--no-denoise", "--clean", "rebench.conf")
    assert Path("rebench.data").read_text().count("\ttotal\t") == runs
    return cost, None


def main():
    runs, turns = (50, 1) if arguments(__doc__)[0] else (1000, 7)
    tools = {"hyperfine": by_hyperfine, "bfw": by_bfw, "ReBench": by_rebench}
    taken = {name: [] for name in tools}
    with scratch():
        for turn in range(turns):
            for name in reversed(tools) if turn % 2 else tools:
                if name != "ReBench" or turn < REBENCH_TURNS:
                    taken[name].append(tools[name](runs))

    def ratio(name, figure):
        pairs = zip(taken[name], taken["hyperfine"], strict=False)
        ratios = [figure(*ours) / figure(*theirs) for ours, theirs in pairs]
        return median(ratios), f"{median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"

    title = f"{runs:,} runs of `true`: median (and range) of {turns} turns"
    table(title, "Tool", "Time", "To hyperfine's", "CPU time", "To hyperfine's", "Goal")
    for name, results in taken.items():
        slowdown, wall = ratio(name, lambda cost, _: cost.wall)
        cells = [f"{median(cost.wall for cost, _ in results):.2f} s", wall]
        cells += [f"{median(cost.cpu for cost, _ in results):.2f} s"]
        cells += [ratio(name, lambda cost, _: cost.cpu)[1]]
        row(name, *cells, goal("time ≤ 4", slowdown <= 4) if name == "bfw" else "")

    table("The time reported for one run", "Figure", "bfw", "hyperfine", "Ratio", "Goal")
    for name, middle in (("median", median), ("mean", fmean)):
        times = [median(middle(t) for _, t in taken[tool]) for tool in ("bfw", "hyperfine")]
        share, text = ratio("bfw", lambda _, values, middle=middle: middle(values))
        verdict = goal("within 15%", abs(share - 1) <= 0.15)
        row(name, *(f"{1e6 * time:.0f} µs" for time in times), text, verdict)
    load()


if __name__ == "__main__":
    main()
