#!/usr/bin/env python3
"""A server of OpenAI's API with known timing: the ground truth for bfw's client.

A token is a whitespace-separated word, or an integer in a token-id prompt. Once a request has a slot,

    first text = slot + latency + uncached prompt tokens / prefill rate
    token i    = first text + (i - tokens in the first chunk) / decode rate

These are absolute deadlines, so one late wake-up does not move the rest. Slots do not slow each
other down. The port is the first line of stdout. --log gets a JSON line for each request, before
its stream ends, with the times at which the tokens were really sent.
"""

import argparse
import asyncio
import contextlib
import json
import os
import signal
import time
from collections import deque
from dataclasses import asdict, dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

Json = dict[str, Any]
MODEL = "oracle"
WORDS = "the old man saw a red boat near his house and ran to tell her about it".split()


@dataclass
class Truth:
    """What really happened to one request. `arrived` is CLOCK_MONOTONIC; the other times are durations."""

    id: int
    path: str
    opening: str  # the prompt's first words
    fields: Json  # the rest of the request
    arrived: float
    sent_prompt_tokens: int
    prompt_tokens: int  # after truncation, cached ones included
    asked_tokens: int
    cached_tokens: int = 0
    output_tokens: int = 0
    chunks: int = 0
    queue_s: float = 0.0
    ttft_s: float | None = None  # from arrival, so the queue is included
    last_token_s: float | None = None
    decode_tok_s: float | None = None  # tokens after the first chunk, over the time since it
    outcome: str = "disconnected"  # or length, stop, error, dropped


def prompt_words(body: Json, chat: bool) -> list[str]:
    if not chat:
        prompt = body["prompt"]
        return (
            prompt.split()
            if isinstance(prompt, str)
            else [w for part in prompt for w in str(part).split()]
        )
    words: list[str] = []
    for message in body["messages"]:
        content = message.get("content") or ""
        words += (
            content if isinstance(content, str) else " ".join(p.get("text", "") for p in content)
        ).split()
    return words


class Reply:
    """One HTTP response: a JSON document, or server-sent events in chunked encoding."""

    def __init__(
        self,
        reader: asyncio.StreamReader,
        writer: asyncio.StreamWriter,
        options: argparse.Namespace,
    ) -> None:
        self.reader, self.writer, self.options = reader, writer, options

    async def sleep_until(self, deadline: float) -> None:
        """Wait, unless the client hangs up: a stalled request must then give its slot back."""
        while not (self.reader.at_eof() or self.writer.is_closing()):
            await asyncio.sleep(min(0.1, deadline - time.monotonic()))
            if time.monotonic() >= deadline:
                return
        raise ConnectionResetError

    async def write(self, data: bytes) -> None:
        self.writer.write(data)
        await self.writer.drain()

    async def head(self, status: int, *headers: str) -> None:
        lines = [f"HTTP/1.1 {status} {HTTPStatus(status).phrase}", *headers, "", ""]
        await self.write("\r\n".join(lines).encode())

    async def document(self, status: int, value: Json) -> None:
        data = json.dumps(value).encode()
        await self.head(status, "Content-Type: application/json", f"Content-Length: {len(data)}")
        await self.write(data)

    async def error(self, status: int, message: str) -> None:
        await self.document(status, {"error": {"code": status, "message": message}})

    async def chunk(self, data: bytes) -> None:
        await self.write(b"%x\r\n%s\r\n" % (len(data), data))

    async def event(self, value: Json | str) -> None:
        text = f"data: {value if isinstance(value, str) else json.dumps(value)}\n\n"
        if self.options.comments:
            text = ": ping\n\n" + text
        data = text.replace("\n", "\r\n" if self.options.crlf else "\n").encode()
        if self.options.split:  # inside the field name, inside the JSON, and inside the blank line
            start = data.index(b"data:") + 2
            middle = (start + len(data)) // 2
            for part in (data[:start], data[start:middle], data[middle:-1]):
                await self.chunk(part)
                await asyncio.sleep(0.001)
            data = data[-1:]
        await self.chunk(data)


class Oracle:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.ready_at = time.monotonic() + options.load_delay
        self.slots = asyncio.Semaphore(options.slots)
        self.cache: deque[list[str]] = deque(maxlen=256)
        self.requests = 0

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        """Answer the requests of one connection, until either side closes it."""
        reply = Reply(reader, writer, self.options)
        ends = (ConnectionError, asyncio.IncompleteReadError, asyncio.CancelledError)
        with contextlib.closing(writer), contextlib.suppress(*ends):
            while True:
                first, *lines = (
                    (await reader.readuntil(b"\r\n\r\n")).decode("latin-1").lower().split("\r\n")
                )
                headers = {
                    name: value.strip()
                    for name, _, value in (line.partition(":") for line in lines)
                }
                if headers.get("expect") == "100-continue":
                    await reply.head(100)
                data = await reader.readexactly(int(headers.get("content-length", 0)))
                key = headers.get("authorization", "")
                if self.options.key and key != f"bearer {self.options.key}":
                    await reply.error(401, f"wrong key: {key}")
                else:
                    await self.route(first.split()[1].partition("?")[0], data, reply)
                if headers.get("connection") == "close":
                    return

    async def route(self, path: str, data: bytes, reply: Reply) -> None:
        arrived, options = time.monotonic(), self.options
        if arrived < self.ready_at:
            return await reply.error(503, "Loading model")
        if path == "/health":
            return await reply.document(200, {"status": "ok"})
        if path == "/v1/models":
            models = [{"id": name, "created": time.time_ns()} for name in options.models]
            return await reply.document(200, {"object": "list", "data": models})
        if path not in ("/v1/completions", "/v1/chat/completions"):
            return await reply.error(404, "no such path")
        if options.chat_only and "chat" not in path:
            return await reply.error(404, "this is a chat model")
        if options.strict and b'"ignore_eos"' in data:
            return await reply.error(400, "unrecognised argument: ignore_eos")
        if options.replay:
            await reply.write(options.replay.read_bytes())
            raise ConnectionAbortedError
        try:
            body = json.loads(data)
            sent = prompt_words(body, "chat" in path)
            asked = max(1, int(body.get("max_completion_tokens") or body.get("max_tokens") or 16))
        except (ValueError, KeyError, TypeError, AttributeError) as problem:
            return await reply.error(400, f"bad request: {problem!r}")
        words = sent[-options.truncate :] if options.truncate else sent
        self.requests += 1
        fields = {key: body[key] for key in body.keys() - {"prompt", "messages"}}
        opening = " ".join(sent[:12])
        truth = Truth(self.requests, path, opening, fields, arrived, len(sent), len(words), asked)
        try:
            ending = await self.complete(body, words, truth, reply)
        finally:
            if options.log:
                with open(options.log, "a", encoding="utf-8") as log:
                    print(json.dumps(asdict(truth)), file=log)
        if not body.get("stream"):
            return await reply.document(500 if truth.outcome == "error" else 200, ending[0])
        for event in ending:
            await reply.event(event)
        if truth.outcome in ("length", "stop"):
            await reply.event("[DONE]")
        await reply.chunk(b"")

    async def complete(
        self, body: Json, words: list[str], truth: Truth, reply: Reply
    ) -> list[Json]:
        """Generate on schedule. Return the closing events, or the document of a request that is not streamed."""
        options, chat, stream = self.options, "chat" in truth.path, bool(body.get("stream"))
        field = options.reasoning or "content"
        kind = (
            ("chat.completion.chunk" if stream else "chat.completion")
            if chat
            else "text_completion"
        )
        envelope = {
            "id": f"oracle-{truth.id}",
            "object": kind,
            "created": int(time.time()),
            "model": MODEL,
        }

        def choice(delta: Json, finish: str | None = None) -> Json:
            part = (
                {"delta" if stream else "message": delta}
                if chat
                else {"text": delta.get(field, "")}
            )
            return {**envelope, "choices": [{"index": 0, **part, "finish_reason": finish}]}

        if stream:
            await reply.head(200, "Content-Type: text/event-stream", "Transfer-Encoding: chunked")
            if options.role_chunk:
                await reply.event(choice({"role": "assistant", "content": ""}))
        total = min(
            truth.asked_tokens,
            *filter(None, (options.stop_at, options.error_at, options.drop_at, 1 << 30)),
        )
        output = [" " + WORDS[i % len(WORDS)] for i in range(total)]
        head = min(options.first_chunk, total)
        async with self.slots:
            truth.queue_s = time.monotonic() - truth.arrived
            if options.cache != "off" and words and body.get("cache_prompt", True):
                shared = max(
                    (len(os.path.commonprefix([words, old])) for old in self.cache), default=0
                )
                truth.cached_tokens = min(
                    shared, len(words) - 1
                )  # the last token is always evaluated
            self.cache.append(words)
            first = (
                truth.queue_s
                + options.latency
                + (len(words) - truth.cached_tokens) / options.prefill_rate
            )
            while truth.output_tokens < total:
                start = truth.output_tokens
                end = min(start + options.chunk, total) if start else head
                stall = (
                    options.stall_s
                    if options.stall_at is not None and end > options.stall_at
                    else 0.0
                )
                due = first + (end - head) / options.decode_rate + stall
                await reply.sleep_until(truth.arrived + due)
                if stream:
                    await reply.event(choice({field: "".join(output[start:end])}))
                now = time.monotonic() - truth.arrived
                truth.output_tokens, truth.chunks, truth.last_token_s = end, truth.chunks + 1, now
                if truth.ttft_s is None:
                    truth.ttft_s = now
                else:
                    truth.decode_tok_s = (end - head) / (now - truth.ttft_s)
        if total == options.drop_at:
            truth.outcome = "dropped"
            raise ConnectionAbortedError
        if total == options.error_at:
            truth.outcome = "error"
            return [
                {"error": {"code": 500, "message": "failed in mid-stream", "type": "server_error"}}
            ]
        truth.outcome = "length" if total == truth.asked_tokens else "stop"
        usage: Json = {
            "prompt_tokens": len(words),
            "completion_tokens": total,
            "total_tokens": len(words) + total,
        }
        if options.reasoned:
            usage["completion_tokens_details"] = {"reasoning_tokens": options.reasoned}
            usage["completion_tokens"] += 0 if options.reasoning else options.reasoned
        if options.cache == "reported":
            usage["prompt_tokens_details"] = {"cached_tokens": truth.cached_tokens}
        if not stream:
            whole = choice({"role": "assistant", field: "".join(output)}, truth.outcome)
            return [whole if options.no_usage else {**whole, "usage": usage}]
        wanted = (body.get("stream_options") or {}).get("include_usage") and not options.no_usage
        return [choice({}, truth.outcome)] + (
            [{**envelope, "choices": [], "usage": usage}] if wanted else []
        )


def parse_options() -> argparse.Namespace:
    def count(text: str) -> int:
        if int(text) < 1:
            raise ValueError(text)
        return int(text)

    def rate(text: str) -> float:
        if not float(text) > 0:
            raise ValueError(text)
        return float(text)

    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--port", type=int, default=0, help="on 127.0.0.1; 0 takes any free port")
    add("--log", metavar="FILE", help="append the truth about each request")
    add("--load-delay", type=float, default=0.0, metavar="S", help="answer 503 for so long")
    add("--latency", type=float, default=0.05, metavar="S", help="added to each prefill (0.05)")
    add("--prefill-rate", type=rate, default=1000.0, metavar="TOK_S", help="of each slot (1000)")
    add("--decode-rate", type=rate, default=50.0, metavar="TOK_S", help="of each slot (50)")
    add("--slots", type=count, default=4, metavar="N", help="further requests wait their turn (4)")
    add("--models", nargs="*", default=[MODEL], metavar="NAME", help="what /v1/models lists")
    add("--key", help="the bearer token that it wants, in lower case")
    add = parser.add_argument_group("quirks").add_argument
    add("--replay", type=Path, metavar="FILE", help="answer each completion with these bytes")
    add("--chat-only", action="store_true", help="have no /v1/completions")
    add("--strict", action="store_true", help="refuse a request that has ignore_eos")
    add("--role-chunk", action="store_true", help="send a chunk without text at once")
    add("--chunk", type=count, default=1, metavar="N", help="tokens in each chunk after the first")
    add("--first-chunk", type=count, default=1, metavar="N", help="tokens in the first chunk")
    add(
        "--reasoning",
        choices=["reasoning_content", "reasoning"],
        help="put chat text in this field",
    )
    add("--reasoned", type=count, metavar="N", help="count reasoning; hidden without --reasoning")
    add("--no-usage", action="store_true", help="never report token counts")
    add(
        "--cache",
        choices=["off", "reported", "silent"],
        default="off",
        help="reuse earlier prompts' prefixes",
    )
    add("--stop-at", type=count, metavar="N", help="stop after N tokens, whatever was asked")
    add(
        "--truncate",
        type=count,
        metavar="N",
        help="keep the last N prompt tokens; only usage shows it",
    )
    add(
        "--error-at",
        type=count,
        metavar="N",
        help="after N tokens, send an error event and end the stream",
    )
    add("--drop-at", type=count, metavar="N", help="after N tokens, close the connection")
    add("--stall-at", type=int, metavar="N", help="after N tokens, fall silent for --stall-s")
    add("--stall-s", type=float, default=3600.0, metavar="S", help="(3600)")
    add("--split", action="store_true", help="send each event in four writes, 1 ms apart")
    add("--crlf", action="store_true", help="end event lines with CRLF")
    add("--comments", action="store_true", help="send a comment before each event")
    return parser.parse_args()


async def main(options: argparse.Namespace) -> None:
    stop = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        asyncio.get_running_loop().add_signal_handler(number, stop.set)
    server = await asyncio.start_server(
        Oracle(options).serve, "127.0.0.1", options.port, backlog=1024
    )
    print(server.sockets[0].getsockname()[1], flush=True)
    await stop.wait()
    server.close()


if __name__ == "__main__":
    asyncio.run(main(parse_options()))
