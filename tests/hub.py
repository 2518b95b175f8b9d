"""A model hub on loopback: hub.py DIRECTORY.

It serves DIRECTORY/repos/OWNER/REPO/... on one port, and redirects downloads to a second, as the
real hub does to its CDN. A third port is a proxy that answers in the hub's place. The ports go to
DIRECTORY/ports, and each request to DIRECTORY/log.

Each line of DIRECTORY/faults is a JSON object. It applies, at most `times` times, to requests whose
log line matches `on`:
  status   answer with this code
  cut      close the connection after so many bytes
  stall    after so many bytes, wait until DIRECTORY/go exists
  corrupt  change the last byte
  whole    ignore Range
  body     answer with this text
"""

import collections
import contextlib
import hashlib
import json
import re
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs, quote, unquote, urlsplit

HOME = Path(sys.argv[1])
PAGE = 2
uses = collections.Counter()
lock = threading.Lock()
ports = {}


def entries(repo):
    root = HOME / "repos" / repo
    for path in sorted(p for p in root.rglob("*") if p.is_file()):
        data = path.read_bytes()
        lfs = {"oid": hashlib.sha256(data).hexdigest(), "size": len(data)}
        name = str(path.relative_to(root))
        yield {"type": "file", "path": name, "oid": "0" * 40, "size": len(data), "lfs": lfs}


def find_fault(line):
    faults = HOME / "faults"
    for text in faults.read_text().splitlines() if faults.exists() else []:
        fault = json.loads(text)
        if re.search(fault["on"], line) and uses[text] < fault.get("times", sys.maxsize):
            uses[text] += 1
            return fault
    return {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        with contextlib.suppress(ConnectionError):
            super().handle()

    def answer(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in [("Content-Length", len(body)), *headers]:
            self.send_header(name, str(value))
        self.end_headers()
        if self.command == "HEAD":
            return
        first = self.fault.get("cut", self.fault.get("stall", len(body)))
        self.wfile.write(body[:first])
        if "cut" in self.fault:
            self.close_connection = True
            return
        while "stall" in self.fault and not (HOME / "go").exists():
            time.sleep(0.02)
        self.wfile.write(body[first:])

    def list_tree(self, repo, url):
        start = int(parse_qs(url.query).get("cursor", ["0"])[0])
        files = list(entries(repo))
        following = f"http://{self.headers['Host']}{url.path}?cursor={start + PAGE}"
        link = [("Link", f'<{following}>; rel="next"')] if start + PAGE < len(files) else []
        self.answer(200, json.dumps(files[start : start + PAGE]).encode(), link)

    def send_file(self, data):
        headers = [("ETag", f'"{hashlib.sha1(data).hexdigest()}"')]
        if self.fault.get("corrupt"):
            data = data[:-1] + bytes([data[-1] ^ 1])
        wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))
        if not wanted or self.fault.get("whole"):
            return self.answer(200, data, headers)
        start = int(wanted[1])
        part = data[start : int(wanted[2] or len(data)) + 1]
        headers.append(("Content-Range", f"bytes {start}-{start + len(part) - 1}/{len(data)}"))
        return self.answer(206, part, headers)

    def route(self, url):
        path = unquote(url.path)
        api = re.fullmatch(r"/api/models/([^/]+/[^/]+)/(refs|tree/.*)", path)
        if api and (HOME / "repos" / api[1]).is_dir():
            if api[2] != "refs":
                return self.list_tree(api[1], url)
            commit = hashlib.sha1(json.dumps(list(entries(api[1]))).encode()).hexdigest()
            refs = {"branches": [{"name": "main", "targetCommit": commit}]}
            return self.answer(200, json.dumps(refs).encode())
        named = re.fullmatch(r"/([^/]+/[^/]+)/resolve/[^/]+/(.+)", path)
        file = HOME / "repos" / named[1] / named[2] if named else HOME
        if not file.is_file():
            return self.answer(404, b'{"error": "not found"}')
        if self.server.role != "hub":
            return self.send_file(file.read_bytes())
        target = f"http://127.0.0.1:{ports['cdn']}{quote(path)}"
        digest = hashlib.sha256(file.read_bytes()).hexdigest()
        return self.answer(302, b"Found", [("Location", target), ("X-Linked-ETag", f'"{digest}"')])

    def do_GET(self):
        line = f"{self.server.role} {self.command} {self.path}"
        line += f" range={self.headers['Range']} auth={self.headers['Authorization']}"
        with lock, (HOME / "log").open("a") as log:
            print(line, file=log)
            self.fault = find_fault(line)
        if "status" in self.fault or "body" in self.fault:
            body = self.fault.get("body", "").encode()
            self.answer(self.fault.get("status", 200), body, [("Retry-After", 0)])
        else:
            self.route(urlsplit(self.path))

    do_HEAD = do_GET


for role in ("hub", "cdn", "proxy"):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.role = role
    ports[role] = server.server_port
    threading.Thread(target=server.serve_forever).start()
(HOME / "ports").write_text(f"{ports['hub']} {ports['cdn']} {ports['proxy']}\n")
