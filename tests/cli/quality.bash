# Cases that ask for quality, on real llama.cpp. Load it after common and llama.
# shellcheck disable=SC2016 # ${...} in single quotes is for bfw

export OMP_THREAD_LIMIT=1 OPENBLAS_NUM_THREADS=1 # threads spin, which on a busy machine takes minutes
export GGML_DISABLE_VULKAN=1
SMALL='chunks = 2; context = 16; text = "text.txt";'

# small_model NAME [OPTION...]: makes NAME.gguf, with these options of make_tiny_gguf.py.
small_model() { cp "$(tiny_model --layers 1 --width 64 --ff 128 --heads 2 "${@:2}")" "$1.gguf"; }

# damage nan|shift FROM TO TENSOR
damage() { "$TOOLS/venv/bin/python" "$ROOT/tests/support/damage_gguf.py" "$@"; }

# quality_config MEMBERS [FLAGS] [PARAMS] [SETTINGS]: writes case.cfg, for one short round.
quality_config() {
    [[ -e model.gguf ]] || small_model model
    # The small model has no tokens but bytes, and would take long over the whole text.
    [[ -e text.txt ]] || head -c 3000 "$ROOT/plugins/lib/text/shipped.txt" >text.txt
    llama_config "quality = { $1 }; args = \"-t 1 -p 0 -n 1 -r 1 ${2:-}\"; ${3:-}" \
        "measure = { rounds = 1; warmup = 0; }; ${4:-}"
}

# comparing AXIS VALUES: the settings that compare them.
comparing() { echo "matrix = { $1 = [$2]; }; compare = { axis = \"$1\"; };"; }

# models_config VALUES [PARAMS]: compares those models.
models_config() {
    quality_config "$SMALL" "" "${2:-}" "$(comparing model "$1")"
    sed -i 's/ model = "model.gguf";//' case.cfg
}

# meddle BODY: from now on llama-perplexity is a script that notes its arguments in ./calls and
# runs BODY, and then the real one. BODY knows $real, $base (the file of logits) and $step, which is
# reference, sample, decode or compare.
meddle() {
    local real=${REAL_BIN:=$LLAMA_BIN} program
    export LLAMA_BIN=$PWD/bin
    mkdir -p bin
    for program in llama-{bench,server,quantize}; do
        printf '#!/bin/sh\nexec %s "$@"\n' "$real/$program" >"bin/$program"
    done
    cat >bin/llama-perplexity <<SCRIPT
#!/bin/bash
real=$real/llama-perplexity base=\${*: -1}
case "\$*" in
--help) exec "\$real" --help ;;
*"--kl-divergence "*.part) step=decode ;;
*"--kl-divergence "*) step=compare ;;
*) [[ -e \${base%.part} ]] && step=sample || step=reference ;;
esac
echo "\$step \$*" >>calls
source ./meddling
exec "\$real" "\$@"
SCRIPT
    chmod +x bin/*
    echo "$1" >meddling
}

# steps: what llama-perplexity was run for, in order. A run that lost its last lines is repeated.
steps() { cut -d' ' -f1 calls | uniq | paste -sd' '; }

# figures_of METRIC: its value in each case of $output, as a JSON list.
# shellcheck disable=SC2154
figures_of() { jq -c "[.cases[].series[0].metrics.$1.median]" <<<"$output"; }

# ends INDEX STATUS PART: that case of $output has this status and reason, and no figure of quality.
ends() {
    holds "$output" ".cases[$1] | .status == \"$2\" and .series == []"
    contains "$(jq -r ".cases[$1].reason" <<<"$output")" "$3"
}
