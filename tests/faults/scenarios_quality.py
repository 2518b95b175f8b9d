"""For kill.py: the files of quality, which must come out as they do without a kill."""

import json
import shutil
from pathlib import Path

from scenarios import ROOT, Measuring, configure, read, rows
from scenarios_beside import tiny_llama


def figures(printed):
    series = (case["series"][0]["metrics"] for case in json.loads(printed)["cases"])
    return [[each[name]["median"] for name in ("kld", "same_top_pct", "ppl")] for each in series]


def kept_files():
    """The contents of those that bfw would trust."""
    patterns = ("logits", "text", "[0-9a-f]*.json")
    return {
        file.read_bytes() for name in patterns for file in Path().glob(f"cache/quality/*/{name}")
    }


class Reference(Measuring):
    name, weight = "reference", 4

    def prepare(self, home):
        Path("text").write_text(read(ROOT / "plugins/lib/text/shipped.txt")[:3000])
        quality = 'quality = { chunks = 8; context = 128; text = "text"; };'
        params = f'{tiny_llama()} {quality} args = "-t 1 -p 0 -n 1 -r 1"; models_dir = "cache";'
        settings = """matrix = { quantize = ["Q8_0", "Q4_0"]; }; compare = { axis = "quantize"; };
                      measure = { rounds = 1; warmup = 0; };"""
        configure("native-llama-bench", params, settings)
        self.figures, self.files = figures(self.finish()), kept_files()
        assert len(self.files) == 4 and self.figures[0] != self.figures[1]
        shutil.rmtree("cache")
        for file in [*Path().glob("bfw.sqlite*"), Path("calls")]:
            file.unlink()

    def reference_is_made(self):
        return any(Path().glob("cache/quality/*/reference.json"))

    def phase_has_begun(self):
        return Path("cache/quality").exists()

    def phase_has_ended(self):
        return self.reference_is_made()

    def check_killed(self):
        super().check_killed()
        assert kept_files() <= self.files, "a kept file is damaged"
        self.was_made = self.reference_is_made()
        Path("calls").write_text("")

    def check_finished(self, printed):
        super().check_finished(printed)
        assert figures(printed) == self.figures, printed
        assert kept_files() == self.files and len(rows("runs")) <= 3
        assert self.was_made != ("--chunks 8" in read("calls")), "the reference is made once"
        assert not any(Path().glob("cache/quality/*/*.part")), "unfinished logits are left"


class Scoring(Reference):
    name, weight = "scoring", 4
    phase_s = 1

    def phase_has_begun(self):
        return self.reference_is_made()

    def phase_has_ended(self):
        return "llama-bench" in read("calls")


SCENARIOS = [Reference, Scoring]
