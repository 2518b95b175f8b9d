# Pages made by bfw, and read in headless Chromium. Load it after common.

# configure ARGS: writes test.cfg, for the scripted engine with these arguments. The rest of the
# configuration comes from standard input.
configure() {
    cat >test.cfg <<END
runner = "command";
params = {
  command = ["$DATA/html/engine"];
  args = $1;
  metrics = ({ name = "tok_s"; unit = "tok/s"; better = "higher";
               pattern = "^(?<test>.*): (?<value>[-.0-9]+) tok/s"; });
  oom = "out of memory";
};
reports = ({ reporter = "html"; path = "page.html"; }, { reporter = "json"; path = "report.json"; });
$(cat)
END
}

# browse STEP...: see tests/data/html/browser.py. Sets `seen` to its answers.
browse() {
    command -v chromium >/dev/null || missing chromium
    seen=$(HOME=$BATS_TEST_TMPDIR timeout 200 python3 "$DATA/html/browser.py" "$@")
}

# look [STEP...]: sets `page` to the facts of page.html, which must be sound on a desktop and on a
# phone, and `seen` to the answers of any further steps.
look() {
    browse width=360 open=page.html facts width=1100 open=page.html facts "$@"
    holds "$(jq '.[:2] | map({errors, requests, crowded, overflows})' <<<"$seen")" \
        'all(. == {errors: [], requests: [], crowded: [], overflows: false})'
    page=$(jq -c '.[1]' <<<"$seen")
    seen=$(jq -c '.[2:]' <<<"$seen")
}

# chart KIND [N]: prints the facts of the page's first, or Nth, chart of that kind.
chart() {
    jq -c --arg kind "$1" "[.charts[] | select(.kind == \$kind)][${2:-0}]" <<<"$page"
}
