#!/usr/bin/env bats
load common
load reporters

FORMATS=(pipe github simple plain grid fancy_grid psql orgtbl jira rst mediawiki html latex latex_booktabs tsv)

# as_tabulate COMMAND...: its tables, in every format, are those of Python's tabulate.
as_tabulate() {
    local format reports=(-r "spy,path=results.json")
    for format in "${FORMATS[@]}"; do
        reports+=(-r "table,format=$format,path=$format")
    done
    "$@" --plugin-dir "$BFW_BUILD/tests/reporters" "${reports[@]}"
    helper oracle results.json "${FORMATS[@]}"
}

@test "every format is laid out as tabulate does, with wide and combining characters" {
    need_python
    measure "Q4_K_M" "通义千问 7B" $'cafe\xcc\x81' "🦙" "a|b" "1e5" "007" "R&D 50%"
    as_tabulate bfw report
}

@test "the classic table stands alone, with empty cells as tabulate prints them" {
    need_python
    jq '[.[] | (., .model_type = "") | (., .build_commit = "bbbb2222")]' "$QUOTES" >rows.json
    as_tabulate bfw compare -i rows.json -b aaaa1111 -c bbbb2222 --classic
    holds "$(cat results.json)" '.view == "classic" and any(.tables[0].rows[]; .[0] == "")'
}

@test "a report has its title, heading and conclusions in the format's own markup" {
    measure a b
    local conclusion
    conclusion=$(jq -r '.conclusions[0] | .[:12]' report.json)
    run -0 bfw report -r table,format=pipe
    [[ ${lines[0]} == "### "* ]]
    contains "$output" $'\n\n'"$conclusion"
    run -0 bfw report -r table,format=html
    contains "$output" "<p>$conclusion"
    run -0 bfw report -r table,format=latex
    [[ ${lines[0]} == '\section*{'* ]]
    contains "$output" 'tok\_s'
}

# shellcheck disable=SC2016 # the names are meant literally
@test "names stay text in cells and in the sentences around them" {
    measure '<b>x</b>' '[a](b) *c* `d` e|f' '{{t}} [[l]] \input{z} $5 #6'
    run -0 bfw report -r table,format=pipe
    contains "$output" '| &lt;b>x&lt;/b> '
    contains "$output" '| [a\](b) \*c\* \`d\` e\|f '
    lacks "$output" '<b>'
    run -0 bfw report -r table,format=html
    contains "$output" '&lt;b&gt;x&lt;/b&gt;'
    lacks "$output" '<b>'
    run -0 bfw report -r table,format=latex
    contains "$output" '\textbackslash{}input\{z\} \$5 \#6'
    contains "$output" $'\n {[}a](b)'
    lacks "$output" '\input'
    run -0 bfw report -r table,format=mediawiki
    contains "$output" '&#123;&#123;t&#125;&#125; &#91;&#91;l]]'
    lacks "$output" '<b>'
    run -0 bfw report -r table,format=jira
    contains "$output" '\{\{t\}\} \[\[l\]\] &#92;input'
    run -0 bfw report -r table,format=rst
    contains "$output" '\*c\* \`d\` e\|f'
    run -0 bfw report -r table,format=orgtbl
    contains "$output" 'e\vert{}f'
    lacks "$output" '[[l'
}

# shellcheck disable=SC2016 # the backticks are meant literally
@test "a command in a Markdown note is code, and a name beside it stays text" {
    measure plain '`d` `a <b>` `a *b*` x`a b` ``a b``'
    local run
    run=$(jq -r '.cases[1].runs[-1].id' report.json)
    bfw exclude "$run"
    run -0 bfw report -r table,format=pipe
    contains "$output" "; \`bfw exclude --undo $run\` brings it back"
    contains "$(grep -F 'brings it back' <<<"$output")" '\`d\` \`a &lt;b>\` \`a \*b\*\` x\`a b\` \`\`a b\`\`'
}

@test "a name that starts with a blank does not make its conclusion a command" {
    measure plain ' <b>x</b>'
    bfw exclude "$(jq -r '.cases[1].runs[-1].id' report.json)"
    run -0 bfw report -r table,format=pipe
    contains "$output" $']\n\n&lt;b>x&lt;/b> '
    lacks "$output" '<b>'
}

@test "control characters are spelt out in every format" {
    measure $'red\e[31m' $'two\nlines' $'csi\xc2\x9b2J' $'back\xe2\x80\xaewards'
    local format
    for format in text csv "${FORMATS[@]}"; do
        run -0 bfw report -r "table,format=$format"
        lacks "$output" $'\e'
        lacks "$output" $'\xc2\x9b'
        lacks "$output" $'\xe2\x80\xae'
        contains "$output" 'x1b'
        [[ $format == csv ]] || contains "$output" 'two lines'
    done
}

@test "csv gives names back as they were, and nothing but the data" {
    local name=$'pat\'s "best", v2|x\\y\nz'
    measure plain "$name"
    bfw report -r table,format=csv,path=out.csv
    run -0 sqlite3 -json :memory: '.import --csv out.csv t' 'SELECT * FROM t'
    name=$name holds "$output" '[.[].model] | unique == [env.name, "plain"]'
    holds "$output" 'any(.[][]; . == "1234.5")'
}

@test "csv and tsv hold no formula, and numbers stay numbers" {
    measure '=1+1' '@SUM(A1)' '-2+3' ' +cmd' '-1.5e-3' '"=2"'
    run -0 bfw report -r table,format=csv
    local cell
    for cell in "'=1+1" "'@SUM(A1)" "'-2+3" "' +cmd" "-1.5e-3"; do
        contains "${output//$'\n'/,}" ",$cell,"
    done
    run -0 bfw report -r table,format=tsv
    contains "$output" "'=1+1"
    contains "$output" "'\"=2\""
    lacks "$output" "'-1.5e-3"
}

@test "the text fits any window, and keeps its figures whole" {
    need_python
    measure short "/models/通义千问/a-very-long-name-of-a-model-30B-A3B-Instruct-UD-Q4_K_XL-00001-of-00003.gguf"
    local width figure
    figure=$(bfw report --plugin-dir "$BFW_BUILD/tests/reporters" -r spy |
        jq -r 'first(.tables[0].rows[0][] | select(test("^123")))')
    [[ -n $figure ]]
    for width in 200 80 60 40 20; do
        NO_COLOR=1 helper window "$width" bfw report >screen
        (($(helper window --widest <screen) <= width))
        (($(grep -cF "$figure" screen) >= 2))
    done
    NO_COLOR=1 helper window 60 bfw report | grep -F 'A wider window also shows: '
}

@test "colour is for terminals alone, and moves nothing" {
    need_python
    measure a b
    helper window 200 env -u NO_COLOR bfw report >coloured
    NO_COLOR=1 helper window 200 bfw report >bare
    contains "$(cat coloured)" $'\e[1m'
    lacks "$(cat bare)" $'\e'
    sed $'s/\e\\[[0-9]*m//g' coloured | cmp - bare
    lacks "$(bfw report)" $'\e'
}

@test "an unknown format is refused before anything runs, with the nearest" {
    cp "$SAMPLES/names.cfg" .
    echo 'matrix = { model = ["a", "b"]; }; reports = ({ reporter = "table"; format = "githb"; });' >>names.cfg
    run -2 bfw -c names.cfg
    contains "$output" 'names.cfg:10:'
    contains "$output" 'did you mean "github"?'
    contains "$output" 'latex_booktabs'
    [[ ! -e bfw.sqlite ]]
}
