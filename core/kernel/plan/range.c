#include "plan/range.h"

#include "base/files.h"
#include "plan/overrides.h"
#include "plan/references.h"
#include "system/git.h"

enum { MOST_INTEGERS = 100000 };

static json_t *commit_values(plan *out, const json_t *build, const char *good, const char *bad,
                             failure *why)
{
    const json_t *written = value_get(value_get(out->file.overlay, "build"), "source");
    AUTO_JSON json_t *here = value_text(".");
    if (!written)
        written = value_get(build, "source");
    AUTO_JSON json_t *expanded =
        references_expand(written ? written : here, value_get(out->file.tree, "vars"), why);
    if (!expanded)
        return NULL;
    AUTO_JSON json_t *places =
        json_pack("{s:o}", "config_dir", value_text(out->settings.config_dir));
    AUTO_JSON json_t *filled = references_fill(expanded, places);
    AUTO_FREE char *shown = value_show(filled), *source = path_with_home(shown);
    AUTO_JSON json_t *commits = git_range(source, good, bad, why);
    json_t *values = commits ? json_array() : NULL;
    out->commit_titles = json_object();
    EACH_ITEM (commit, commits) {
        value_push(values, value_share(value_get(commit, "hash")));
        value_set(out->commit_titles, value_get_text(commit, "hash"),
                  value_share(value_get(commit, "subject")));
    }
    return values;
}

/* Build numbers may carry a prefix and zeros, as in b-0900..b-1100, which the values then keep. */
static json_t *integer_values(const char *good, const char *bad, failure *why)
{
    int prefix = *good == '-' ? 0 : (int)strcspn(good, "0123456789");
    int width = good[prefix] == '0' ? (int)strlen(good + prefix) : 1;
    int64_t first, last;
    if (strncmp(good, bad, prefix) != 0 || !text_to_integer(good + prefix, &first) ||
        !text_to_integer(bad + prefix, &last))
        failure_set(why, "%s..%s are not integers; for commits, set build.ref to the compared axis",
                    good, bad);
    else if (last <= first)
        failure_set(why, "the range %s..%s is empty; write the smaller number first", good, bad);
    else if ((double)last - (double)first >= MOST_INTEGERS)
        failure_set(why, "the range has more than the limit of %d values", MOST_INTEGERS);
    else {
        json_t *values = json_array();
        for (int64_t step = 0; step <= last - first; step++)
            value_push(values, prefix || width > 1 ? value_format("%.*s%0*lld", prefix, good, width,
                                                                  (long long)first + step)
                                                   : json_integer(first + step));
        return values;
    }
    return NULL;
}

bool range_apply(plan *out, const char *range, failure *why)
{
    const char *axis = out->settings.compare.axis, *dots = strstr(range, "..");
    if (!dots || dots == range || !dots[2] || dots[2] == '.')
        return FAIL(why, "--range %s: write GOOD..BAD", range);
    if (!axis)
        return FAIL(why,
                    "--range gives the values of the compared axis, and %s has no compare.axis",
                    out->file.path);
    AUTO_FREE char *good = text_slice(range, dots - range), *reference = text_format("${%s}", axis);
    const json_t *build = value_get(value_get(out->file.tree, "params"), "build");
    AUTO_JSON json_t *values = text_equal(value_get_text(build, "ref"), reference)
                                   ? commit_values(out, build, good, dots + 2, why)
                                   : integer_values(good, dots + 2, why);
    if (!values)
        return FAIL(why, "--range: %s", why->text);
    overrides_replace_axis(&out->file, axis, values);
    return true;
}
