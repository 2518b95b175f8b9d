#!/usr/bin/env bats
# The core's layers, read from the symbols that its objects need and give.
# bats file_tags=once
load common

LAYERS='base system host store plan judge run report commands'

# Prints "A B" for each pair of the core's files in which A uses a symbol of B.
uses() {
    jq -r '.[].command | capture(" -o (?<object>core/[^ ]*)").object' "$BFW_BUILD/compile_commands.json" |
        (cd "$BFW_BUILD" && grep -v run-keeper | xargs nm -A -g) |
        sed -E 's#^.*\.dir/(kernel/)?##; s#\.o:[0-9a-f ]* ([A-Za-z]) # \1 #' |
        awk '$2 == "U" { needs[$1 " " $3] } $2 != "U" { giver[$3] = $1 }
             END { for (need in needs) { split(need, part); if (part[2] in giver) print part[1], giver[part[2]] } }' |
        sort -u
}

@test "the symbols are read" {
    uses | grep -qx 'run/rounds.c run/execute.c'
}

@test "no file uses one of a later layer" {
    run -0 awk -v layers="$LAYERS" '
        BEGIN { for (i = split(layers, name); i; i--) rank[name[i]] = i }
        { split($1, user, "/"); split($2, used, "/") }
        !(user[1] in rank) || rank[user[1]] < rank[used[1]]' < <(uses)
    [[ $output == '' ]]
}

@test "no files need each other, even by way of others" {
    uses | tsort >/dev/null
}

@test "the kernel links without the reports and the commands" {
    echo 'int main(void) { return 0; }' >main.c
    read -ra libraries < <(pkg-config --libs libconfig jansson sqlite3 libpcre2-8 nettle)
    cc main.c -Wl,--whole-archive "$BFW_BUILD/core/libbfw-kernel.a" -Wl,--no-whole-archive "${libraries[@]}" -lm
}
