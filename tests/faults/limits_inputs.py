"""Inputs for limits.py. Each is written to the current directory, and gives bfw's arguments."""

import contextlib
import hashlib
import json
import os
import struct
import subprocess
import sys
import tarfile
import time
from pathlib import Path

from scenarios import LLAMA_BIN, METRICS, ROOT, configure, output, read, script

KIB, MIB, GIB = 1 << 10, 1 << 20, 1 << 30
CHECK, PLAN, RUN = "plan --check -c t.cfg", "plan -c t.cfg -r json", "run -c t.cfg -r json"
cleanup = contextlib.ExitStack()  # closed after each try

# No bundled plugin reaches these limits of the host, or shows what it was given.
PROBE = r"""
#include <bfw/plugin.h>
#include <stdlib.h>
#include <string.h>
static void line(const bfw_host *h, void *user, int32_t stream, const char *text) {
    h->warn(h, h->format("line %zu, %s", strlen(text), strchr(text, '.') ? "whole" : "cut"));
}
static int32_t emit(const bfw_host *h, int index) {
    const bfw_figure figures[] = {{.metric = "score", .value = 1}, {0}};
    const bfw_value *labels = h->parse_json(h->format("{\"test\": %d}", index));
    return h->record(h, &(bfw_record){sizeof(bfw_record), .labels = labels, .figures = figures});
}
static int32_t run(const bfw_host *h) {
    const char *argv[] = {"cat", "printed", NULL};
    const bfw_process *ended;
    int32_t status = h->exec(h, &(bfw_command){sizeof(bfw_command), argv, .on_line = line}, &ended);
    h->warn(h, ended->truncated ? "stream cut" : "stream whole");
    for (int i = 0; i < RECORDS && status == BFW_OK; i++)
        status = emit(h, i);
    return status;
}
static int32_t recognise(const bfw_host *h, const bfw_input *input) {
    return *input->head == 'x' ? BFW_OK : BFW_SKIPPED;
}
static int32_t read(const bfw_host *h, const bfw_input *input) {
    h->warn(h, h->format("head %zu", strlen(input->head)));
    return emit(h, 0);
}
const bfw_plugin *bfw_plugin_v1(void) {
    static const bfw_metric metrics[] = {{"score", "points", BFW_HIGHER, "always 1"}, {0}};
    static const bfw_plugin plugin = {BFW_PLUGIN_INIT, .name = "probe", .version = "1",
        .help = "probes limits", .metrics = metrics, .run = run, .recognise = recognise,
        .read = read};
    return &plugin;
}
"""

# hub.py, with a listing of PAGES pages of BYTES each. The model is on the last.
HUB = """
import json, sys, hub
pages, size = map(int, sys.argv[2:])
entry = json.dumps({"type": "file", "path": "notes/" + "x" * 16000, "oid": "0" * 40, "size": 1})
filler = ",".join([entry] * (size // (len(entry) + 1) - 1))
def list_tree(self, repo, url):
    page = int(url.query.partition("cursor=")[2] or 1)
    link = [("Link", f'<{url.path}?cursor={page + 1}>; rel="next"')] if page < pages else []
    last = entry if link else json.dumps(next(hub.entries(repo)))
    self.answer(200, f"[{filler},{last}]".ljust(size).encode(), link)
hub.Handler.list_tree = list_tree
(hub.HOME / "ready").write_text(str(hub.ports["hub"]))
"""


def run(command, params="", settings=""):
    configure("command", f'command = "{command}"; {params}', settings)
    return RUN


def check(params="", settings=""):
    run("true", params, settings)
    return CHECK


def numbers(count):
    return list(range(count))


def fill(directory, count):
    Path(directory).mkdir()
    for index in range(count):
        Path(f"{directory}/{index}.c").touch()


def config_bytes(size):
    check()
    Path("t.cfg").write_text(read("t.cfg").ljust(size, "\n"))
    return CHECK


def includes(count):
    for index in range(count):
        Path(f"{index}.cfg").write_text(f'@include "{index + 1}.cfg"\n' * (index + 1 < count))
    return check(settings='@include "0.cfg"')


def levels(count):
    nested = "(" * (count - 1) + '"x"' + ")" * (count - 1)
    return check(settings=f"vars = {{ v = 1; }}; matrix = {{ v = {nested}; }};")


def settings(count):
    return check(f"env = {{ {' '.join(f'A{index} = 1;' for index in range(count))} }};")


def string_bytes(size):
    return check(f'args = "{"x" * size}";')


def expanded_bytes(size):
    times, rest = divmod(size, 64 * KIB)
    parts = f'vars = {{ a = "{"x" * 64 * KIB}"; b = "{"x" * rest}"; }};'
    return check(f'args = "{"${a}" * times}${{b}}";', parts)


def cases(count):
    groups = [f"{{ a = {numbers(count // 1000)}; b = {numbers(1000)}; }}"]
    groups += [f"{{ a = -1; b = {numbers(count % 1000)}; }}"] if count % 1000 else []
    return check('args = "${a} ${b}";', f"matrix = ( {', '.join(groups)} );")


def rounds(count):
    return run("true", settings=f'measure = {{ rounds = {count}; budget = "200ms"; }};')


def range_values(count):
    script("engine", "#!/bin/sh\necho speed $(($1 < 70000 ? 200 : 100)).000\n")
    run("./engine ${v}", METRICS, 'compare = { axis = "v"; };')
    return f"bisect -c t.cfg -r json --range 1..{count}"


def input_files(count):
    """Links to one directory spare the disk a million files."""
    fill("thousand", 1000)
    fill("tree", count % 1000)
    for index in range(count // 1000):
        Path(f"tree/{index}").symlink_to("../thousand")
    return run("true", 'inputs = "tree";')


def built():
    git = ["git", "-C", "src", "-c", "user.name=t", "-c", "user.email=t@example.org"]
    output(*git, "init")
    output(*git, "commit", "--allow-empty", "-m", "Start")
    return run("true", 'build = { source = "src"; steps = ( "true" ); };')


def uncommitted_files(count):
    fill("src", count)
    return built()


def untracked_bytes(size):
    fill("src", 1)
    os.truncate("src/0.c", size)
    return built()


def output_bytes(size):
    script("engine", f"#!/bin/sh\necho speed 1\nyes {'x' * 999} | head -c {size - 8}\n")
    return run("./engine", METRICS)


def probe(printed, records=1):
    Path("printed").write_text(printed)
    Path("probe.c").write_text(PROBE)
    options = f"-shared -fPIC -DRECORDS={records} probe.c -o probe.so"
    output("cc", f"-I{ROOT}/include", *options.split())
    configure("probe", "")
    return f"{RUN} --plugin-dir ."


def line_bytes(size):
    return probe(".\n".rjust(size + 1, "x"))


def stream_bytes(size):
    return probe("x" * size)


def stored_bytes(size):
    Path("printed").write_text("\n".rjust(size, "x"))
    report = json.loads(output("bfw", *run("cat printed").split()))
    return f"log {report['cases'][0]['runs'][0]['id']}"


def head_bytes(size):
    probe("x" * size)
    return "import printed --plugin-dir ."


def records(count):
    return probe("", count)


def label_sets(count):
    metrics = r'metrics = ( { name = "m"; pattern = "(?<test>\d+) (?<value>1)"; } );'
    return run(f"seq -f '%.0f 1' {count}", metrics)


def llama(model, args="-p 0 -n 1"):
    configure("native-llama-bench", f'bin_dir = "{LLAMA_BIN}"; model = "{model}"; args = "{args}";')
    return PLAN


def swept_tests(count):
    llama(gguf("m.gguf"), f"-n 0 -p 1-{count}")
    return CHECK


def unpacked():
    """The files of a real bundle, by name, without their sums."""
    output("bfw", *run("true").split(), "--store", "other.sqlite", "--bundle", "real.tar")
    with tarfile.open("real.tar") as real:
        names = [entry.name for entry in real if entry.isfile() and entry.name != "SHA256SUMS"]
        return {name: real.extractfile(name).read() for name in names}


def sums(files):
    return "".join(f"{hashlib.sha256(data).hexdigest()}  {name}\n" for name, data in files.items())


def pack(files, listed=None, zeros=0):
    """The entry `zeros` comes last, as a hole in the file."""
    with open("b.tar", "wb") as out:
        for name, data in {"SHA256SUMS": (listed or sums(files)).encode(), **files}.items():
            entry = tarfile.TarInfo(name)
            entry.size = zeros if name == "zeros" else len(data)
            out.write(entry.tobuf() + data)
            out.seek(entry.size - len(data) + -entry.size % 512, os.SEEK_CUR)
        out.write(bytes(1024))
    return "verify b.tar"


def bundle_entries(count):
    files = unpacked()
    return pack(files | {f"more/{index}": b"x" for index in range(count - len(files) - 1)})


def bundle_bytes(size):
    files = unpacked()
    zeros = size - sum(map(len, files.values())) - len(sums(files | {"zeros": b""}))
    digest, block = hashlib.sha256(bytes(zeros % MIB)), bytes(MIB)
    for _ in range(zeros // MIB):
        digest.update(block)
    return pack(files | {"zeros": b""}, f"{sums(files)}{digest.hexdigest()}  zeros\n", zeros)


def bundle_name_bytes(size):
    return pack(unpacked() | {"x" * size: b"x"})


def bundle_sums_bytes(size):
    files = unpacked()
    return pack(files, sums(files).ljust(size, "\n"))


def padded(row, key, size):
    """As JSON of this size."""
    return json.dumps(row | {key: "x" * (size - len(json.dumps(row | {key: ""})))})


def bundle_row_bytes(size):
    files = unpacked()
    row = padded(json.loads(files["data/runs.jsonl"]), "reason", size)
    pack(files | {"data/runs.jsonl": f"{row}\n".encode()})
    return "import b.tar"


def llama_row(threads):
    rows = read(ROOT / "tests/data/llama-import/builds/2026-08.jsonl")
    return json.loads(rows.partition("\n")[0]) | {"n_threads": threads}


def imported(*lines):
    Path("results").write_text("\n".join(lines))
    return "import results"


def import_preamble_bytes(size):
    return imported(("loading\n" * size)[: size - 1], json.dumps(llama_row(1)))


def import_row_bytes(size):
    sizes = enumerate([2 * KIB, size, 2 * KIB], 1)
    return imported(*(padded(llama_row(threads), "cpu_info", each) for threads, each in sizes))


def import_json_bytes(size):
    result = {"command": "true", "mean": 1.0, "times": [1.0], "exit_codes": [0]}
    return imported(padded({"results": [result]}, "note", size))


def gguf(path, integers=None, tensors=1, header_bytes=0):
    """One key is the architecture, and one a text that fills the header."""

    def text(value):
        return struct.pack("<Q", len(value)) + value.encode()

    integers = integers or {}
    head = b"GGUF" + struct.pack("<IQQ", 3, tensors, len(integers) + 2)
    head += text("general.architecture") + struct.pack("<I", 8) + text("llama")
    head += b"".join(text(key) + struct.pack("<II", 4, value) for key, value in integers.items())
    head += text("general.description") + struct.pack("<I", 8)
    table = b"".join(
        text(f"{path}.{index}") + struct.pack("<IQIQ", 1, 8, 0, 32 * index)
        for index in range(tensors)
    )
    filler = max(0, header_bytes - len(head) - 8 - len(table))
    with open(path, "wb") as out:
        out.write(head + struct.pack("<Q", filler))
        out.seek(filler, os.SEEK_CUR)
        out.write(table + bytes(32 + 32 * tensors))
    return path


def header_bytes(size):
    return llama(gguf("m.gguf", header_bytes=size))


def keys(count):
    return llama(gguf("m.gguf", {f"key{index}": 1 for index in range(count - 2)}))


def tensors(count):
    return llama(gguf("m.gguf", tensors=count))


def layers(count):
    return llama(gguf("m.gguf", {"llama.block_count": count}))


def shards(count):
    for index in range(count):
        gguf(f"m-{index + 1:05}-of-{count:05}.gguf", {"split.no": index, "split.count": count})
    return llama(f"m-00001-of-{count:05}.gguf")


def listing(pages, size):
    Path("repos/acme/m").mkdir(parents=True)
    gguf("repos/acme/m/m.gguf")
    command = [sys.executable, "-Bc", HUB, os.getcwd(), str(pages), str(size)]
    hub = cleanup.enter_context(subprocess.Popen(command, cwd=ROOT / "tests"))
    cleanup.callback(hub.kill)
    while not read("ready"):
        assert hub.poll() is None, "the hub did not start"
        time.sleep(0.01)
    for name in ("MODEL_ENDPOINT", "HF_HUB_OFFLINE", "HF_TOKEN"):
        os.environ.pop(name, None)
    os.environ.update(HF_ENDPOINT=f"http://127.0.0.1:{read('ready')}", no_proxy="*")
    return llama("hf:acme/m")


def listing_page_bytes(size):
    return listing(1, size)


def listing_pages(count):
    """Full pages take minutes, so only the listing that must be taken has them."""
    return listing(count, 16 * MIB if count <= 200 else 64 * KIB)
