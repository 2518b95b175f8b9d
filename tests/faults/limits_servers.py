"""Inputs for limits.py: a load, and a server's replies. The server runs outside the caps."""

import json
import subprocess
import sys
from pathlib import Path

import limits_inputs as make
from limits_inputs import MIB, RUN
from scenarios import ROOT, configure

# oracle_server.py, whose list of models can be made large or late.
SERVER = """
import asyncio, os, oracle_server as oracle
route = oracle.Oracle.route
async def route_listing(self, path, data, reply):
    if path == "/v1/models":
        await asyncio.sleep(float(os.environ.get("DELAY_S", 0)))
    if path != "/v1/models" or "LISTING" not in os.environ:
        return await route(self, path, data, reply)
    size = int(os.environ["LISTING"])
    await reply.head(200, f"Content-Length: {size}")
    start = b'{"data": [{"id": "m"}], "more": [0'
    await reply.write((start + b",0" * ((size - len(start)) // 2 - 1) + b"]}").ljust(size))
oracle.Oracle.route = route_listing
asyncio.run(oracle.main(oracle.parse_options()))
"""
FAST = "--latency 0 --prefill-rate 1e12 --decode-rate 1e12 --slots 1000"


def load(options="", environment=None, **params):
    command = [sys.executable, "-Bc", SERVER, *FAST.split(), *options.split()]
    environment = {"PYTHONPATH": ROOT / "tests"} | (environment or {})
    server = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    make.cleanup.enter_context(server)
    make.cleanup.callback(server.kill)
    url = f"http://127.0.0.1:{int(server.stdout.readline())}"
    params = {"url": url, "prompt": 16, "output": 2, "requests": 1} | params
    settings = (f"{name} = {json.dumps(value)};" for name, value in params.items())
    configure("openai-server", " ".join(settings))
    return RUN


def users(count):
    return load(users=[count])


def user_counts(count):
    return load(users=[*range(1, count + 1)])


def depths(count):
    return load(depths=[*range(16, 16 + count)])


def depth_tokens(count):
    return load(depths=[count])


def prompt_tokens(count):
    return load(prompt=count)


def output_tokens(count):
    return load(output=count)


def series_requests(count):
    return load(requests=count)


def event(text):
    choices = [{"text": text, "finish_reason": "length"}]
    return f"data: {json.dumps({'choices': choices})}\n"


def replaying(body):
    Path("reply").write_text(f"HTTP/1.1 200 OK\r\nConnection: close\r\n\r\n{body}")
    return "--replay reply"


def series_tokens(count):
    """A server that read so many words would need more memory than bfw."""
    return load(replaying(event("a")), requests=64, prompt=count // 64)


def event_bytes(size):
    return load(replaying(event("x" * (size + 1 - len(event(""))))))


def reply_bytes(size):
    events = (event("x" * MIB) + "\n") * (size // MIB - 1)
    return load(replaying(events.ljust(size, "\n")))


def document_bytes(size):
    return load(environment={"LISTING": str(size)})


def answer_seconds(count):
    return load(environment={"DELAY_S": str(count)})


def loading_seconds(count):
    return load(f"--load-delay {count}")


def text_bytes(size):
    Path("text").write_text(("some words " * size)[:size])
    return load(text="text")
