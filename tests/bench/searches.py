"""How often `bfw tune` and `bfw bisect` are right, and for how many processes."""

import json
import math
import time
from pathlib import Path
from statistics import fmean, median

import landscapes
import noise
from harness import (
    BFW,
    IN_MEMORY,
    arguments,
    forget_results,
    goal,
    load,
    percent,
    report_of,
    row,
    run,
    scratch,
    table,
)
from trials import config, each, numbered, processes, share_text, stored

MODELS = ["iid", "thermal", "outlier", "bimodal"]
# By the number of values: the most builds and the most processes.
BISECTION_GOALS = {64: (8.5, 65), 1000: (13, 78)}


def near_best(trial, pick):
    speeds = [noise.contender_speed(trial, contender) for contender in range(48)]
    return speeds[pick] >= 0.98 * max(speeds)


def grid_pick(model, trial):
    speeds = [[noise.contender_speed(trial, contender)] for contender in range(48)]
    medians = noise.rotated_medians(noise.stream(model, trial), speeds)
    return medians.index(max(medians))


def tune_48(model, trials, *options):
    text = config(model, trials, axes=f"contender = {list(range(48))};")
    picks = [one["axes"] for one in report_of(text, "tune", "--over=contender", *options)["best"]]
    assert len(picks) == len(trials)
    right = percent(near_best(pick["trial"], pick["contender"]) for pick in picks)
    return right, processes() / len(trials)


def best_of_48_row(model, trials):
    right, cost = tune_48(model, trials)
    raced, race_cost = tune_48(model, trials, "--race")
    grid = percent(near_best(trial, grid_pick(model, trial)) for trial in trials)
    verdict = goal("≥ 95 in ≤ 85", right >= 95 and cost <= 85) if model != "bimodal" else ""
    cells = [share_text(right, trials), f"{cost:.0f}", f"{raced:.1f}", f"{race_cost:.0f}"]
    return model, *cells, f"{grid:.1f}", verdict


def best_of_48(trials):
    title = f"Best of 48 unrelated cases: the pick is within 2%, % of {len(trials)} trials"
    grid = "Grid, medians of 7 (336 runs)"
    table(title, "Noise", "bfw", "Processes", "`--race`", "Processes", grid, "Goal")
    for cells in each(best_of_48_row, [(model, trials) for model in MODELS]):
        row(*cells)


def tune_landscape(model, trial):
    """The pick's share of the best speed, the processes, and the size of the matrix."""
    land = landscapes.structured(trial)
    axes = {
        f"f{f}": [level if ordered else f"x{level}" for level in range(count)]
        for f, (count, ordered) in enumerate(zip(land.levels, land.ordered, strict=True))
    }
    speeds = {
        ",".join(str(values[level]) for values, level in zip(axes.values(), case, strict=True)): y
        for case in land.cases()
        if (y := land.log_speed(case)) is not None
    }
    Path("landscape.txt").write_text("".join(f"{c} {math.exp(y)}\n" for c, y in speeds.items()))
    cell = ",".join(f"${{{name}}}" for name in axes)
    matrix = " ".join(f"{name} = {json.dumps(values)};" for name, values in axes.items())
    text = config(model, [trial], f'cell = "{cell}";', matrix, measure=f"seed = {trial};")
    (best,) = report_of(text, "tune")["best"]
    pick = speeds[",".join(str(best["axes"][name]) for name in axes)]
    return math.exp(pick - max(speeds.values())), processes(), math.prod(land.levels)


def best_of_thousands(trials):
    title = f"Best of 2,000 to 20,000 cases with a structure, % of {len(trials)} trials"
    table(title, "Noise", "Within 2%", "Within 5%", "Processes", "Cases", "Goal")
    shares, costs, sizes = zip(*each(tune_landscape, [("iid", t) for t in trials]), strict=True)
    near, fair = (percent(share >= least for share in shares) for least in (0.98, 0.95))
    cells = [share_text(near, trials), share_text(fair, trials), f"{fmean(costs):.0f}"]
    row("iid", *cells, f"{fmean(sizes):,.0f}", goal("≥ 80 and ≥ 90", near >= 80 and fair >= 90))


def bisection_row(count, model, trials):
    last = count - 1
    params = f"speed = 0.95; values = {last};"
    text = config(model, trials, params, f"value = [0, {last}];", 'axis = "value";')
    found = report_of(text, "bisect", "--range", f"0..{last}")["first_bad"]
    assert len(found) == len(trials)
    truth = {trial: noise.step_at(trial, last) for trial in trials}
    right = percent(one["value"] == truth[one["axes"]["trial"]] for one in found)
    wrong = percent(one["value"] is not None for one in found) - right
    builds, cost = stored("SELECT count(*) FROM takes") / len(trials), processes() / len(trials)
    plain = percent(
        noise.plain_bisection(noise.stream(model, trial), step, last, 0.95) == step
        for trial, step in truth.items()
    )
    most_builds, most = BISECTION_GOALS[count]
    met = right >= 92 and builds <= most_builds and cost <= most
    cells = [share_text(right, trials), f"{wrong:.1f}", f"{builds:.1f}", f"{cost:.0f}"]
    return count, model, *cells, f"{plain:.1f}", goal(f"≥ 92, {most_builds}, {most}", met)


def bisection(trials):
    title = f"A 5% step: the right value, % of {len(trials)} trials, and of half as many for 1,000"
    columns = ["Right", "Wrong", "Builds", "Processes", "Plain, medians of 7"]
    table(title, "Values", "Noise", *columns, "Goal")
    jobs = [(1000, "iid", trials[: len(trials) // 2])] + [(64, model, trials) for model in MODELS]
    for cells in each(bisection_row, jobs):
        row(*cells)


def start(trials):
    """The one timed section. GNU time gives the peak memory."""
    axes = " ".join(f"{name} = {list(range(10))};" for name in "abcd")
    Path("start.cfg").write_text(f"""
        runner = "command"; params = {{ command = "true ${{a}} ${{b}} ${{c}} ${{d}} ${{e}}"; }};
        matrix = {{ {axes} e = [0, 1]; }}; measure = {{ search_runs = 10; }};""")
    waits, peaks = [], []
    for _ in trials:
        forget_results()
        began = time.time()
        run("time", "-f%M", "-opeak.txt", BFW, "tune", "-c", "start.cfg", "-q")
        waits.append(stored("SELECT min(stamp) FROM runs") / 1e6 - began)
        peaks.append(int(Path("peak.txt").read_text()) * 1024 / 1e6)
    table(f"A tune of 20,000 cases: median of {len(trials)}", "To the first run", "Memory", "Goal")
    wait, peak = median(waits), median(peaks)
    row(f"{wait:.2f} s", f"{peak:.0f} MB", goal("≤ 2 s and ≤ 200 MB", wait <= 2 and peak <= 200))
    load()


def main():
    sizes = {best_of_48: 100, best_of_thousands: 60, bisection: 100, start: 3}
    quick, chosen = arguments(__doc__, [section.__name__ for section in sizes])
    with scratch(IN_MEMORY):
        for section, size in sizes.items():
            if section.__name__ in chosen:
                section(numbered(size, quick))


if __name__ == "__main__":
    main()
