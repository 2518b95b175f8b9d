"""Inputs for limits.py: quality, one-line forms, searches, turns, probes and pasted tables."""

import json
import os
import sys
from pathlib import Path

import limits_inputs as make
from limits_inputs import PLAN, RUN
from scenarios import ROOT, configure, output, script
from scenarios_beside import tiny_llama

# A line that gives its answer after STEPS steps.
STEPPER = r"""
#include <bfw/plugin.h>
#include <string.h>
static int32_t claim(const bfw_host *h, const bfw_value *words) {
    h->reply(h, h->parse_json(h->count(h->get(h->context, "steps")) == STEPS
        ? "{\"answer\": {\"conclusions\": [\"answered\"]}}"
        : "{\"state\": 1, \"config\": {\"runner\": \"command\", \"params\": {\"command\": \"true\"}}}"));
    return BFW_OK;
}
static const void *extension(const char *id) {
    static const bfw_line line = {sizeof line, claim};
    return strcmp(id, BFW_EXT_LINE) ? NULL : &line;
}
const bfw_plugin *bfw_plugin_v1(void) {
    static const bfw_plugin plugin = {BFW_PLUGIN_INIT, .name = "stepper", .version = "1",
        .help = "takes steps", .extension = extension};
    return &plugin;
}
"""


def build():
    return Path(os.environ.get("BFW_BUILD", ROOT / "build"))


def quality(members, text_bytes):
    Path("text").write_text(("word" * text_bytes)[:text_bytes])
    params = f'{tiny_llama()} args = "-t 1 -p 0 -n 1 -r 1";'
    configure("native-llama-bench", f'{params} quality = {{ text = "text"; {members} }};')


def quality_chunks(count):
    quality(f"chunks = {count}; context = 16;", 16 * count)
    return RUN


def quality_context(count):
    """Only planned: llama.cpp would take hours over such chunks on a CPU."""
    quality(f"context = {count};", 2 * count)
    return PLAN


def quality_text_bytes(size):
    quality("", size)
    return PLAN


def line_variants(count):
    tiny_llama()
    return f"--print-config bin/llama-bench -m model.gguf -t 1-{count}"


def line_steps(count):
    Path("stepper.c").write_text(STEPPER)
    options = f"-shared -fPIC -DSTEPS={count} stepper.c -o stepper.so"
    output("cc", f"-I{ROOT}/include", *options.split())
    return "--plugin-dir . steps"


def advise(operands):
    output(sys.executable, ROOT / "tests/scripted_gpu.py", "gpu")
    return f"advise {operands} --set bin_dir=gpu --print-config"


def advised_models(count):
    names = [f"{index}.gguf" for index in range(count)]
    for name in names:
        Path(name).symlink_to("gpu/small.gguf")
    return advise(" ".join(names))


def advised_users(count):
    return advise(f"gpu/small.gguf --users {count} --context 256")


def tuned(compare, count):
    metric = r'{{ name = "m{}"; pattern = "(\d+)"; better = "higher"; }}'
    metrics = f"metrics = ( {', '.join(map(metric.format, range(count)))} );"
    make.run("echo ${v}", metrics, f"matrix = {{ v = [100, 200]; }}; compare = {{ {compare} }};")
    return "tune -c t.cfg -r json"


def search_limits(count):
    limits = " ".join(f'm{index} = ">= 1";' for index in range(count))
    return tuned(f"limits = {{ {limits} }};", count)


def search_aims(count):
    return tuned(f"aims = {json.dumps([f'm{index}' for index in range(count)])};", count)


def shared_rounds(count):
    """Each variant wins every other round by far, so there is no early verdict."""
    turn = "for v; do echo speed $((turn++ / 2 % 2 == v ? 100 : 200)).000; done"
    script("engine", f"#!/bin/bash\n{turn}\nexec sleep 300\n")
    settings = f"""matrix = {{ v = [0, 1]; }}; compare = {{ axis = "v"; }};
                   measure = {{ max_rounds = {count}; warmup = 0; lead_in = false; }};"""
    configure("beside", 'v = "${v}";', settings)
    return f"{RUN} --plugin-dir {build()}/test-plugins/beside"


def gpu_processes(count):
    """The engine is the last of them."""
    others = "".join(f"compute {10**8 + index} 1\n" for index in range(count - 1))
    Path("gpu").write_text(others)
    script("engine", "#!/bin/sh\necho compute $$ 3000000000 >>gpu\nsleep 1\n")
    os.environ.update(FAKE_NVML="gpu", LD_LIBRARY_PATH=f"{build()}/fake-nvml")
    for name in ("FAKE_NVML", "LD_LIBRARY_PATH"):
        make.cleanup.callback(os.environ.pop, name)
    return make.run("./engine", settings='measure = { probes = ( "nvidia" ); };')


def table_columns(count):
    """Surplus cells would pass for a part of the patterns of -ot."""
    more = range(count - 5)
    titles = ["model", "ot", "test", "t/s", *(f"c{index}" for index in more), "last"]
    cells = ["llama 7B Q4_0", "a=CPU", "tg128", "12.34 ± 0.10", *("56.78" for _ in more), "x"]
    return make.imported(*(f"| {' | '.join(row)} |" for row in (titles, ["---"] * count, cells)))
