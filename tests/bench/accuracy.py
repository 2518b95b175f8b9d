"""How often bfw's verdicts and gates are right, where the truth is known."""

import math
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
from trials import config, each, numbered, processes, share_text

MODELS = "iid quiet ar1 thermal linear outlier bimodal spin llama periodic position".split()
MODELS += ["stolen", "busy", "stall"]
# These depend on who runs, so the simpler methods cannot be given the same noise.
OWN_MODELS = ["cold", "carry", "carry5"]
WIDER_LIMIT = ["periodic", "position", "stolen", "carry", "carry5"]
GAIN_MODELS = "iid ar1 thermal linear outlier bimodal spin llama cold".split()
DRIFTS = ["iid", "ar1", "thermal", "linear"]
PEERS = [noise.verdict_of_medians, noise.verdict_of_blocks]
PEER_NAMES = ["Medians of 7", "A then B, Welch"]
# (speed, model): the least share found.
POWER_GOALS = {(1.05, model): 98 for model in [*DRIFTS, "outlier"]}
POWER_GOALS |= {(1.1, model): 99 for model in DRIFTS} | {(1.1, "spin"): 88}
# Under iid noise: the most processes on average.
COST_GOALS = {1.05: 17, 1.1: 9.5, 1.5: 7}


def comparisons(model, trials, speed, compare="", measure=""):
    """Each trial's comparison, and the mean number of processes."""
    axes = f"v = {{ a = {{}}; b = {{ side = 1; speed = {speed}; }}; }};"
    text = config(model, trials, "", axes, f'axis = "v"; {compare}', f"seed = 1; {measure}")
    found = report_of(text)["comparisons"]
    assert len(found) == len(trials)
    return found, processes() / len(trials)


def check_same_noise():
    for model in MODELS:
        (case,) = report_of(config(model, [7], measure="rounds = 40;"))["cases"]
        values = case["series"][0]["metrics"]["speed"]["values"]
        for value, expected in zip(values, noise.stream(model, 7), strict=False):
            assert abs(value - 100 * math.exp(expected)) < 1e-4, model


def peer_shares(model, trials, speed, counted):
    if model in OWN_MODELS:
        return [""] * len(PEERS)
    return [
        f"{percent(peer(noise.stream(model, t), speed) in counted for t in trials):.1f}"
        for peer in PEERS
    ]


def false_share(found):
    return percent(one["verdict"] in ("faster", "slower") for one in found)


def no_difference_row(model, trials):
    found, cost = comparisons(model, trials, 1.0)
    wrong, same = false_share(found), percent(one["verdict"] == "same" for one in found)
    limit = 6.5 if model in WIDER_LIMIT else 5
    goals = [goal(f"≤ {limit}", wrong <= limit)]
    if model == "quiet":
        rounds = fmean(one["rounds"] for one in found)
        goals.append(goal("same ≥ 98 in ≤ 6 rounds", same >= 98 and rounds <= 6))
    cells = [share_text(wrong, trials), *peer_shares(model, trials, 1, (-1, 1))]
    return model, *cells, f"{same:.1f}", f"{cost:.1f}", "; ".join(goals)


def no_difference(trials):
    title = f"False verdicts where there is no difference, % of {len(trials)} trials"
    table(title, "Noise", "bfw", *PEER_NAMES, 'bfw says "same"', "Processes", "Goal")
    for cells in each(no_difference_row, [(model, trials) for model in MODELS + OWN_MODELS]):
        row(*cells)


def covers(comparison, speed):
    low, high = comparison["ci"] or (None, None)
    return (low or 0) <= speed <= (high or math.inf)


def gain_row(speed, model, trials):
    found, cost = comparisons(model, trials, speed)
    share = percent(one["verdict"] == "faster" for one in found)
    coverage = percent(covers(one, speed) for one in found)
    goals = [goal("coverage ≥ 95", coverage >= 95)]
    if (speed, model) in POWER_GOALS:
        least = POWER_GOALS[speed, model]
        goals.append(goal(f"found ≥ {least}", share >= least))
    if model == "iid":
        goals.append(goal(f"≤ {COST_GOALS[speed]} processes", cost <= COST_GOALS[speed]))
    cells = [share_text(share, trials), *peer_shares(model, trials, speed, (1,))]
    return f"{speed - 1:.0%}", model, *cells, f"{cost:.1f}", f"{coverage:.1f}", "; ".join(goals)


def gains(trials):
    title = f"A real gain, % of {len(trials)} trials"
    table(title, "Gain", "Noise", "bfw finds it", *PEER_NAMES, "Processes", "Coverage", "Goal")
    jobs = [(speed, model, trials) for speed in COST_GOALS for model in GAIN_MODELS]
    for cells in each(gain_row, jobs):
        row(*cells)


def peeking_row(model, trials):
    wrong = false_share(comparisons(model, trials, 1.0, 'margin = "0%";', "max_rounds = 200;")[0])
    return model, share_text(wrong, trials), goal("≤ 5", wrong <= 5)


def peeking(trials):
    title = f"No difference, margin 0, up to 200 rounds: false verdicts, % of {len(trials)} trials"
    table(title, "Noise", "bfw", "Goal")
    for cells in each(peeking_row, [(model, trials) for model in ("iid", "ar1", "spin")]):
        row(*cells)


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
        ours = percent(each(gate_fails, [(trial, speed) for trial in trials]))
        theirs = percent(medians_fail(trial, speed) for trial in trials)
        verdict = goal("≤ 2.5", ours <= 2.5) if speed == 1 else goal("≥ 98", ours >= 98)
        row(change, share_text(ours, trials), f"{theirs:.1f}", verdict)


def main():
    sizes = {no_difference: 400, gains: 100, peeking: 60, gate: 60}
    quick, chosen = arguments(__doc__, [section.__name__ for section in sizes])
    with scratch(IN_MEMORY):
        check_same_noise()
        for section, size in sizes.items():
            if section.__name__ in chosen:
                section(numbered(size, quick))


if __name__ == "__main__":
    main()
