"""For kill.py: processes that live beside bfw's hooks, as servers, shared engines and probes do."""

import json
import os
import sys
from pathlib import Path

from scenarios import (
    ENGINE,
    LLAMA_BIN,
    METRICS,
    ROOT,
    ROUNDS,
    VERSUS,
    Measuring,
    Run,
    configure,
    output,
    read,
    rows,
    script,
)

# The daemon shows what bfw fails to end, where the program itself would soon exit anyway.
NOTING = """#!/bin/sh
[ "$1" = --help ] || [ "$1" = --version ] || [ "$1" = --list-devices ] || {{
    echo "${{0##*/}} $*" >>calls
    setsid sleep 300 &
}}
export OMP_THREAD_LIMIT=1 OPENBLAS_NUM_THREADS=1 MKL_NUM_THREADS=1 GGML_DISABLE_VULKAN=1
exec {} "$@"
"""
LOAD = "prompt = 24; output = 8; requests = 2; users = [1, 2]; depths = [0, 32];"


def tiny_llama():
    """Writes model.gguf, and real programs to bin/ that note their arguments in `calls`."""
    size = "--layers 1 --width 64 --ff 128 --heads 2 --text-only"
    output(sys.executable, ROOT / "tests/make_tiny_gguf.py", "model.gguf", *size.split())
    os.mkdir("bin")
    for program in ("llama-bench", "llama-server", "llama-perplexity", "llama-quantize"):
        script(f"bin/{program}", NOTING.format(LLAMA_BIN / program))
    return 'bin_dir = "bin"; model = "model.gguf"; offload = "none";'


def measured():
    return [
        run
        for *run, role in rows("runs", "take, round_id, records || wall_s, role")
        if role == "measured"
    ]


class Paired(Measuring):
    """Two variants of an engine whose timings tell one run from another."""

    rounds = 2

    def phase_has_begun(self):
        return Path("calls").exists()

    def compare(self, values):
        return f"""matrix = {{ v = {values}; }}; compare = {{ axis = "v"; metric = "total_tok_s"; }};
                   measure = {{ rounds = {self.rounds}; warmup = 0; }};"""

    def check_finished(self, printed):
        super().check_finished(printed)
        assert set(rows("runs", "status")) == {("ok",)}, "the kill is stored as the engine's fault"
        runs = measured()
        places, figures = {(take, at) for take, at, _ in runs}, {records for *_, records in runs}
        assert len(places) == len(figures) == len(runs), "a run is doubled"
        self.check_count(len(runs), {each["rounds"] for each in self.report["comparisons"]})

    def check_count(self, runs, rounds):
        assert rounds == {self.rounds}, rounds
        assert runs <= 2 * self.rounds + 1, "more than the broken round was repeated"


class Server(Paired):
    name, weight = "openai-server", 5
    phase_s = 1.5

    def prepare(self, home):
        script("server", NOTING.format(f"{sys.executable} {ROOT}/tests/oracle_server.py"))
        speeds = "--latency 0 --prefill-rate 100000 --decode-rate ${v} --cache reported"
        command = f'command = "./server --port {{port}} {speeds}";'
        configure("openai-server", f"{command} {LOAD}", self.compare([500, 1000]))

    def check_finished(self, printed):
        super().check_finished(printed)
        lengths = rows("runs", "json_array_length(records)")
        assert set(lengths) == {(4,)}, "a run lacks some of its series"


class LlamaServer(Server):
    name, weight = "llama-server", 4

    def prepare(self, home):
        params = f'{tiny_llama()} {LOAD} args = "-t 1 -ub ${{v}}";'
        configure("native-llama-server", params, self.compare([32, 64]))


class Turns(Paired):
    """The variants share one llama-bench."""

    name, weight = "turns", 5
    rounds = 6

    def prepare(self, home):
        params = f'{tiny_llama()} args = "-t 1 -p 0 -n 64 -r 1 -ub ${{v}}";'
        settings = f"""matrix = {{ v = [32, 64]; }}; compare = {{ axis = "v"; }};
                       measure = {{ max_rounds = {self.rounds}; }};"""
        configure("native-llama-bench", params, settings)

    def phase_has_begun(self):
        return any(both in read("calls") for both in ("32,64", "64,32"))

    def check_count(self, runs, rounds):
        """A verdict may end the rounds early, and a slow first round may be left out."""
        assert 3 <= min(rounds) <= self.rounds, rounds
        assert runs <= 2 * (min(rounds) + 1) + 1, "more than the broken round was repeated"

    def check_finished(self, printed):
        super().check_finished(printed)
        each = json.loads(output("bfw", "report", "-r", "json,layout=rows"))
        sizes = [row["n_ubatch"] for row in each]  # case by case
        assert sizes == sorted(sizes) and {*sizes} == {32, 64}, "a turn has the wrong variant"


class Probes(Run):
    """The runs are long enough to be sampled, and the meter's command has a daemon too."""

    name, weight = "probes", 3
    phase_s = 1.2
    rounds = 2

    def prepare(self, home):
        script("engine", f"{ENGINE}sleep 0.26\n")
        script("meter", "#!/bin/sh\nsetsid sleep 300 &\nwhile sleep 0.05; do echo 100; done\n")
        probes = 'probes = ( "memory", "noise", { probe = "meter"; command = "./meter"; } );'
        settings = VERSUS.replace(f"rounds = {ROUNDS};", f"rounds = {self.rounds}; {probes}")
        configure("command", f'command = "./engine ${{v}}"; {METRICS}', settings)

    def check_finished(self, printed):
        super().check_finished(printed)
        peaks = rows("runs", "json_extract(records, '$[0].metrics.ram_bytes.value')")
        assert all(peak for (peak,) in peaks), "a run is stored without its probe's figure"


SCENARIOS = [Server, LlamaServer, Turns, Probes]
