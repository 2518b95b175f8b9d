"""For kill.py: one-line forms, which resume unless they had finished."""

import json
import sys
from pathlib import Path

from scenarios import ENGINE, ROOT, ROUNDS, Measuring, output, rows, script
from scenarios_beside import Paired, measured, tiny_llama


def is_unfinished():
    return any(Path().glob("cache/unfinished/[!.]*"))


class Line(Paired):
    def check_killed(self):
        super().check_killed()
        self.earlier = 0 if is_unfinished() else len(measured())
        assert self.earlier in (0, 2 * self.rounds), "an unfinished line would start again"

    def check_count(self, runs, rounds):
        super().check_count(runs - self.earlier, rounds)
        assert not is_unfinished(), "a finished line would not be measured again"


class Ab(Line):
    name, weight = "ab", 8
    rounds = ROUNDS
    command = f"ab ./a ./b --set measure.rounds={rounds} --set measure.warmup=0 -r json"

    def prepare(self, home):
        script("a", ENGINE)
        script("b", ENGINE)

    def phase_has_begun(self):
        return True


class LlamaLine(Line):
    name, weight = "llama-line", 3
    phase_s = 1
    command = (
        f"-r json --set measure.rounds={Line.rounds} --set measure.warmup=0"
        " bin/llama-bench -m model.gguf -t 1 -p 0 -n 8 -r 1 -ub 32,64"
    )

    def prepare(self, home):
        tiny_llama()


class Advise(Measuring):
    """On the scripted GPU, whose sparse models stay outside the directory that is copied."""

    name, weight = "advise", 1
    phase_s = 3
    command = (
        "advise ../gpu/small.gguf --set bin_dir=../gpu --set measure.probes=none -r json"
        " --set measure.rounds=1 --set measure.warmup=0 --set measure.search_runs=3"
    )

    def prepare(self, home):
        output(sys.executable, ROOT / "tests/scripted_gpu.py", home / "gpu")

    def check_killed(self):
        super().check_killed()
        self.resumes = is_unfinished()

    def check_finished(self, printed):
        assert set(self.kept) <= set(rows("runs")), "a stored run has changed"
        report = json.loads(printed)
        assert report["cases"][report["best"][0]["case"]]["details"]["use"]["command"]
        runs = measured()
        assert len({(take, at) for take, at, _ in runs}) == len(runs), "a run is doubled"
        assert not is_unfinished(), "a finished line would not be measured again"
        takes = rows("takes", "kind, scope, key")
        assert not self.resumes or len({*takes}) == len(takes), "a step has started again"


SCENARIOS = [Ab, LlamaLine, Advise]
