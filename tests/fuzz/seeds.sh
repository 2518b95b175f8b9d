#!/usr/bin/env bash
# seeds.sh DIRECTORY: writes each fuzz target's first inputs to DIRECTORY/TARGET. Needs bfw on PATH.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
data=$root/tests/data
mkdir -p "$1"/{bundle,config,engines,flags,gguf,imports,rows,stream,work}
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
gather imports "$data"/llama-import/{builds/*,faults/*,*.md,*.log} "$data"/glm/*-stats/stdout.log rows.sqlite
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

gather gguf "$data"/gguf/*.gguf*
