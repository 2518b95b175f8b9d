#include "cli/claim.h"

#include "base/notice.h"
#include "base/schema.h"
#include "cli/help.h"
#include "host/catalog.h"
#include "system/environment.h"

#define LINE_OPTIONS "print-config set only store reporter fresh gate bundle label"

/* `prefix` and the name say where `text` was typed. */
static bool read_param(const claim *asked, json_t *params, const char *prefix, const char *name,
                       const char *text, failure *why)
{
    const json_t *entry = value_get(plugin_schema(asked->owner), name);
    if (!entry || !text)
        return true;
    AUTO_JSON json_t *typed = value_text(text);
    value_set(params, name, schema_convert(entry, typed, why));
    return value_get(params, name) || FAIL(why, "%s%s: %s", prefix, name, why->text);
}

/* What --set and the line's own options give to the parameters that the plugin declares. */
static json_t *read_params(const claim *asked, bool parsed, failure *why)
{
    const char *culprit;
    AUTO_JSON json_t *params =
        schema_apply(plugin_schema(asked->owner), NULL, "parameter", &culprit, why);
    if (!params || !parsed) /* it may not be this plugin's line at all */
        return value_share_map(params);
    EACH_ITEM (item, value_get(asked->given, "set")) {
        const char *text = json_string_value(item), *equals = strchr(text, '=');
        text += text_starts(text, "params.") ? strlen("params.") : 0;
        AUTO_FREE char *name = text_slice(text, strcspn(text, "="));
        if (!read_param(asked, params, "--set ", name, equals ? equals + 1 : NULL, why))
            return NULL;
    }
    EACH_MEMBER (name, value, asked->given)
        if (!read_param(asked, params, "--", name, json_string_value(value), why))
            return NULL;
    return json_incref(params);
}

static int call(claim *asked, const json_t *more, failure *why)
{
    AUTO_JSON json_t *params = read_params(asked, value_get_flag(more, "parsed"), why);
    if (!params)
        return BFW_FAILED;
    AUTO_JSON json_t *context = json_pack("{s:O, s:b, s:o}", "options", asked->given, "machine",
                                          true, "env", environment_all());
    json_object_update(context, (json_t *)more);
    AUTO_REPLY hook_reply reply = plugin_call(
        asked->owner, &(hook_call){HOOK_CLAIM, params, context, .argument = asked->words});
    EACH_ITEM (warning, reply.warnings)
        notice(NOTICE_WARNING, "%s", json_string_value(warning));
    value_replace(&asked->warnings, value_share(reply.warnings));
    value_replace(&asked->reply, value_share_map(reply.answer.reply));
    if (reply.status != BFW_OK)
        failure_set(why, "%s", text_or(reply.reason, "the plugin gave no reason"));
    return reply.status;
}

bool claim_ask(claim *asked, const json_t *more, failure *why)
{
    return call(asked, more, why) == BFW_OK;
}

typedef struct offer {
    claim *line;
    int *status;
    failure *why;
} offer;

static bool takes_it(plugin *candidate, const void *user)
{
    const offer *made = user;
    made->line->owner = candidate;
    return plugin_has(candidate, HOOK_CLAIM) &&
           (*made->status = call(made->line, NULL, made->why)) != BFW_SKIPPED;
}

static option_help *own_options(const json_t *usage)
{
    option_help *own = NEW(option_help, json_array_size(value_get(usage, "options")) + 1);
    EACH_ITEM (option, value_get(usage, "options"))
        own[option_index] =
            (option_help){value_get_text(option, "name"), .value = value_get_text(option, "value"),
                          .help = text_or(value_get_text(option, "help"), "")};
    return own;
}

/* The plugin has replied with its usage, so bfw reads the options and asks again. */
static bool read_by_usage(claim *asked, char **words, char **name, failure *why)
{
    AUTO_JSON json_t *usage = value_share(value_get(asked->reply, "usage"));
    AUTO_FREE option_help *own = own_options(usage);
    const command form = {*name,
                          text_or(value_get_text(usage, "operands"), ""),
                          text_or(value_get_text(usage, "summary"), ""),
                          LINE_OPTIONS,
                          1,
                          value_get_flag(usage, "options_first") ? 0 : SIZE_MAX,
                          .own = own};
    memmove(words + 1, words, (name - words) * sizeof *words);
    value_replace(&asked->given, options_parse(&form, words + 1, why));
    if (value_get(asked->given, "help")) {
        help_print_command(&form);
        value_replace(&asked->reply, NULL);
        return true;
    }
    value_replace(&asked->words, json_pack("[o]", value_text(form.name)));
    json_array_extend(asked->words, value_get(asked->given, ""));
    AUTO_JSON json_t *parsed = json_pack("{s:b}", "parsed", true);
    return asked->given && options_apply_common(asked->given, why) && claim_ask(asked, parsed, why);
}

static arguments *read_leading(char **words, char **name, failure *why)
{
    AUTO_FREE char **leading = NEW(char *, name - words + 1);
    memcpy(leading, words, (name - words) * sizeof *words);
    return options_parse(&(command){*name, "", "", LINE_OPTIONS}, leading, why);
}

bool claim_offer(claim *out, char **words, char **name, failure *why)
{
    failure misplaced;
    int status = BFW_SKIPPED;
    *out = (claim){.words = value_words((const char *const *)name),
                   .given = read_leading(words, name, &misplaced)};
    /* A wrong option is the line's fault only if this turns out to be a line. */
    bool readable = out->given && options_apply_common(out->given, &misplaced);
    if (!out->given)
        out->given = json_object();
    out->owner = catalog_search(takes_it, &(offer){out, &status, why});
    if (out->owner && !readable)
        return FAIL(why, "%s", misplaced.text);
    if (status != BFW_OK)
        return false;
    for (char **word = name; *word; word++)
        if (text_valid_length(*word, strlen(*word)) < strlen(*word))
            return FAIL(why, "\"%s\" is not UTF-8, so no configuration can hold it; rename it",
                        value_text_at(out->words, word - name));
    return !value_get(out->reply, "usage") || read_by_usage(out, words, name, why);
}

void claim_free(claim *asked)
{
    json_decref(asked->words);
    json_decref(asked->given);
    json_decref(asked->reply);
    json_decref(asked->warnings);
}
