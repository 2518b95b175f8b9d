"""What the client of servers costs beside llama-benchy, and how true it is under 64 users."""

import contextlib
import hashlib
import json
import os
import subprocess
import sys
import threading
from pathlib import Path
from statistics import fmean, median

from harness import (
    BFW,
    ROOT,
    TOOLS,
    arguments,
    forget_results,
    goal,
    load,
    row,
    run,
    scratch,
    table,
)

BENCHY = TOOLS / "bench-venv/bin/llama-benchy"
TEXT = (ROOT / "plugins/lib/text/shipped.txt").read_text()
PROMPT, REQUESTS = 200, 3
LOG = Path("truth.jsonl")


@contextlib.contextmanager
def oracle(users, rate):
    """Gives its process, whose `url` is set."""
    LOG.unlink(missing_ok=True)
    words = [sys.executable, ROOT / "tests/oracle_server.py", "--log", LOG, "--slots", users]
    words += ["--decode-rate", rate, "--latency", 0.1, "--prefill-rate", 2000]
    with subprocess.Popen(map(str, words), stdout=subprocess.PIPE, text=True) as server:
        server.url = f"http://127.0.0.1:{int(server.stdout.readline())}"
        try:
            yield server
        finally:
            server.terminate()


def truth():
    return [json.loads(line) for line in LOG.read_text().splitlines()]


def prepare_benchy():
    """It would download a book and a tokenizer. It gets bfw's text, and the oracle's tokens."""
    os.environ |= {"HOME": os.getcwd(), "HF_HUB_OFFLINE": "1", "no_proxy": "127.0.0.1"}
    book = Path(".cache/llama-benchy", hashlib.md5(b"local").hexdigest() + ".txt")
    book.parent.mkdir(parents=True)
    book.write_text(TEXT)
    vocabulary = {word: number for number, word in enumerate(sorted({"?", *TEXT.split()}))}
    model = {"type": "WordLevel", "vocab": vocabulary, "unk_token": "?"}
    tokenizer = {"pre_tokenizer": {"type": "WhitespaceSplit"}, "model": model}
    Path("tokenizer.json").write_text(json.dumps(tokenizer))


def by_bfw(url, users, output):
    """Gives the cost, and each user's rate."""
    forget_results()
    Path("load.cfg").write_text(f"""
        runner = "openai-server"; measure = {{ rounds = 1; warmup = 0; }};
        params = {{ url = "{url}"; api = "chat"; users = {users}; prompt = {PROMPT};
                   output = {output}; requests = {REQUESTS}; }};""")
    cost = run(BFW, "-c", "load.cfg", "-q", "-r", "json")
    return cost, json.loads(cost.output)["cases"][0]["series"][0]["metrics"]["tok_s"]["median"]


def by_benchy(url, users, output):
    words = f"""--base-url {url}/v1 --model oracle --tokenizer tokenizer.json --book-url local
        --skip-coherence --no-adapt-prompt --no-warmup --exact-tg --pp {PROMPT} --tg {output}
        --runs {REQUESTS} --concurrency {users} --format json --save-result result.json"""
    cost = run(BENCHY, *words.split())
    (result,) = json.loads(Path("result.json").read_text())["benchmarks"]
    return cost, result["tg_req_throughput"]["mean"]


def memory_below(pid, spared):
    """The proportional set size of all descendants but `spared`, in bytes."""
    total = 0
    with contextlib.suppress(OSError, IndexError):
        for child in map(int, Path(f"/proc/{pid}/task/{pid}/children").read_text().split()):
            if child != spared:
                sizes = Path(f"/proc/{child}/smaps_rollup").read_text()
                total += 1024 * int(sizes.split("Pss:")[1].split()[0]) + memory_below(child, spared)
    return total


@contextlib.contextmanager
def memory_readings(spared):
    readings, done = [0], threading.Event()

    def watch():
        while not done.wait(0.25):
            readings.append(memory_below(os.getpid(), spared))

    threading.Thread(target=watch, daemon=True).start()
    yield readings
    done.set()


def measure(tool, users, rate, output):
    """CPU time, the tokens sent, peak memory, and the error of each user's rate."""
    with oracle(users, rate) as server, memory_readings(server.pid) as readings:
        cost, reported = tool(server.url, users, output)
    sent = fmean(one["decode_tok_s"] for one in truth() if one["output_tokens"] == output)
    tokens = sum(one["output_tokens"] for one in truth())
    return cost.cpu, tokens, max(readings), reported / sent - 1


def compare(users, rate, output, turns):
    """A second run with replies of 5 tokens shows what a tool costs whatever the load."""
    tools = {"llama-benchy": by_benchy, "bfw": by_bfw}
    taken = {name: [] for name in tools}
    for turn in range(turns):
        for name in reversed(tools) if turn % 2 else tools:
            cpu, tokens, memory, error = measure(tools[name], users, rate, output)
            idle_cpu, idle_tokens, _, _ = measure(tools[name], users, rate, 5)
            each = 1e4 * (cpu - idle_cpu) / (tokens - idle_tokens)
            taken[name].append((1e4 * cpu / tokens, each, memory / 1e6, error))

    title = (
        f"{users} users at {rate} tok/s, {users * REQUESTS * output:,} tokens: median of {turns}"
    )
    columns = "CPU time for 10,000 tokens", "Without the start", "Peak memory", "Error of tok/s"
    table(title, "Tool", *columns)
    middle = {name: [median(column) for column in zip(*taken[name], strict=True)] for name in tools}
    for name, (whole, each, memory, error) in middle.items():
        row(name, f"{whole:.3f} s", f"{each:.3f} s", f"{memory:.0f} MB", f"{error:+.2%}")
    ours, theirs = middle["bfw"], middle["llama-benchy"]
    shares = [goal(f"{ours[i] / theirs[i]:.2f} ≤ 0.2", ours[i] <= theirs[i] / 5) for i in (0, 1)]
    row("Goal", *shares, goal("< 30 MB", ours[2] < 30), goal("within 2%", abs(ours[3]) <= 0.02))


def main():
    quick = arguments(__doc__)[0]
    with scratch():
        prepare_benchy()
        compare(4, 250, 250 if quick else 2500, 1 if quick else 3)
        compare(64, 50, 50 if quick else 200, 1 if quick else 3)
    load()


if __name__ == "__main__":
    main()
