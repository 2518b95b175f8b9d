# For the suites of a release's frozen data.
# shellcheck disable=SC2016

# Later releases may add keys and reword sentences, but every other value stays.
keeps_the_report() {
    jq -e --slurpfile old report.json '. as $new | $old[0] as $old
        | [$old | paths(type | IN("string", "number", "boolean"))
           | select(all(.[]; IN("notes", "conclusions", "advice") | not)) | . as $path
           | ($old | getpath($path)) as $was | ($new | getpath($path)) as $is
           | select(if $was | type == "number" then ($was - $is | fabs) > 1e-6 * ($was | fabs) else $was != $is end)]
        | if . == [] then true else debug | false end'
}
