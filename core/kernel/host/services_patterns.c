/* The host table's regular expressions. */
#include "base/failure.h"
#include "host/services.h"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

typedef struct pattern {
    pcre2_code *code;
    pcre2_match_data *match;
    json_t *keys; /* of group 1, 2, ... */
} pattern;

static pattern *compiled;
static size_t compiled_count;
static json_t *index_by_text;

static json_t *group_keys(const pcre2_code *code)
{
    uint32_t groups, names, entry_size;
    PCRE2_SPTR entry;
    pcre2_pattern_info(code, PCRE2_INFO_CAPTURECOUNT, &groups);
    pcre2_pattern_info(code, PCRE2_INFO_NAMECOUNT, &names);
    pcre2_pattern_info(code, PCRE2_INFO_NAMEENTRYSIZE, &entry_size);
    pcre2_pattern_info(code, PCRE2_INFO_NAMETABLE, &entry);
    json_t *keys = json_array();
    for (uint32_t group = 1; group <= groups; group++)
        value_push(keys, value_format("%u", group));
    for (; names; names--, entry += entry_size)
        json_array_set_new(keys, (entry[0] << 8 | entry[1]) - 1,
                           value_text((const char *)entry + 2));
    return keys;
}

static const pattern *compile(const char *regex, failure *why)
{
    const json_t *known = value_get(index_by_text, regex);
    if (known)
        return &compiled[json_integer_value(known)];
    int error;
    PCRE2_SIZE offset;
    pcre2_code *code =
        pcre2_compile((PCRE2_SPTR)regex, PCRE2_ZERO_TERMINATED,
                      PCRE2_UTF | PCRE2_MULTILINE | PCRE2_DUPNAMES, &error, &offset, NULL);
    if (!code) {
        PCRE2_UCHAR message[256];
        pcre2_get_error_message(error, message, sizeof message);
        failure_set(why, "%s at offset %zu", (char *)message, (size_t)offset);
        return NULL;
    }
    pcre2_jit_compile(code, PCRE2_JIT_COMPLETE);
    if (!index_by_text)
        index_by_text = json_object();
    value_set(index_by_text, regex, json_integer((json_int_t)compiled_count));
    APPEND(compiled, compiled_count,
           (pattern){code, pcre2_match_data_create_from_pattern(code, NULL), group_keys(code)});
    return &compiled[compiled_count - 1];
}

static int search(const pattern *wanted, const char *text, failure *why)
{
    int found = pcre2_match(wanted->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, 0,
                            wanted->match, NULL);
    if (found == PCRE2_ERROR_JIT_STACKLIMIT)
        found = pcre2_match(wanted->code, (PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, 0, PCRE2_NO_JIT,
                            wanted->match, NULL);
    if (found < PCRE2_ERROR_NOMATCH)
        failure_set(why, "it backtracks too much on this output; simplify it");
    return found;
}

static const bfw_value *match(const char *regex, const char *text)
{
    if (!regex || !text || current_hook.fault)
        return NULL;
    failure why;
    const pattern *wanted = compile(regex, &why);
    int found = wanted ? search(wanted, text, &why) : PCRE2_ERROR_NULL;
    /* Under PCRE2_MATCH_INVALID_UTF, the JIT of PCRE2 10.42 matches no "ö" with \S. */
    if (found <= PCRE2_ERROR_UTF8_ERR1 && found >= PCRE2_ERROR_UTF8_ERR21) {
        text = arena_keep(text_valid(text, strlen(text)));
        found = search(wanted, text, &why);
    }
    if (found < PCRE2_ERROR_NOMATCH) {
        /* Passing this off as "no match" would let a `reject` pattern miss. */
        failure_set(&why, "the pattern %s: %s", regex, why.text);
        hook_fault(why.text);
    }
    if (found < 0)
        return NULL;
    const PCRE2_SIZE *ends = pcre2_get_ovector_pointer(wanted->match);
    json_t *groups = json_object();
    for (size_t group = 1; group < (size_t)found; group++)
        if (ends[2 * group] != PCRE2_UNSET)
            value_set(groups, value_text_at(wanted->keys, group - 1),
                      value_format("%.*s", (int)(ends[2 * group + 1] - ends[2 * group]),
                                   text + ends[2 * group]));
    return arena_keep_value(groups);
}

static const char *check_regex(const char *regex, const bfw_value **groups)
{
    failure why;
    const pattern *checked = compile(text_or(regex, ""), &why);
    json_t *keys = json_array();
    EACH_ITEM (key, checked ? checked->keys : NULL)
        value_push_once(keys, value_share(key));
    const bfw_value *kept = arena_keep_value(keys);
    if (groups)
        *groups = kept;
    return checked ? NULL : arena_keep(text_copy(why.text));
}

void services_add_patterns(bfw_host *host)
{
    host->match = match;
    host->check_regex = check_regex;
}
