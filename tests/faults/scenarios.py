"""What kill.py interrupts, and what must hold afterwards. All work in the current directory."""

import contextlib
import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
USER_CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache"))
LLAMA_BIN = Path(os.environ.get("BFW_TEST_TOOLS", USER_CACHE / "bfw-tests")) / "llama-9222/bin"
ROUNDS = 5

# Its process id tells one run from another, and it leaves a daemon for bfw to end.
ENGINE = """#!/bin/sh
echo $$ >>calls
setsid sleep 300 &
echo "call $$ speed $1.000"
"""
METRICS = r'metrics = ( { name = "speed"; pattern = "speed (\S+)"; better = "higher"; } );'
VERSUS = f"""matrix = {{ v = [100, 120]; }}; compare = {{ axis = "v"; }};
measure = {{ rounds = {ROUNDS}; warmup = 0; }};"""


def output(*command):
    ended = subprocess.run(command, capture_output=True, text=True, check=False)
    assert ended.returncode == 0, f"{command} gave {ended.returncode}: {ended.stderr}"
    return ended.stdout


def script(path, text):
    Path(path).write_text(text)
    Path(path).chmod(0o755)


def configure(runner, params, settings=""):
    Path("t.cfg").write_text(f'runner = "{runner}"; params = {{ {params} }};\n{settings}\n')


def read(path):
    return Path(path).read_text() if Path(path).exists() else ""


def rows(table, columns="*", path="bfw.sqlite"):
    """From a copy of the database, so that recovering the real one is left to bfw."""
    shutil.rmtree("copy", ignore_errors=True)
    os.mkdir("copy")
    for file in Path().glob(f"{path}*"):
        shutil.copy(file, "copy")
    with contextlib.closing(sqlite3.connect(f"copy/{path}")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        if not db.execute("SELECT 1 FROM sqlite_master").fetchall():
            return []
        return db.execute(f"SELECT {columns} FROM {table}").fetchall()


class Scenario:
    servers = set()  # the process ids of those that any scenario has started
    phase_s = 0.3  # a first guess

    def phase_has_begun(self):
        return True

    def phase_has_ended(self):
        return False

    def finish(self):
        return output("bfw", *self.command.split())

    def close(self):
        pass


class Measuring(Scenario):
    command = "-c t.cfg -r json"

    def check_killed(self):
        self.kept = rows("runs")
        assert len(self.kept) >= read("killed.log").count(": ok in"), "an announced run is lost"

    def check_finished(self, printed):
        assert set(self.kept) <= set(rows("runs")), "a stored run has changed"
        self.report = json.loads(printed)
        assert all(case["status"] == "ok" for case in self.report["cases"]), printed


class Run(Measuring):
    name, weight = "run", 35
    rounds = ROUNDS

    def prepare(self, home):
        script("engine", ENGINE)
        configure("command", f'command = "./engine ${{v}}"; {METRICS}', VERSUS)

    def stored_calls(self):
        return [re.search(r"call (\d+)", out)[1] for (out,) in rows("runs", "stdout")]

    def check_killed(self):
        super().check_killed()
        calls, stored = read("calls").split(), self.stored_calls()
        assert sorted(stored) in (sorted(calls), sorted(calls[:-1])), f"{stored} of {calls}"
        self.lost = len(calls) - len(stored)

    def check_finished(self, printed):
        super().check_finished(printed)
        stored = self.stored_calls()
        assert len(set(stored)) == len(stored) == len(read("calls").split()) - self.lost
        assert len(stored) <= 2 * self.rounds + 1, "more than the broken round was repeated"
        assert self.report["comparisons"][0]["rounds"] == self.rounds, printed


class Build(Run):
    name, weight = "build", 10

    def prepare(self, home):
        output("git", "init", "-q", "--template=", "src")
        script("src/engine", ENGINE)
        # For a while the program exists, and is broken.
        script("src/make", '#!/bin/sh\nsetsid sleep 300 &\nhead -c 20 engine >"$1/engine"\n'
               'chmod +x "$1/engine"\nsleep 0.02\ncat engine >"$1/engine"\n')  # fmt: skip
        git = ["git", "-C", "src", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        output(*git, "add", "engine")
        output(*git, "commit", "-qm", "engine")
        build = 'build = { source = "src"; steps = ( "./make ${build.dir}" ); };'
        configure("command", f'{build} command = "${{build.dir}}/engine ${{v}}"; {METRICS}', VERSUS)

    def phase_has_ended(self):
        return Path("calls").exists()


class Plan(Scenario):
    name, weight, command = "plan", 8, "plan -c t.cfg -r json,path=plan.json"

    def prepare(self, home):
        script("engine", ENGINE)
        configure("command", 'command = "./engine ${v}";', f"matrix = {{ v = {[*range(40)]}; }};")

    def check_killed(self):
        assert not Path("bfw.sqlite").exists() and not Path("calls").exists()
        if Path("plan.json").exists():
            self.check_finished("")

    def check_finished(self, printed):
        assert len(json.loads(read("plan.json"))["cases"]) == 40


class Import(Scenario):
    name, weight, command = "import", 12, "import rows.jsonl"
    count = 60

    def prepare(self, home):
        row = json.loads(read(ROOT / "tests/data/llama-import/builds/2026-08.jsonl").split("\n")[0])
        lines = (json.dumps(row | {"n_threads": n + 1}) + "\n" for n in range(self.count))
        Path("rows.jsonl").write_text("".join(lines))

    def check_killed(self):
        assert len(rows("runs")) in (0, self.count), "a part of the file is stored"

    def check_finished(self, printed):
        assert len(rows("runs")) == self.count


class Writing(Scenario):
    """Each of `files` is at all times either as it was, or whole."""

    def prepare(self, home):
        Run().prepare(home)
        output("bfw", "-c", "t.cfg", "--set", "measure.rounds=2")
        self.finish()
        self.old = self.contents()
        output("bfw", "-c", "t.cfg")
        self.finish()
        self.new = self.contents()
        for name in self.files:
            assert self.old[name] != self.new[name]
            Path(name).write_bytes(self.old[name])

    def contents(self):
        return {name: Path(name).read_bytes() for name in self.files}

    def is_whole(self, name):
        return Path(name).read_bytes() == self.new[name]

    def check_killed(self):
        for name, content in self.contents().items():
            assert content == self.old[name] or self.is_whole(name), f"{name} is damaged"

    def check_finished(self, printed):
        assert all(map(self.is_whole, self.files))


class Report(Writing):
    name, weight, files = "report", 15, ("r.json", "r.html", "r.sqlite")
    command = "report -r json,path=r.json -r html,path=r.html -r sql,path=r.sqlite"

    def is_whole(self, name):
        if name == "r.sqlite":
            return len({run for (run,) in rows("bfw_runs", "id", name)}) == 2 * ROUNDS
        return super().is_whole(name)


class Bundle(Writing):
    name, weight, files, command = "bundle", 14, ("b.tar.gz",), "bundle b.tar.gz"


class Llama(Measuring):
    """Real llama-bench, on a model from the loopback hub."""

    name, weight = "llama", 1.5
    phase_s = 1
    hub = None
    params = 'args = "-t 1 -p 0 -n 1 -r 1"; offload = "none";'

    def prepare(self, home):
        self.model = home / "hub/repos/acme/Tiny-GGUF/Tiny-F16.gguf"
        if not Llama.hub:
            self.start_hub(home)
        model = 'model = "hf:acme/Tiny-GGUF:F16";'
        configure("native-llama-bench", f'bin_dir = "{LLAMA_BIN}"; {model} {self.params}')
        output("bfw", "plan", "-c", "t.cfg")  # leaves the programs' digests in the cache

    def start_hub(self, home):
        self.model.parent.mkdir(parents=True)
        output(sys.executable, ROOT / "tests/make_tiny_gguf.py", self.model)
        Llama.hub = subprocess.Popen([sys.executable, ROOT / "tests/hub.py", home / "hub"])
        self.servers.add(Llama.hub.pid)
        while not read(home / "hub/ports"):
            assert Llama.hub.poll() is None
            time.sleep(0.01)
        for name in list(os.environ):
            if re.match(r"(?i)HF_|HUGGINGFACE_|LLAMA_CACHE|MODEL_ENDPOINT|.*_proxy", name):
                del os.environ[name]
        os.environ.update(
            HF_ENDPOINT=f"http://127.0.0.1:{read(home / 'hub/ports').split()[0]}",
            HF_HUB_CACHE=f"{home}/work/models",
            XDG_CACHE_HOME=f"{home}/work/user-cache",
        )

    def downloaded(self):
        return list(Path().glob("models/*/snapshots/*/*.gguf"))

    def check_killed(self):
        super().check_killed()
        for file in self.downloaded() + list(Path().glob("models/*/blobs/" + "[0-9a-f]" * 64)):
            assert file.read_bytes() == self.model.read_bytes(), f"{file} is damaged"

    def check_finished(self, printed):
        super().check_finished(printed)
        assert len(rows("runs")) == 1
        assert [file.read_bytes() for file in self.downloaded()] == [self.model.read_bytes()]

    def close(self):
        if Llama.hub:
            Llama.hub.terminate()
            Llama.hub.wait()


class Download(Llama):
    name, weight = "download", 4
    phase_s = 0.02

    def phase_has_begun(self):
        return any(Path().glob("models/*/blobs/*"))

    def phase_has_ended(self):
        return bool(self.downloaded())


class Docker(Measuring):
    name, weight = "docker", 0.7
    phase_s = 2
    label = f"bfw-kill={os.getpid()}"

    def prepare(self, home):
        output(sys.executable, ROOT / "tests/make_tiny_gguf.py", "tiny.gguf")
        image = output(ROOT / "tests/llama_image.sh", LLAMA_BIN).strip()
        docker = f'image = "{image}"; docker_args = "--label {self.label}";'
        configure("docker-llama-bench", f'{docker} model = "./tiny.gguf"; {Llama.params}')

    def containers(self):
        return output("docker", "ps", "-aq", "--filter", f"label={self.label}").split()

    def check_killed(self):
        super().check_killed()
        assert not self.containers(), "a container is left"

    def check_finished(self, printed):
        super().check_finished(printed)
        assert len(rows("runs")) == 1 and not self.containers()

    def close(self):
        for container in self.containers():
            output("docker", "rm", "-f", container)


SCENARIOS = [Run, Build, Plan, Import, Report, Bundle, Download, Llama, Docker]
