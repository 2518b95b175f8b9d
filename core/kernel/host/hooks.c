#include "host/hooks.h"

#include <math.h>

static const struct {
    const char *name;
    size_t offset;
} hooks[HOOK_COUNT] = {
    [HOOK_LOAD] = {"load"},
    [HOOK_CHECK] = {"check", offsetof(hook_tables, plugin.check)},
    [HOOK_DESCRIBE] = {"describe", offsetof(hook_tables, plugin.describe)},
    [HOOK_PREPARE] = {"prepare", offsetof(hook_tables, plugin.prepare)},
    [HOOK_RUN] = {"run", offsetof(hook_tables, plugin.run)},
    [HOOK_REPORT] = {"report", offsetof(hook_tables, plugin.report)},
    [HOOK_RECOGNISE] = {"recognise", offsetof(hook_tables, plugin.recognise)},
    [HOOK_READ] = {"read", offsetof(hook_tables, plugin.read)},
    [HOOK_LIST_REVISIONS] = {"list_revisions", offsetof(hook_tables, plugin.list_revisions)},
    [HOOK_ARRANGE] = {"arrange", offsetof(hook_tables, plugin.arrange)},
    [HOOK_WATCH] = {"watch", offsetof(hook_tables, probe.watch)},
    [HOOK_CAN_SHARE] = {"can_share", offsetof(hook_tables, turns.can_share)},
    [HOOK_TURNS] = {"turns", offsetof(hook_tables, turns.run)},
    [HOOK_CLAIM] = {"claim", offsetof(hook_tables, line.claim)},
};

const char *hook_name(hook_kind kind)
{
    return hooks[kind].name;
}

any_hook hook_find(const hook_tables *tables, hook_kind kind)
{
    any_hook found = NULL;
    if (kind != HOOK_LOAD)
        memcpy((void *)&found, (const char *)tables + hooks[kind].offset, sizeof found);
    return found;
}

static json_t *keep(const json_t *map, const char *key)
{
    return json_incref(value_get(map, key));
}

static char *keep_text(const json_t *map, const char *key)
{
    return text_copy(value_get_text(map, key));
}

json_t *hook_answer_write(const hook_answer *answer)
{
    return json_pack("{s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:O*, s:o, s:b}", "metrics",
                     answer->metrics, "fingerprint", answer->fingerprint, "watched",
                     answer->watched, "unseen", answer->unseen, "command", answer->command,
                     "details", answer->details, "derived", answer->derived, "reply", answer->reply,
                     "refused", value_text(answer->refused), "drafted", answer->drafted);
}

hook_answer hook_answer_read(const json_t *written)
{
    return (hook_answer){
        .metrics = keep(written, "metrics"),
        .fingerprint = keep(written, "fingerprint"),
        .watched = keep(written, "watched"),
        .unseen = keep(written, "unseen"),
        .command = keep(written, "command"),
        .details = keep(written, "details"),
        .derived = keep(written, "derived"),
        .reply = keep(written, "reply"),
        .refused = keep_text(written, "refused"),
        .drafted = value_get_flag(written, "drafted"),
    };
}

void hook_answer_free(hook_answer *answer)
{
    json_t *values[] = {answer->metrics, answer->fingerprint, answer->watched, answer->unseen,
                        answer->command, answer->details,     answer->derived, answer->reply};
    for (size_t i = 0; i < LENGTH(values); i++)
        json_decref(values[i]);
    free(answer->refused);
    *answer = (hook_answer){0};
}

json_t *process_log_write(const process_log *log)
{
    return json_pack("{s:O, s:O*, s:o, s:o, s:o, s:b, s:b, s:b, s:b, s:f, s:f, s:o, s:o}", "argv",
                     log->argv, "variables", log->variables, "directory",
                     value_text(log->directory), "out", value_text(log->out), "err",
                     value_text(log->err), "measured", log->measured, "ok", log->ok, "terminated",
                     log->terminated, "left_work", log->left_work, "began_s", log->began_s,
                     "wall_s", log->wall_s, "cpu_s", value_number(log->cpu_s), "max_rss_bytes",
                     value_number(log->max_rss_bytes));
}

process_log process_log_read(const json_t *written)
{
    return (process_log){
        .argv = keep(written, "argv"),
        .variables = keep(written, "variables"),
        .directory = keep_text(written, "directory"),
        .out = keep_text(written, "out"),
        .err = keep_text(written, "err"),
        .measured = value_get_flag(written, "measured"),
        .ok = value_get_flag(written, "ok"),
        .terminated = value_get_flag(written, "terminated"),
        .left_work = value_get_flag(written, "left_work"),
        .began_s = value_get_number(written, "began_s", 0),
        .wall_s = value_get_number(written, "wall_s", 0),
        .cpu_s = value_get_number(written, "cpu_s", NAN),
        .max_rss_bytes = value_get_number(written, "max_rss_bytes", NAN),
    };
}

void process_logs_free(process_logs *list)
{
    EACH_PROCESS (log, *list) {
        json_decref(log->argv);
        json_decref(log->variables);
        free(log->directory);
        free(log->out);
        free(log->err);
    }
    free(list->items);
    *list = (process_logs){0};
}

json_t *hook_record_write(const record *one)
{
    json_t *spans = json_array();
    EACH_OF (const bfw_span, span, one->spans, one->span_count)
        value_push(spans,
                   json_pack("[oo]", value_number(span->began_s), value_number(span->ended_s)));
    return json_pack("{s:o, s:o, s:o, s:o, s:i, s:o, s:o, s:o}", "stored", record_write(one),
                     "source", record_write_source(one), "time", value_text(one->time), "reason",
                     value_text(one->reason), "status", one->status, "spans", spans, "tokens",
                     value_number(one->tokens), "longer", value_text(one->longer));
}

record hook_record_read(const json_t *written)
{
    record one = record_read(value_get(written, "stored"), value_get(written, "source"));
    one.time = keep_text(written, "time");
    one.reason = keep_text(written, "reason");
    one.status = (int)value_get_integer(written, "status");
    one.tokens = value_get_number(written, "tokens", 0);
    one.longer = keep_text(written, "longer");
    EACH_ITEM (span, value_get(written, "spans"))
        APPEND(one.spans, one.span_count,
               (bfw_span){json_number_value(json_array_get(span, 0)),
                          json_number_value(json_array_get(span, 1))});
    return one;
}
