#!/usr/bin/env python3
"""Random matrices give the cases that the manual describes, whatever their order or sharding."""

import argparse
import itertools
import json
import random
from pathlib import Path

from round_trip import bfw

DEFAULTS = {"part": 0, "a": 0, "b": "none", "tag": "plain"}
VALUES = {"a": [1, 2, 10, -3], "b": ["x", "two words", "1e5", "$HOME", "é"]}
OVERLAYS = {
    "bare": {},
    "longer": {"args": ["--long", "1"]},
    "louder": {"args": ["-v"], "env": {"LEVEL": "9"}},
    "tagged": {"tag": "own", "env": {"MORE": "1"}},
}


def some(chance, items):
    return chance.sample(list(items), chance.randint(1, min(3, len(items))))


def random_part(chance, number):
    """One group of the matrix. The axis `part` keeps its cases apart from the others'."""
    axes = {name: some(chance, VALUES[name]) for name in some(chance, VALUES)}
    axes["mode"] = {name: OVERLAYS[name] for name in some(chance, OVERLAYS)}
    return shuffled(chance, axes | {"part": [number]})


def shuffled(chance, value):
    if isinstance(value, list):
        return chance.sample(value, len(value))
    return dict(chance.sample(list(value.items()), len(value)))


def spell(value):
    if isinstance(value, dict):
        return "{ " + " ".join(f"{name} = {spell(own)};" for name, own in value.items()) + " }"
    if isinstance(value, list):
        return f"( {', '.join(map(spell, value))} )"
    return json.dumps(value, ensure_ascii=False)


def write(parts, skip, baseline):
    params = {"command": "echo ${part} ${a} ${b} ${tag}", "args": ["-n"], "env": {"LEVEL": "1"}}
    settings = {"runner": "command", "vars": DEFAULTS, "params": params, "matrix": parts}
    settings |= {"skip": [skip], "compare": {"axis": "mode", "baseline": baseline}}
    settings |= {"measure": {"rounds": 1, "warmup": 0}}
    Path("m.cfg").write_text(spell(settings)[1:-1], encoding="utf-8")


def expected(parts, skip):
    for part in parts:
        for values in itertools.product(*part.values()):
            axes = dict(zip(part, values, strict=True))
            overlay = OVERLAYS[axes["mode"]]
            known = DEFAULTS | axes | overlay
            command = ["echo", *(str(known[name]) for name in DEFAULTS), "-n"]
            skipped = all(axes.get(name) in listed for name, listed in skip.items())
            env = {"LEVEL": "1"} | overlay.get("env", {})
            yield axes, None if skipped else command + overlay.get("args", []), env


def plan(options=""):
    return json.loads(bfw(f"plan -c m.cfg -r json {options}"))


def others(case):
    return json.dumps({**case["axes"], "mode": None}, sort_keys=True)


def check(chance):
    parts = [random_part(chance, number) for number in range(chance.randint(1, 3))]
    skip = {"part": [1, 2], "mode": some(chance, OVERLAYS)}
    baseline = chance.choice(list(parts[0]["mode"]))
    write(parts, skip, baseline)
    cases = plan()["cases"]
    found = [(case["axes"], case["command"], case["params"]["env"]) for case in cases]
    assert found == list(expected(parts, skip))
    for one, other in itertools.combinations(cases, 2):
        assert (one["group"] == other["group"]) == (others(one) == others(other))
    assert all(case["baseline"] == (case["axes"]["mode"] == baseline) for case in cases)

    count = chance.randint(2, 4)
    shards = [plan(f"--shard {part + 1}/{count}")["cases"] for part in range(count)]
    assert sum(map(len, shards)) == len(cases)
    groups = [group for shard in shards for group in set(map(others, shard))]
    assert sorted(groups) == sorted(set(map(others, cases)))

    Path("bfw.sqlite").unlink(missing_ok=True)
    bfw("-c m.cfg")
    parts = [{name: shuffled(chance, own) for name, own in part.items()} for part in parts]
    write([shuffled(chance, part) for part in shuffled(chance, parts)], skip, baseline)
    assert plan()["estimate"]["runs"] == 0


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    for _ in range(arguments.count):
        check(chance)  # a failure leaves its matrix in m.cfg
    print(f"{arguments.count} matrices were as described")


if __name__ == "__main__":
    main()
