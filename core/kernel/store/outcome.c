#include "store/outcome.h"

#include "base/secrets.h"
#include "base/status.h"

bool outcome_has_failed(const outcome *one)
{
    return one->status != BFW_OK && one->status != BFW_PENDING;
}

json_t *outcome_write(const outcome *one)
{
    AUTO_JSON json_t *stored = json_pack(
        "{s:o, s:b, s:o, s:o, s:o, s:o, s:o, s:o}", "params", value_share(one->params), "finished",
        one->finished, "command", value_share(one->command), "details", value_share(one->details),
        "warnings", value_share(one->warnings), "fingerprint", value_share(one->fingerprint),
        "machine", value_text(identifier_text(&one->machine)), "stale", value_text(one->stale));
    if (one->later_warnings)
        value_set(stored, "later_warnings", value_share(one->later_warnings));
    if (outcome_has_failed(one)) {
        value_set_text(stored, "status", status_name(one->status));
        value_set_text(stored, "reason", one->reason);
        value_set_text(stored, "log", identifier_text(&one->log));
    }
    return secrets_mask_value(stored);
}

outcome outcome_read(const json_t *stored)
{
    return (outcome){
        .status = status_from_name(text_or(value_get_text(stored, "status"), "ok")),
        .reason = text_copy(value_get_text(stored, "reason")),
        .log = identifier_from(value_get_text(stored, "log")),
        .finished = value_get_flag(stored, "finished"),
        .stale = text_copy(value_get_text(stored, "stale")),
        .machine = identifier_from(value_get_text(stored, "machine")),
        .params = json_incref(value_get(stored, "params")),
        .command = json_incref(value_get(stored, "command")),
        .details = json_incref(value_get(stored, "details")),
        .warnings = json_incref(value_get(stored, "warnings")),
        .fingerprint = json_incref(value_get(stored, "fingerprint")),
        .later_warnings = json_incref(value_get(stored, "later_warnings")),
    };
}

void outcome_free(outcome *one)
{
    json_t *values[] = {one->params,   one->command,     one->details,
                        one->warnings, one->fingerprint, one->later_warnings};
    for (size_t i = 0; i < LENGTH(values); i++)
        json_decref(values[i]);
    free(one->reason);
    free(one->stale);
}
