#!/usr/bin/env python3
"""llama-bench, llama-server and llama-perplexity on a 16 GiB GPU whose true speeds are known.

`scripted_gpu.py DIRECTORY` writes the three programs there, and three sparse models: small.gguf
fits, large.gguf does not, and moe.gguf has experts. gpu.json holds the card's state, and each
process adds a line to `calls`.
"""

import json
import math
import os
import random
import sys

TESTS = os.path.dirname(os.path.realpath(__file__))
MIB = 1 << 20
CARD = 16384 * MIB
VOCABULARY, HEAD, KV_WIDTH = 512, 128, 1024
MODELS = {  # layers, width, feed-forward width, experts
    "small": (32, 3072, 8192, 0),
    "large": (48, 4096, 14336, 0),
    "moe": (48, 2048, 768, 64),
}
CACHES = {  # bytes for each value, the cost of attending to it, and the divergence
    "f16": (2, 1, 0),
    "q8_0": (34 / 32, 0.7, 0.002),
    "q4_0": (18 / 32, 1.3, 0.04),
}
CONTEXT, DEPTH = 8192, 2048
NOISE, DRIFT = 0.02, 0.03
SERVER_HASTE = 25  # its clock runs so much faster, which changes no ratio

# As a module it is compiled once, and not in each of thousands of processes.
LAUNCHER = f"""#!{os.path.realpath(sys.executable)} -S
import os, sys
sys.path.insert(0, {TESTS!r})
import scripted_gpu
scripted_gpu.main(*os.path.split(sys.argv[0]), sys.argv[1:])
"""


def flag(words, name, default):
    return type(default)(words[words.index(name) + 1]) if name in words else default


def settings_of(words):
    return {
        "model": os.path.basename(flag(words, "-m", "")).removesuffix(".gguf"),
        "layers": flag(words, "-ngl", 999),
        "cpu_experts": flag(words, "-ncmoe", 0),
        "cache": flag(words, "-ctk", "f16"),
        "flash": flag(words, "-fa", "on") not in ("off", "0"),
        "ubatch": flag(words, "-ub", 512),
        "threads": flag(words, "-t", len(os.sched_getaffinity(0))),
    }


def weights(s):
    """The bytes on the GPU; and those that one token reads there and on the CPU."""
    layers, width, ff, experts = MODELS[s["model"]]
    attention, ffn = 4 * width * (width + KV_WIDTH), 6 * width * ff
    on_gpu = min(s["layers"], layers)
    with_ffn = min(on_gpu, layers - min(s["cpu_experts"], layers)) if experts else on_gpu
    read = ffn * (8 if experts else 1)
    gpu_read = on_gpu * attention + with_ffn * read
    held = on_gpu * attention + with_ffn * ffn * max(1, experts)
    return held, gpu_read, layers * (attention + read) - gpu_read


def fits(gpu, s, context):
    layers, width, _, _ = MODELS[s["model"]]
    cache = min(s["layers"], layers) * context * 2 * KV_WIDTH * CACHES[s["cache"]][0]
    scores = context * (1 if s["flash"] else 1 + width / HEAD)
    compute = 4 * min(s["ubatch"], context) * (10 * width + scores)
    return gpu["held"] + weights(s)[0] + cache + compute <= CARD


def speed(s, depth=DEPTH):
    """Tokens a second in generation."""
    _, gpu_read, cpu_read = weights(s)
    bandwidth = 50e9 * s["threads"] / (s["threads"] + 0.6)
    attending = MODELS[s["model"]][0] * depth * 5e-8 * CACHES[s["cache"]][1]
    return 1 / (gpu_read / 450e9 + cpu_read / bandwidth + attending * (1 if s["flash"] else 1.8))


def best_speed(gpu, model):
    layers, _, _, experts = MODELS[model]
    every = (
        {"model": model, "cache": cache, "flash": flash, "ubatch": ubatch, "threads": threads}
        | ({"layers": 999, "cpu_experts": n} if experts else {"layers": n, "cpu_experts": 0})
        for n in range(layers + 1)
        for cache, flash in [("f16", False), *((cache, True) for cache in CACHES)]
        for ubatch in (128, 256, 512, 1024, 2048)
        for threads in range(1, len(os.sched_getaffinity(0)) + 1)
    )
    return max(speed(s) for s in every if fits(gpu, s, CONTEXT))


def load(gpu, s, context):
    if not fits(gpu, s, context):
        sys.exit("ggml_backend_cuda_buffer_type_alloc_buffer: cudaMalloc failed: out of memory")
    size = weights(s)[0] / MIB
    print(f"load_tensors: CUDA0 model buffer size = {size:.2f} MiB", file=sys.stderr, flush=True)


def bench(gpu, s, words, luck):
    prompt, generated, depth = (flag(words, name, 0) for name in ("-p", "-n", "-d"))
    load(gpu, s, depth + max(prompt, generated))
    with open(f"{TESTS}/data/llama/2026-08/ok-verbose.stdout") as file:
        row = json.loads(file.readline())
    row |= {"model_filename": flag(words, "-m", ""), "gpu_info": "Scripted GPU", "n_depth": depth}
    row |= {"n_gpu_layers": s["layers"], "n_cpu_moe": s["cpu_experts"], "n_ubatch": s["ubatch"]}
    row |= {"type_k": s["cache"], "type_v": s["cache"], "flash_attn": int(s["flash"])}
    row |= {"n_threads": s["threads"], "backends": "CUDA"}
    batching = 60 * s["ubatch"] / (s["ubatch"] + 256)
    for p, n, rate in (prompt, 0, batching * luck), (0, generated, luck):
        if p + n:
            rate *= speed(s, depth)
            ns = round(1e9 * (p + n) / rate)
            figures = {"avg_ns": ns, "samples_ns": [ns], "avg_ts": rate, "samples_ts": [rate]}
            print(json.dumps(row | figures | {"n_prompt": p, "n_gen": n}))


def serve(gpu, s, words, luck):
    load(gpu | {"held": gpu["held"] + gpu.get("server_needs", 0)}, s, flag(words, "-c", 0))
    luck *= 1 if s["cache"] == "f16" else gpu.get("server_speed_of_quantised_cache", 1)
    import asyncio

    import oracle_server

    sys.argv[1:] = ["--port", flag(words, "--port", ""), "--slots", flag(words, "-np", "")]
    sys.argv += ["--decode-rate", str(speed(s) * luck * SERVER_HASTE), "--prefill-rate", "1e6"]
    sys.argv += ["--models", flag(words, "--alias", ""), "--latency", "0", "--cache", "reported"]
    asyncio.run(oracle_server.main(oracle_server.parse_options()))


def score(s, words):
    path, context = flag(words, "--kl-divergence-base", ""), flag(words, "-c", 0)
    if "--kl-divergence" in words:
        with open(path, "rb") as file:
            chunks = int.from_bytes(file.read(20)[16:], "little")
        kld = 0 if s["ubatch"] == 1 else CACHES[s["cache"]][2]
        row = f"9.0 ± 0.1 0.01 ± 0.1 {kld:.5f} ± 0.001 1.0 ± 0.1 % 97.0 ± 0.1 %"
    else:
        chunks, row = flag(words, "--chunks", 0), "9.0 2.2 0.1"
        with open(path, "wb") as file:
            sizes = (n.to_bytes(4, "little") for n in (context, VOCABULARY, chunks))
            file.write(b"_logits_" + b"".join(sizes))
            file.truncate(20 + chunks * (4 * context + (context // 2 - 1) * (8 + 2 * VOCABULARY)))
    for chunk in range(chunks):
        print(chunk + 1, row)


def write_model(path, layers, width, ff, experts):
    import struct
    from types import SimpleNamespace

    import make_tiny_gguf as gguf

    shape = SimpleNamespace(layers=layers, width=width, ff=ff, experts=experts, experts_used=8)
    vars(shape).update(heads=width // HEAD, kv_heads=KV_WIDTH // HEAD, head_dim=HEAD)
    vars(shape).update(context=32768, vocab=VOCABULARY)
    keys, tensors, size = gguf.metadata(shape), gguf.tensors(shape), 0
    head = b"GGUF" + struct.pack("<IQQ", 3, len(tensors), len(keys))
    for key, (kind, value) in keys.items():
        head += gguf.encode(gguf.STRING, key) + struct.pack("<I", kind) + gguf.encode(kind, value)
    for name, dims in tensors.items():
        head += gguf.encode(gguf.STRING, name)
        head += struct.pack(f"<I{len(dims)}QIQ", len(dims), *dims, gguf.TENSOR_F16, size)
        size += 2 * math.prod(dims)
    with open(path, "wb") as file:
        file.write(head)
        file.truncate(len(head) + -len(head) % gguf.ALIGN + size)


def install(directory, seed=0):
    """Returns the card's state. A desktop holds some of its memory, and no two hold the same."""
    os.makedirs(directory, exist_ok=True)
    for program in "bench", "server", "perplexity":
        with open(f"{directory}/llama-{program}", "w") as file:
            file.write(LAUNCHER)
        os.chmod(file.name, 0o755)
    for name, shape in MODELS.items():
        write_model(f"{directory}/{name}.gguf", *shape)
    gpu = {"seed": seed, "held": random.Random(seed).randint(300, 800) * MIB}
    with open(f"{directory}/gpu.json", "w") as file:
        json.dump(gpu, file)
    return gpu


def main(directory, program, words):
    with open(f"{directory}/gpu.json") as file:
        gpu = json.load(file)
    if "--help" in words:
        with open(f"{TESTS}/data/llama/2026-08/help.stdout") as file:
            print(file.read(), "" if program == "llama-bench" else "\n-c N\n-np N")
        return
    if "--list-devices" in words:
        free = (CARD - gpu["held"]) // MIB
        print(f"Available devices:\n  CUDA0: Scripted GPU ({CARD // MIB} MiB, {free} MiB free)")
        return
    with open(f"{directory}/calls", "a+") as calls:
        print(program, *words, file=calls)
        calls.seek(0)
        count = len(calls.readlines())
    drift = DRIFT * math.sin(gpu["seed"] + count / 10)
    luck = math.exp(random.Random(f"{gpu['seed']} {count}").gauss(drift, NOISE))
    if program == "llama-perplexity":
        score(settings_of(words), words)
    else:
        (bench if program == "llama-bench" else serve)(gpu, settings_of(words), words, luck)


if __name__ == "__main__":
    install(sys.argv[1])
