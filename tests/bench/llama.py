"""What the llama.cpp runners cost: planning over large models, and a sweep beside a shell loop."""

import argparse
import json
import os
import shlex
import statistics
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BFW = Path(os.environ.get("BFW_BUILD", ROOT / "build")).resolve() / "bfw"
TOOLS = Path(os.environ.get("BFW_TEST_TOOLS", Path.home() / ".cache/bfw-tests"))
BIN = TOOLS / "llama-9222/bin"


def text(value):
    return struct.pack("<Q", len(value)) + value.encode()


def write_sparse_model(path):
    """Llama 70B at Q8_0, with a 150,000-token vocabulary and merges: a header, then a hole."""
    width, ff, layers, vocabulary = 8192, 28672, 80, 150_000
    numbers = {
        "block_count": layers,
        "context_length": 131072,
        "embedding_length": width,
        "attention.head_count": 64,
        "attention.head_count_kv": 8,
    }
    words = struct.pack("<IIQ", 9, 8, vocabulary)
    words += b"".join(text(f"token{i}") for i in range(vocabulary))
    keys = [text("general.architecture") + struct.pack("<I", 8) + text("llama")]
    keys += [text(f"llama.{name}") + struct.pack("<II", 4, n) for name, n in numbers.items()]
    keys += [text(f"tokenizer.ggml.{name}") + words for name in ("tokens", "merges")]
    block = {"attn_q": width, "attn_k": 1024, "attn_v": 1024, "attn_output": width}
    block |= {"ffn_gate": ff, "ffn_up": ff, "ffn_down": ff}
    tensors = {"token_embd": vocabulary, "output": vocabulary}
    tensors |= {f"blk.{i}.{name}": rows for i in range(layers) for name, rows in block.items()}
    table, offset = [], 0
    for name, rows in tensors.items():
        table.append(text(f"{name}.weight") + struct.pack("<IQQIQ", 2, width, rows, 8, offset))
        offset += width * rows // 32 * 34
    with path.open("wb") as file:
        file.write(b"GGUF" + struct.pack("<IQQ", 3, len(table), len(keys)) + b"".join(keys + table))
        file.truncate(file.tell() + 32 + offset)


def timed(command, directory):
    """Seconds, and the output."""
    environment = {**os.environ, "BFW_CACHE": str(directory / "cache")}
    start = time.perf_counter()
    done = subprocess.run(command, cwd=directory, env=environment, capture_output=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{shlex.join(map(str, command))} failed:\n{done.stderr.decode()[-2000:]}")
    return seconds, done.stdout


def peak_bytes(command, directory):
    """Of the command's largest process. A child of this script would inherit the script's peak."""
    (directory / "peak.cfg").write_text(
        f'runner = "command"; params = {{ command = {json.dumps(list(map(str, command)))}; }};'
    )
    report = json.loads(timed([BFW, "-c", "peak.cfg", "--fresh", "-r", "json"], directory)[1])
    return report["cases"][0]["series"][0]["metrics"]["max_rss_bytes"]["median"]


def plan_rows(directory, repeats):
    models = [f"model{i}.gguf" for i in range(10)]
    for model in models:
        write_sparse_model(directory / model)
    (directory / "plan.cfg").write_text(f"""
        runner = "native-llama-bench";
        params = {{ bin_dir = "{BIN}"; vram = "80G"; ram = "128G"; args = "-p ${{prompt}}"; }};
        matrix = {{ offload = ["all", "experts", "layers", "none"]; model = {json.dumps(models)};
                    prompt = {[512 << i for i in range(10)]}; }};""")
    command = [BFW, "plan", "-c", "plan.cfg", "--store", "none.sqlite"]
    cases = json.loads(timed([*command, "-r", "json"], directory)[1])["cases"]
    assert len(cases) == 400
    assert cases[-1]["details"]["weights_bytes"] > 70e9
    seconds = statistics.median(timed(command, directory)[0] for _ in range(repeats))
    megabytes = peak_bytes(command, directory) / 1e6
    what = "plan, 400 cases over 10 models of 75 GB"
    return [
        (f"{what}: time", f"{seconds:.2f} s", "", "", "under 1 s"),
        (f"{what}: memory", f"{megabytes:.0f} MB", "", "", "under 100 MB"),
    ]


def repetitions_for(seconds, directory):
    """The -r that makes tg128 last about so long."""
    command = [BIN / "llama-bench", "-m", "tiny.gguf", "-t", "1", "-p", "0", "-n", "128"]
    rate = json.loads(timed([*command, "-o", "json"], directory)[1])[0]["avg_ts"]
    return max(1, round(rate * seconds / 128))


def sweep_row(title, runner, params, goal, directory, quick):
    """The loop runs the very commands that bfw shows; the two take turns to go first."""
    count = 3 if quick else 20
    repetitions = repetitions_for(0.1 if quick else 1, directory)
    (directory / "sweep.cfg").write_text(f"""
        runner = "{runner}";
        params = {{ {params} model = "tiny.gguf"; offload = "none";
                    args = "-t 1 -p 0 -n 128 -r {repetitions} -b ${{batch}}"; }};
        matrix = {{ batch = {[512 + i for i in range(count)]}; }};""")
    plan = json.loads(timed([BFW, "plan", "-c", "sweep.cfg", "-r", "json"], directory)[1])
    loop = "\n".join(shlex.join(case["command"]) for case in plan["cases"])
    commands = {"bfw": [BFW, "-c", "sweep.cfg", "--fresh"], "loop": ["sh", "-ec", loop]}
    times = {name: [] for name in commands}
    for turn in range(1 if quick else 4):
        for name in sorted(commands, reverse=turn % 2):
            times[name].append(timed(commands[name], directory)[0])
    ours, theirs = (statistics.median(times[name]) for name in commands)
    what = f"sweep of {count} cases, {title}"
    return what, f"{ours:.2f} s", f"{theirs:.2f} s", f"{ours / theirs:.3f}", f"at most {goal}"


def docker_row(directory, quick):
    made = subprocess.run(
        [ROOT / "tests/llama_image.sh", BIN], capture_output=True, text=True, check=False
    )
    if made.returncode:
        return "sweep, Docker", "not measured: no Docker daemon", "", "", "at most 1.15"
    image = f'image = "{made.stdout.strip()}";'
    return sweep_row("Docker", "docker-llama-bench", image, 1.15, directory, quick)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="only check that it works")
    quick = parser.parse_args().quick
    with tempfile.TemporaryDirectory() as name:
        directory = Path(name)
        timed([sys.executable, ROOT / "tests/make_tiny_gguf.py", "tiny.gguf"], directory)
        rows = plan_rows(directory, 1 if quick else 5)
        native = f'bin_dir = "{BIN}";'
        rows.append(sweep_row("native", "native-llama-bench", native, 1.05, directory, quick))
        rows.append(docker_row(directory, quick))
    for row in [("llama.cpp runners", "bfw", "Shell loop", "Ratio", "Goal"), ["---"] * 5, *rows]:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
