#!/usr/bin/env bats
# Packing, checking and reading bundles.
# shellcheck disable=SC2016,SC2154
load common
load scripted

setup() {
    common_setup
    engine 'echo "by $USER in $HOME/models on secret-box with $API_KEY"; echo "speed $1.000"'
    versus '100, 120' 'measure = { rounds = 4; };' 'pass_env = "API_KEY";'
    export HOME=/home/casey USER=casey BFW_HOST=secret-box API_KEY=opensesame
    bfw -q -c t.cfg --bundle b.tar.gz >/dev/null
    mkdir x
    tar -xzf b.tar.gz -C x
}

# The unpacked bundle again as bad.tar, with one file changed, one removed and one added.
spoil_bundle() {
    sed -i 's/120/121/' x/data/runs.jsonl
    rm x/reports/report.txt
    touch x/added
    tar -cf bad.tar -C x .
}

# archive_refused FILE CAUSE
archive_refused() {
    run -2 bfw verify "$1"
    contains "${output#*refused}" "$2"
    run -2 bfw report -i "$1"
}

@test "a bundle holds the configuration and reports, and passes sha256sum" {
    (cd x && sha256sum -c --quiet SHA256SUMS)
    cmp t.cfg x/config/t/t.cfg
    grep -q '<svg' x/reports/report.html
    [[ $(bfw report -i b.tar.gz -r json) == "$(<x/reports/report.json)" ]]
}

@test "a bundle holds the logs, without the user, the machine's name and secrets" {
    grep -q 'by user in ~/models on host-[0-9a-f]* with \[secret\]' x/data/runs.jsonl
    run ! grep -rE 'casey|secret-box|opensesame' x
}

@test "the same results give the same bytes, in each format" {
    for format in tar.gz tar.zst tar; do
        bfw bundle "1.$format"
        bfw -q -c t.cfg --bundle "2.$format" >/dev/null
        cmp "1.$format" "2.$format"
        bfw verify "1.$format"
    done
    cmp 1.tar.gz b.tar.gz
    bfw bundle again.tar -i 1.tar.zst
    cmp again.tar 1.tar
}

@test "importing one's own bundle adds nothing" {
    before=$(sqlite3 bfw.sqlite .dump)
    run -0 bfw import b.tar.gz
    contains "$output" '0 new runs'
    [[ $(sqlite3 bfw.sqlite .dump) == "$before" ]]
}

@test "two machines' bundles compare by host" {
    BFW_HOST=other bfw -q -c t.cfg --store other.sqlite --bundle other.tar.zst --label lab >/dev/null
    bfw import --store both.sqlite b.tar.gz - <other.tar.zst
    holds "$(bfw compare --store both.sqlite --by host -r json)" '[.comparisons[] | [.variant, .paired]] == [["lab", false], ["lab", false]]'
    lacks "$(bfw compare --store both.sqlite --by host)" 'for a firm answer'
}

@test "--name packs one campaign" {
    bfw -q -c t.cfg --set name=second --set v=5,6 >/dev/null
    bfw bundle second.tar --name second
    holds "$(bfw report second.tar -r json)" '[.cases[].axes.v] == [5, 6]'
    [[ $(tar -xOf second.tar data/runs.jsonl | wc -l) == 10 ]]
}

@test "verify names each damaged, missing and extra file" {
    spoil_bundle
    run -1 bfw verify bad.tar
    contains "$output" 'data/runs.jsonl: damaged'
    contains "$output" 'reports/report.txt: missing'
    contains "$output" 'added: extra'
}

@test "a damaged bundle is neither reported nor imported" {
    spoil_bundle
    run -2 bfw report -i bad.tar
    run -2 bfw import --store new.sqlite bad.tar
    [[ $(sqlite3 new.sqlite 'SELECT count(*) FROM runs') == 0 ]]
}

@test "a bundle that is cut short does not verify" {
    head -c 6000 b.tar.gz >cut.tar.gz
    run ! bfw verify cut.tar.gz
}

@test "links, devices, escaping paths and excess are refused with nothing written" {
    python3 - <<'PYTHON'
import tarfile
def bundle(file, *entries):
    with tarfile.open(file, "w:gz") as archive:
        for name, fields in entries:
            entry = tarfile.TarInfo(name)
            for field in fields.items():
                setattr(entry, *field)
            archive.addfile(entry)
bundle("link.tgz", ("a", {"type": tarfile.SYMTYPE, "linkname": "/etc"}))
bundle("device.tgz", ("a", {"type": tarfile.CHRTYPE}))
bundle("absolute.tgz", ("/tmp/a", {}))
bundle("dots.tgz", ("../a", {}))
bundle("entries.tgz", *((str(i), {}) for i in range(10001)))
huge = tarfile.TarInfo("a")
huge.size = 1 << 40
open("size.tgz", "wb").write(huge.tobuf(tarfile.GNU_FORMAT) + bytes(10240))
PYTHON
    before=$(find .. | sort)
    archive_refused link.tgz link
    archive_refused device.tgz device
    archive_refused absolute.tgz absolute
    archive_refused dots.tgz '".."'
    archive_refused entries.tgz 10000
    archive_refused size.tgz '8 GiB'
    [[ $(find .. | sort) == "$before" ]]
}

@test "secrets in variables, short values and URLs, and paths in labels, are left out too" {
    engine 'echo "$2 $3"; echo "$HOME/m.gguf speed 1.000"'
    config 'vars = { HUB_TOKEN = "vartoken"; }; matrix = { v = ["casey", "user"]; };' \
        'args = "${HUB_TOKEN} http://me:urlword@proxy"; env = { DB_PASSWORD = "p\"w1"; };'
    speed_pattern '(?<model>.+) speed (?<value>.+)'
    bfw -q -c t.cfg --store other.sqlite --bundle other.tar >/dev/null
    run ! grep -aE 'vartoken|urlword|"w1|/home/casey' other.tar
    holds "$(bfw report other.tar -r json)" '[.cases[] | [.axes.v, .series[0].labels.model]] == [["casey", "~/m.gguf"], ["user", "~/m.gguf"]]'
}

@test "a stranger's bundle satisfies no resume, and each machine's table names it" {
    bfw import --store mine.sqlite b.tar.gz
    BFW_HOST=mine again --store mine.sqlite
    [[ $(calls) == 10 ]]
    run -0 bfw report --store mine.sqlite
    contains "$output" 'Host = mine'
    contains "$output" 'Host = host-'
}

@test "no bundle is written that could not be read" {
    # In JSON, each of these 6 Mi control characters takes six bytes.
    sqlite3 bfw.sqlite "UPDATE runs SET stdout = printf('%.*c', 6 << 20, char(1)) WHERE rowid = 1"
    cp b.tar.gz before.tar.gz
    run -1 bfw bundle b.tar.gz
    contains "$output" 'past the limit of 32 MiB'
    cmp b.tar.gz before.tar.gz
}
