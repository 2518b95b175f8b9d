"""How often bfw's verdicts, gates, races and bisections are right, where the truth is known."""

import math
import sqlite3
from contextlib import closing
from pathlib import Path
from statistics import fmean

import noise
from harness import (
    BFW,
    IN_MEMORY,
    arguments,
    forget_results,
    goal,
    percent,
    report_of,
    row,
    run,
    scratch,
    table,
)

MODELS = "iid quiet ar1 thermal linear outlier bimodal spin llama periodic position".split()
SEARCH_MODELS = ["iid", "thermal", "outlier", "bimodal"]
DRIFTS = ["iid", "ar1", "thermal", "linear"]
PEERS = [noise.verdict_of_medians, noise.verdict_of_blocks]
PEER_NAMES = ["Medians of 7", "A then B, Welch"]
# (speed, model): the least share found, and the most rounds on average.
POWER_GOALS = {(1.05, model): (98, 8) for model in [*DRIFTS, "outlier"]}
POWER_GOALS |= {(1.1, model): (99, 5) for model in DRIFTS} | {(1.1, "spin"): (88, 10.5)}


def config(model, trials, params="", axes="", compare=None, measure="seed = 1;"):
    """Group g is ordered by seed + g, so trial t has t as the seed of both noise and order."""
    return f"""
        runner = "noise"; params = {{ model = "{model}"; {params} }};
        matrix = {{ trial = {list(trials)}; {axes} }}; measure = {{ {measure} }};
        {f"compare = {{ {compare} }};" if compare else ""}"""


def comparisons(model, trials, speed, compare="", measure=""):
    axes = f"v = {{ a = {{}}; b = {{ speed = {speed}; }}; }};"
    text = config(model, trials, "", axes, f'axis = "v"; {compare}', f"seed = 1; {measure}")
    found = report_of(text)["comparisons"]
    assert len(found) == len(trials)
    return found


def check_same_noise():
    for model in MODELS:
        (case,) = report_of(config(model, [7], measure="rounds = 40;"))["cases"]
        values = case["series"][0]["metrics"]["speed"]["values"]
        for value, expected in zip(values, noise.stream(model, 7), strict=False):
            assert abs(value - 100 * math.exp(expected)) < 1e-4, model


def peer_shares(model, trials, speed, counted):
    return [
        f"{percent(peer(noise.stream(model, t), speed) in counted for t in trials):.1f}"
        for peer in PEERS
    ]


def false_share(found):
    return percent(one["verdict"] in ("faster", "slower") for one in found)


def mean_rounds(found):
    return fmean(one["rounds"] for one in found)


def no_difference(trials):
    title = f"False verdicts where there is no difference, % of {len(trials)} trials"
    table(title, "Noise", "bfw", *PEER_NAMES, 'bfw says "same"', "Rounds", "Goal")
    for model in MODELS:
        found = comparisons(model, trials, 1.0)
        wrong, rounds = false_share(found), mean_rounds(found)
        same = percent(one["verdict"] == "same" for one in found)
        limit = 6.5 if model in ("periodic", "position") else 5
        goals = [goal(f"≤ {limit}", wrong <= limit)]
        if model == "quiet":
            goals.append(goal("same ≥ 98 in ≤ 6 rounds", same >= 98 and rounds <= 6))
        peers = peer_shares(model, trials, 1, (-1, 1))
        row(model, f"{wrong:.1f}", *peers, f"{same:.1f}", f"{rounds:.1f}", "; ".join(goals))


def covers(comparison, speed):
    low, high = comparison["ci"] or (None, None)
    return (low or 0) <= speed <= (high or math.inf)


def gains(trials):
    title = f"A real gain, % of {len(trials)} trials"
    table(title, "Gain", "Noise", "bfw finds it", *PEER_NAMES, "Rounds", "Coverage", "Goal")
    for speed in (1.05, 1.1, 1.5):
        for model in MODELS:
            found = comparisons(model, trials, speed)
            share = percent(one["verdict"] == "faster" for one in found)
            coverage, rounds = percent(covers(one, speed) for one in found), mean_rounds(found)
            goals = [goal("coverage ≥ 95", coverage >= 95)]
            if (speed, model) in POWER_GOALS:
                least, most = POWER_GOALS[speed, model]
                goals.append(goal(f"≥ {least} in ≤ {most}", share >= least and rounds <= most))
            figures = [f"{share:.1f}", *peer_shares(model, trials, speed, (1,))]
            figures += [f"{rounds:.1f}", f"{coverage:.1f}"]
            row(f"{speed - 1:.0%}", model, *figures, "; ".join(goals))


def peeking(trials):
    title = f"No difference, margin 0, up to 200 rounds: false verdicts, % of {len(trials)} trials"
    table(title, "Noise", "bfw", "Goal")
    for model in ("iid", "ar1", "spin"):
        wrong = false_share(comparisons(model, trials, 1.0, 'margin = "0%";', "max_rounds = 200;"))
        row(model, f"{wrong:.1f}", goal("≤ 5", wrong <= 5))


def gate_fails(trial, speed):
    forget_results()
    axes = f"v = {{ a = {{}}; b = {{ first_row = {speed}; }}; }};"
    text = config("iid", [trial], "rows = 20;", axes, 'axis = "v";', f"seed = {trial};")
    Path("gate.cfg").write_text(text)
    return run(BFW, "-c", "gate.cfg", "--gate", "2", "-q", codes=(0, 3, 4)).code == 3


def medians_fail(trial, speed):
    a, b = noise.rotated_medians(noise.stream("iid", trial), [[1] * 20, [speed] + [1] * 19], 20)
    return any(new / old < 1 - noise.BELIEVED for old, new in zip(a, b, strict=True))


def gate(trials):
    title = f"A 2% gate over 20 rows, iid noise: failures, % of {len(trials)} trials"
    table(title, "Change", "bfw", PEER_NAMES[0], "Goal")
    for change, speed in (("none", 1.0), ("one row loses 10%", 0.9)):
        ours = percent(gate_fails(trial, speed) for trial in trials)
        theirs = percent(medians_fail(trial, speed) for trial in trials)
        verdict = goal("≤ 2.5", ours <= 2.5) if speed == 1 else goal("≥ 98", ours >= 98)
        row(change, f"{ours:.1f}", f"{theirs:.1f}", verdict)


def near_best(trial, pick):
    speeds = [noise.contender_speed(trial, contender) for contender in range(48)]
    return speeds[pick] >= 0.98 * max(speeds)


def grid_pick(model, trial):
    speeds = [[noise.contender_speed(trial, contender)] for contender in range(48)]
    medians = noise.rotated_medians(noise.stream(model, trial), speeds)
    return medians.index(max(medians))


def runs_each(trials):
    """The measured runs of a trial, and all of its runs, with warm-ups."""
    with closing(sqlite3.connect("bfw.sqlite")) as store:
        counts = store.execute("SELECT sum(role = 'measured'), count(*) FROM runs").fetchone()
    return [count / len(trials) for count in counts]


def race(trials):
    title = f"Best of 48: the pick is within 2% of the best, % of {len(trials)} trials"
    grid = "Grid, medians of 7 (336 runs)"
    table(title, "Noise", "bfw", grid, "Runs of the race", "With warm-ups and confirmation", "Goal")
    for model in SEARCH_MODELS:
        text = config(model, trials, axes=f"contender = {list(range(48))};")
        report = report_of(text, "tune", "--over", "contender")
        best = report["best"]
        assert len(best) == len(trials)
        ours = percent(near_best(one["axes"]["trial"], one["axes"]["contender"]) for one in best)
        theirs = percent(near_best(trial, grid_pick(model, trial)) for trial in trials)
        runs = fmean(sum(len(heat["entries"]) for heat in one["race"]) for one in best)
        verdict = goal("≥ 97 in ≤ 150 runs", ours >= 97 and runs <= 150)
        total = runs_each(trials)[1]
        row(model, f"{ours:.1f}", f"{theirs:.1f}", f"{runs:.0f}", f"{total:.0f}", verdict)


def bisection(trials):
    title = f"A 5% step among 64 values: the right one, % of {len(trials)} trials"
    plain = "Plain, medians of 7 (56 runs)"
    table(title, "Noise", "bfw", plain, "Runs", "With warm-ups", "Goal")
    truth = {trial: noise.step_at(trial, 63) for trial in trials}
    for model in SEARCH_MODELS:
        params = "speed = 0.95; values = 63;"
        text = config(model, trials, params, "value = [0, 63];", 'axis = "value";')
        report = report_of(text, "bisect", "--range", "0..63")
        assert len(report["first_bad"]) == len(trials)
        ours = percent(one["value"] == truth[one["axes"]["trial"]] for one in report["first_bad"])
        theirs = percent(
            noise.plain_bisection(noise.stream(model, trial), step, 63, 0.95) == step
            for trial, step in truth.items()
        )
        runs, total = runs_each(trials)
        verdict = goal("≥ 92 in ≤ 110 runs", ours >= 92 and runs <= 110)
        row(model, f"{ours:.1f}", f"{theirs:.1f}", f"{runs:.0f}", f"{total:.0f}", verdict)


def main():
    sizes = {no_difference: 1000, gains: 1000, peeking: 300, gate: 400, race: 200, bisection: 300}
    quick, chosen = arguments(__doc__, [section.__name__ for section in sizes])
    with scratch(IN_MEMORY):
        check_same_noise()
        for section, size in sizes.items():
            if section.__name__ in chosen:
                section(range(1, 1 + (4 if quick else size)))


if __name__ == "__main__":
    main()
