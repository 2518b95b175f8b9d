"""How near `bfw advise` comes to the best setting of a scripted 16 GiB GPU, and at what cost."""

import json
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from harness import BFW, IN_MEMORY, ROOT, arguments, goal, load, percent, row, run, scratch, table

sys.path.insert(0, str(ROOT / "tests"))
import scripted_gpu

MOST_LOSS, MOST_PROCESSES, LEAST_SHARE = 0.03, 60, 80
AT_ONCE = 4  # a trial mostly waits for its server


def trial(model, seed):
    """What the advised line loses against the best, and the processes that measure and score."""
    place = Path(f"{model}-{seed}").absolute()
    gpu = scripted_gpu.install(place, seed)
    sets = [f"bin_dir={place}", f"measure.seed={seed}", "measure.probes=none"]
    words = [place / f"{model}.gguf", "--store", place / "bfw.sqlite", "-q", "-r", "json"]
    ran = run(BFW, "advise", *words, *(f"--set={one}" for one in sets), codes=(0, 1))
    report, loss = json.loads(ran.output), 1
    for best in report["best"]:
        line = scripted_gpu.settings_of(report["cases"][best["case"]]["details"]["use"]["command"])
        if scripted_gpu.fits(gpu, line, scripted_gpu.CONTEXT):
            loss = 1 - scripted_gpu.speed(line) / scripted_gpu.best_speed(gpu, model)
    calls = (place / "calls").read_text().splitlines()
    scoring = sum(call.startswith("llama-perplexity") for call in calls)
    print(f"{place.name}: {loss:.1%} in {len(calls) - scoring} + {scoring}", file=sys.stderr)
    return loss, len(calls) - scoring, scoring


def main():
    quick, models = arguments(__doc__, ["small", "large"])
    table(
        "`bfw advise` under 2% noise and 3% drift. Small fits, and large does not. Processes are "
        "those of llama-bench and llama-server.",
        *["Model", "Trials", "Within 3%", "and in 60 processes", "Loss: median, worst"],
        *["Processes: median, most", "llama-perplexity: median", "Goal"],
    )
    with scratch(IN_MEMORY), ThreadPoolExecutor(AT_ONCE) as pool:
        for model in models:
            seeds = range(2 if quick else 50)
            trials = list(pool.map(trial, [model] * len(seeds), seeds))
            losses, counts, scorings = zip(*trials, strict=True)
            met = [loss <= MOST_LOSS and count <= MOST_PROCESSES for loss, count, _ in trials]
            row(
                *[model, len(seeds), sum(loss <= MOST_LOSS for loss in losses), sum(met)],
                f"{median(losses):.1%}, {max(losses):.1%}",
                f"{median(counts):.0f}, {max(counts)}",
                f"{median(scorings):.0f}",
                goal(f"{LEAST_SHARE}%", percent(met) >= LEAST_SHARE),
            )
    load()


if __name__ == "__main__":
    main()
