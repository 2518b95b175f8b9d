# For the suites of the llama-server runners. Load it after common and llama.

# talking_model: prints the path of a tiny model whose nonsense is text, and not broken UTF-8.
talking_model() { tiny_model --layers 1 --width 64 --ff 128 --heads 2 --text-only; }

# server_config SETTINGS [MORE]: as llama_config, for a tiny load. RUNNER may name the runner.
# So small a model can finish a reply before its first token is read, and then has no tok_s.
server_config() {
    [[ -e model.gguf ]] || ln -s "$(talking_model)" model.gguf
    cat >case.cfg <<EOF
runner = "${RUNNER:-native-llama-server}";
params = { bin_dir = "$LLAMA_BIN"; model = "model.gguf"; prompt = 24; output = 8; requests = 1;
           env = { GGML_DISABLE_VULKAN = "1"; MKL_NUM_THREADS = "1"; }; $1 };
compare = { metric = "total_tok_s"; };
${2:-}
EOF
}

# endless_load: gives case.cfg more work than a test will wait for.
endless_load() { sed -i 's/output = 8; requests = 1/output = 4000; requests = 1000/' case.cfg; }

# line_of_case INDEX: that case's command in $output, after the program and the model.
line_of_case() { jq -r ".cases[$1].command[3:] | join(\" \")" <<<"$output"; }

# wrapper SCRIPT: writes ./wrapper, for `wrap`. In SCRIPT, "$@" is the server's command.
wrapper() {
    printf '#!/bin/bash\n%s\n' "$1" >wrapper
    chmod +x wrapper
}
