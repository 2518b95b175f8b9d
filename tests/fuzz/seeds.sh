#!/usr/bin/env bash
# seeds.sh DIRECTORY: writes each fuzz target's first inputs to DIRECTORY/TARGET. Needs bfw on PATH.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
data=$root/tests/data
mkdir -p "$1"/{bundle,config,engines,flags,gguf,imports,lines,perplexity,probes,replies,rows,stream,work}
cd "$1/work"
export BFW_CACHE=$PWD/cache

# gather TARGET FILE...
gather() {
    local file count=0
    for file in "${@:2}"; do
        cp "$file" "../$1/$((count += 1))-${file##*/}"
    done
}

# bundle NAME BFW_ARGUMENTS...: also as the lines that the target `rows` reads.
bundle() {
    local table
    bfw "${@:2}" -q --store "$1.sqlite" --bundle "../bundle/$1.tar" >/dev/null
    for table in $(tar -tf "../bundle/$1.tar" | sed -n 's|^data/\(.*\)\.jsonl$|\1|p'); do
        tar -xOf "../bundle/$1.tar" "data/$table.jsonl" | sed "s/^/$table /"
    done >"../rows/$1"
}

cat >echo.cfg <<'CONFIG'
runner = "command";
params = {
  command = "echo speed ${v}${w}";
  metrics = ( { name = "speed"; pattern = "speed (\S+)"; better = "higher"; } );
};
matrix = { v = [1, 2]; w = [0]; };
compare = { axis = "v"; };
measure = { rounds = 3; warmup = 0; };
CONFIG
bundle compared run -c echo.cfg
bundle tuned tune -c echo.cfg
bundle imported report -i "$data/llama-import/builds/2026-08.jsonl"
gzip -nc ../bundle/compared.tar >../bundle/compared.tar.gz
bfw report -i "$data/llama-import/builds/2026-08.jsonl" -r sql,layout=rows,path=rows.sqlite

gather config echo.cfg "$root"/examples/*.cfg
gather engines "$data"/glm/*/std*.log
gather imports "$data"/llama-import/{builds/*,faults/*,tools/*,*.md,*.log} "$data"/glm/*-stats/stdout.log rows.sqlite
gather flags "$data"/llama/*/*.stderr
count=0
while read -r words; do
    count=$((count + 1))
    printf %s "$words" >"../flags/words-$count"
done <<'FLAGS'
-fa on -p 128,512 -n 32 -r 1 -ngl all -d 0-4096+1024 -t 1-16*2
--ctx-size 8192 --no-mmap --cache-type-k=q8_0 -ctv q4_0,f16 --flash-attn auto -cmoe
-ot exps=CPU,attn=CUDA0 -ot ffn=CPU -ts 3,1 -dev CUDA0,CUDA1 -sm row -ncmoe 4
-pg 16,8 -pg 32,8 -m a.gguf,b.gguf -mmp 0,1 -dio 1 -nkvo --mlock -ngl -1 --new-flag 3
FLAGS

# The events of real servers, without the HTTP around them.
for file in "$data"/servers/*/*.http; do
    count=$((count + 1))
    grep -aE '^(data:|error:|$)' "$file" >"../stream/$count-${file##*/}"
done

# parts TARGET PART...: one seed, with form feeds between its parts.
parts() {
    count=$((count + 1))
    printf '%s\f' "${@:2}" >"../$1/parts-$count"
}

parts lines ab 'gzip -1 -c big' "sort \"\$FILE\" | tail -1" --set measure.rounds=2
parts lines llama-bench -m a.gguf,b.gguf -fa 0,1 -t 1-16*2 -p 8 -p 16 -pg 4,4 -pg 8,8 --no-mmap
parts lines -r json llama bench -hf acme/a:Q4_0 -hff a.gguf --n_gpu_layers=0-8+4 -ot 'exps=CPU;a=CPU'
parts lines --set users=1,4 bin/llama-server -m a.gguf -md b.gguf,c.gguf -c 4096,8192 -ts 3,1 \
    --lora a --lora b --draft-max 4,8 --port 1 -kvu -np 2

for file in "$data"/llama/perplexity/*.stdout; do
    parts perplexity "$(<"$file")" 'kl_divergence: computing over 8 chunks, n_ctx=128'
done
parts perplexity '   0  7.1234  1.9634  0.1234' 'perplexity: the data file tokenizes to only 9 tokens'
printf '_logits_\2\0\0\0\2\0\0\0\1\0\0\0tokens..' >../perplexity/logits

parts probes $'231.5\n12 W\n1e2' 0x1002 0x744c PCI_SLOT_NAME=0000:03:00.0 25753026560 amdgpu 5000000 \
    61000 90 'drm_render_minor 128' 1073741824 package-0 1000000 262143328850 \
    $'drm-client-id: 7\ndrm-pdev: 0000:03:00.0\ndrm-memory-vram: 1048576 KiB' \
    $'VmHWM: 90000 kB\nVmRSS: 80000 kB\nRssFile: 70000 kB' engine \
    $'cpu  1 2 3 4 5 6 7 8\ncpu0 1 2 3 4 5 6 7 8' $'pswpin 1\npswpout 2' 1

event='data: {"choices": [{"text": "a"}]}

data: {"choices": [{"text": "b", "finish_reason": "length"}],
data:  "usage": {"prompt_tokens": 16, "completion_tokens": 2, "prompt_tokens_details": {"cached_tokens": 8}},
data:  "timings": {"draft_n": 2, "draft_n_accepted": 1}}'
models='{"object": "list", "data": [{"id": "m", "owned_by": "vllm", "max_model_len": 4096, "meta": {"size": 9}}]}'
parts replies "$event" "$models"
parts replies "$event" "$models" '{"default_generation_settings": {"n_ctx": 512}, "total_slots": 2}' '{"tokens": [1, 2]}'
parts replies "$event" "$models" '' '' '{"version": "0.24.0"}' \
    '{"models": [{"name": "m", "context_length": 4096, "size_vram": 1}]}'

gather gguf "$data"/gguf/*.gguf*
