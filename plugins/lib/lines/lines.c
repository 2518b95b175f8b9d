#include "lines.h"

#include <string.h>

bfw_value *lines_group(const bfw_host *host, bfw_value *map, const char *key)
{
    bfw_value *group = map_copy(host, host->get(map, key));
    host->put(map, key, group);
    return group;
}

const bfw_value *lines_literal(const bfw_host *host, const char *text)
{
    struct draft draft;
    FILE *out = draft_start(&draft);
    for (const char *at = text; *at; at++)
        fprintf(out, text_begins(at, "${") ? "$%c" : "%c", *at);
    return host->new_text(draft_finish(host, &draft));
}

/* Quotes group, and nothing escapes one: a single quote has to stand between double ones. */
static void print_word(FILE *out, const char *word)
{
    const char *quote = !*word || strpbrk(word, " \t\n\r\f\v\"'") ? "'" : "";
    fputs(quote, out);
    for (const char *at = word; *at; at++)
        fprintf(out, *at == '\'' ? "'\"%c\"'" : "%c", *at);
    fputs(quote, out);
}

const bfw_value *lines_command(const bfw_host *host, const bfw_value *words)
{
    struct draft draft;
    FILE *out = draft_start(&draft);
    EACH_ITEM (word, words) {
        fputs(word_index ? " " : "", out);
        print_word(out, host->text(word));
    }
    return lines_literal(host, draft_finish(host, &draft));
}

void lines_compare(const bfw_host *host, bfw_value *config, const char *axis,
                   const bfw_value *values)
{
    host->put(lines_group(host, config, "matrix"), axis, values);
    if (host->count(values) > 1)
        host->put(lines_group(host, config, "compare"), "axis", host->new_text(axis));
}

int32_t lines_reply_json(const bfw_host *host, const char *json)
{
    host->reply(host, host->parse_json(json));
    return BFW_OK;
}

int32_t lines_reply(const bfw_host *host, const char *key, const bfw_value *value)
{
    bfw_value *reply = host->new_map();
    host->put(reply, key, value);
    host->reply(host, reply);
    return BFW_OK;
}

int32_t lines_reply_config(const bfw_host *host, const bfw_value *config, const char *intro)
{
    bfw_value *said = map_copy(host, host->get(config, "params"));
    EACH_MEMBER (axis, host->get(config, "matrix"))
        host->put(said, axis, host->new_bool(true));
    EACH_MEMBER (name, said) {
        /* --set adds to these, unless they are an axis. */
        bool appends = text_is(name, "args") && !host->get(host->get(config, "matrix"), name);
        bool is_set = lines_set(host, name) || lines_set(host, host->format("matrix.%s", name));
        if (!appends && is_set)
            return host->stop(host, BFW_FAILED,
                              host->format("--set %s would replace a part of the line; say it in "
                                           "the line alone, or edit what --print-config prints",
                                           name));
    }
    bfw_value *reply = host->new_map();
    host->put(reply, "config", config);
    host->put(reply, "intro", intro ? words_split(host, intro, "\n") : NULL);
    host->reply(host, reply);
    return BFW_OK;
}

const char *lines_set(const bfw_host *host, const char *name)
{
    const char *found = NULL;
    EACH_ITEM (item, host->get(host->get(host->context, "options"), "set")) {
        const char *text = host->text(item), *bare = text_after(text, "params.");
        const char *rest = text_after(bare ? bare : text, name);
        found = rest && *rest == '=' ? rest + 1 : found;
    }
    return found;
}
