"""The noise of noise_runner.c, value for value, and the simpler methods that bfw is set beside."""

import functools
import itertools
import math
from statistics import fmean, median, variance

from harness import ROOT

MASK = 2**64 - 1
REPEATS = 7
BELIEVED = 0.02


def splitmix64(state):
    while True:
        state = z = (state + 0x9E3779B97F4A7C15) & MASK
        z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9 & MASK
        z = (z ^ z >> 27) * 0x94D049BB133111EB & MASK
        yield z ^ z >> 31


def uniforms(state):
    return (((bits >> 11) + 0.5) / 2**53 for bits in splitmix64(state))


@functools.cache
def trace(model):
    lines = (ROOT / f"tests/data/stats/{model}.csv").read_text().splitlines()[1:]
    sign = -1 if model == "spin" else 1
    return [sign * math.log(fmean(map(float, line.split(",")[1:]))) for line in lines]


def stream(model, trial):
    """The log speed of each run of a trial, for the models that do not depend on who runs."""
    draw = uniforms(next(splitmix64(trial + 2**32))).__next__
    start, level = draw(), 0
    for t in itertools.count():
        z = math.sqrt(-2 * math.log(draw())) * math.cos(2 * math.pi * draw())
        u, v = draw(), draw()
        level = 0.9 * level + math.sqrt(0.19) * z if t else z
        formulas = {
            "iid": 0.02 * z,
            "quiet": 0.005 * z,
            "ar1": 0.03 * level,
            "thermal": 0.01 * z - 0.1 * (1 - math.exp(-t / 10)),
            "linear": 0.002 * z - 0.005 * t,
            "outlier": 0.01 * z - (u < 0.05) * (0.1 + 0.4 * v),
            "bimodal": 0.005 * z - 0.08 * (u < 0.3),
            "periodic": 0.01 * z + 0.03 * math.sin(math.pi * t / 2 + 2 * math.pi * start),
            "position": 0.002 * z + 0.02 * (t % 2),
            "stolen": 0.01 * z - 0.7 * (u < 0.5),
            "busy": 0.35 * z,
            "stall": 0.02 * z - (u < 0.3) * (1 + 1.5 * v),
        }
        if model in formulas:
            yield formulas[model]
        else:
            logs = trace(model)
            yield logs[(int(start * len(logs)) + t) % len(logs)] - logs[0]


def contender_speed(trial, contender):
    draws = uniforms(trial * 1000003 + (contender + 1 << 40))
    return 0.7 + 0.3 * next(itertools.islice(draws, 1, None))


def step_at(trial, last):
    return 1 + int(next(uniforms(trial * 1000003)) * last)


def rotated_medians(noise, speeds, rows=1):
    """After a warm-up each, 7 rounds in rotating order. Gives each variant's median in each row."""
    seen = [[[] for _ in range(rows)] for _ in speeds]
    for _ in range(len(speeds) * rows):
        next(noise)
    for round_number, place in itertools.product(range(REPEATS), range(len(speeds))):
        variant = (round_number + place) % len(speeds)
        for row, figures in enumerate(seen[variant]):
            figures.append(speeds[variant][row] * math.exp(next(noise)))
    return [[median(figures) for figures in variant] for variant in seen]


def verdict_of_medians(noise, speed):
    """1 for faster, -1 for slower, else 0."""
    (a,), (b,) = rotated_medians(noise, [[1], [speed]])
    return (b / a > 1 + BELIEVED) - (b / a < 1 - BELIEVED)


def t_test_p(t, freedom, steps=50):
    """Two-sided. With t = sqrt(freedom) tan(x), the density goes as cos(x) ** (freedom - 1)."""
    width = math.atan(abs(t) / math.sqrt(freedom)) / steps
    area = width * sum(math.cos((i + 0.5) * width) ** (freedom - 1) for i in range(steps))
    return 1 - 2 * area * math.gamma((freedom + 1) / 2) / math.gamma(freedom / 2) / math.pi**0.5


def verdict_of_blocks(noise, speed):
    """A warm-up and 7 runs of A, then the same of B, and Welch's test of the logs at 5%."""
    a, b = (list(itertools.islice(noise, 1, REPEATS + 1)) for _ in "ab")
    u, v = variance(a) / REPEATS, variance(b) / REPEATS
    t = (math.log(speed) + fmean(b) - fmean(a)) / math.sqrt(u + v)
    significant = t_test_p(t, (u + v) ** 2 / (u * u + v * v) * (REPEATS - 1)) < 0.05
    return significant * (1 if t > 0 else -1)


def plain_bisection(noise, first_bad, last, speed):
    """Medians of 7 for both ends and each probe; a probe is like the end that it is nearer to."""

    def measure(value):
        level = math.log(speed) if value >= first_bad else 0
        return level + median(itertools.islice(noise, REPEATS))

    good, bad = 0, last
    threshold = (measure(good) + measure(bad)) / 2
    while bad - good > 1:
        middle = (good + bad) // 2
        good, bad = (good, middle) if measure(middle) < threshold else (middle, bad)
    return bad
