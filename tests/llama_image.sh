#!/bin/bash
# llama_image.sh BIN_DIR: prints the name of an image with those programs of llama.cpp in /app, as
# the official images have them. It is made from this machine's files, once.
set -euo pipefail

bin=$1
image=bfw-test-llama:$(cat "$0" "$bin/llama-bench" | sha256sum | cut -c1-12)
if ! docker image inspect "$image" &>/dev/null; then
    root=$(mktemp -d)
    trap 'rm -rf "$root"' EXIT
    mkdir -p "$root"/{app,bin,lib}
    mkdir -m 1777 "$root/tmp"
    programs=("$bin"/llama-{bench,perplexity,quantize,server})
    [[ ! -e $bin/llama-fit-params ]] || programs+=("$bin/llama-fit-params")
    cp "${programs[@]}" "$root/app"
    cp /bin/{sh,sleep,env} "$root/bin"
    libraries=$(ldd "${programs[@]}" /bin/{sh,sleep,env})
    awk '$2 == "=>" {print $3}' <<<"$libraries" | sort -u | xargs -d '\n' cp -L -t "$root/lib"
    awk '/^\t\// {print $1}' <<<"$libraries" | sort -u | xargs cp -L --parents -t "$root"
    chmod 755 "$root"
    tar -C "$root" -c . | docker import --change 'WORKDIR /app' --change 'ENV FROM_IMAGE=yes' \
        --change 'ENTRYPOINT ["/app/tools.sh"]' - "$image" >/dev/null
fi
echo "$image"
