#!/usr/bin/env python3
"""Changes one thing between two runs of bfw, which must measure again or say what it cannot see.

Each trial reaches an engine through a random chain of launchers. The engine's speed is the sum of
everything that can be changed, so a reused result shows as a wrong figure.
"""

import argparse
import json
import os
import random
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

ENGINE = """#!/bin/sh
echo "speed $(({own} + $1 + $(cat {home}/model) + $(cat {home}/unlisted) + $(cat "$2") + \
${{SET:-0}} + ${{MAX_TOKEN:-0}} + ${{PASSED:-0}} + ${{WRAPPED:-0}}))"
"""


@dataclass
class World:
    home: Path
    setting: int = 1
    step: int = 1
    variables: dict[str, int] = field(default_factory=lambda: {"SET": 1, "MAX_TOKEN": 1})
    inherited: dict[str, int] = field(default_factory=lambda: {"PASSED": 1, "CFLAGS": 1})

    def write(self, name: str, text: str) -> None:
        (self.home / name).write_text(text)
        (self.home / name).chmod(0o755)

    def write_engine(self, name: str, own: int) -> None:
        self.write(name, ENGINE.format(own=own, home=self.home))

    def write_wrapper(self, value: int) -> None:
        self.write("bin/wrapper", f'#!/bin/sh\nWRAPPED={value} exec "$@"\n')

    def point_link(self, target: str) -> None:
        (self.home / "bin/engine").unlink(missing_ok=True)
        (self.home / "bin/engine").symlink_to(self.home / target)


# Each adds 10 to the speed.
CHANGES: dict[str, Callable[[World], object]] = {
    "engine": lambda world: world.write_engine("first", 11),
    "link": lambda world: world.point_link("second"),
    "wrapper": lambda world: world.write_wrapper(11),
    "input": lambda world: world.write("model", "11"),
    "unlisted file": lambda world: world.write("unlisted", "11"),
    "source": lambda world: world.write("src/number", "11"),
    "build tool": lambda world: world.write("bin/tool", "#!/bin/sh\necho 11\n"),
    "variable": lambda world: world.variables.update(SET=11),
    "hidden variable": lambda world: world.variables.update(MAX_TOKEN=11),
    "passed variable": lambda world: world.inherited.update(PASSED=11),
    "compiler variable": lambda world: world.inherited.update(CFLAGS=11),
    "setting": lambda world: setattr(world, "setting", 11),
    "step": lambda world: setattr(world, "step", 11),
}

LAUNCHERS: list[Callable[[list[str]], list[str]]] = [
    lambda words: ["env", "X=1", *words],
    lambda words: ["nice", "-n", "1", *words],
    lambda words: ["timeout", "60", *words],
    lambda words: ["sh", "-c", shlex.join(words)],
    lambda words: ["bash", "-ec", f"true && {shlex.join(words)} | tail -1"],
    lambda words: ["sh", "-c", 'exec "$@"', "sh", *words],
]


def make_world(home: Path) -> World:
    world = World(home)
    for directory in ("bin", "src"):
        (home / directory).mkdir()
    world.write_engine("first", 1)
    world.write_engine("second", 11)
    world.point_link("first")
    world.write_wrapper(1)
    world.write("bin/tool", "#!/bin/sh\necho 1\n")
    for name in ("model", "unlisted", "src/number"):
        world.write(name, "1")
    return world


def measure(world: World, launchers: list[int], engine: str) -> tuple[float, str]:
    """The speed and the notes."""
    words = [engine, str(world.setting), "${build.dir}/sum"]
    for launcher in launchers:
        words = LAUNCHERS[launcher](words)
    step = f"expr $(tool) + $(cat number) + $CFLAGS + {world.step} >${{build.dir}}/sum"
    variables = " ".join(f"{name} = {value};" for name, value in world.variables.items())
    (world.home / "t.cfg").write_text(f"""runner = "command";
        params = {{
          command = {json.dumps(words)}; wrap = "env wrapper"; inputs = ["model"];
          env = {{ {variables} }}; pass_env = ["PASSED"];
          build = {{ source = "src"; steps = ( {json.dumps(["sh", "-c", step])} ); }};
          metrics = ( {{ name = "speed"; pattern = "speed (\\\\d+)"; better = "higher"; }} );
        }};""")
    environment = os.environ | {name: str(value) for name, value in world.inherited.items()}
    environment |= {"PATH": f"{world.home}/bin:{os.environ['PATH']}"}
    environment |= {"BFW_CACHE": str(world.home / "cache")}
    command = ["bfw", "-q", "-c", "t.cfg", "-r", "json"]
    report = json.loads(subprocess.check_output(command, cwd=world.home, env=environment))
    metrics = report["cases"][0]["series"][0]["metrics"]
    return metrics["speed"]["median"], " ".join(report["notes"])


def try_once(chance: random.Random, change: str) -> str | None:
    """What went wrong, if anything did."""
    launchers = [chance.randrange(len(LAUNCHERS)) for _ in range(chance.randrange(4))]
    engine = chance.choice(["engine", "bin/engine", "./bin/engine"])
    with tempfile.TemporaryDirectory() as home:
        world = make_world(Path(home))
        before, _ = measure(world, launchers, engine)
        CHANGES[change](world)
        after, notes = measure(world, launchers, engine)
    # Only a file that no word names may go unseen.
    if after == before + 10 or (change == "unlisted file" and "cannot see" in notes):
        return None
    return f"{change}, with {engine} behind launchers {launchers}: {before}, then {after}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    arguments = parser.parse_args()
    chance, changes = random.Random(arguments.seed), list(CHANGES)
    faults = [try_once(chance, changes[i % len(changes)]) for i in range(arguments.count)]
    for fault in filter(None, faults):
        print(fault)
    print(f"seed {arguments.seed}: {faults.count(None)} of {arguments.count} trials were right")
    return any(faults)


if __name__ == "__main__":
    sys.exit(main())
