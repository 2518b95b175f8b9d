#include "report/results.h"

result_set *results_new(const char *view, const char *title)
{
    json_t *report = json_pack("{s:s, s:[], s:[], s:n, s:[], s:[], s:[], s:[], s:[]}", "format",
                               "bfw-report/1", "conclusions", "notes", "gate", "machines", "cases",
                               "comparisons", "best", "first_bad");
    result_set *results = NEW(result_set, 1);
    results->json =
        json_pack("{s:s, s:o, s:[], s:O, s:O, s:[], s:o, s:[], s:[]}", "view", view, "title",
                  value_text(title), "heading", "conclusions", value_get(report, "conclusions"),
                  "notes", value_get(report, "notes"), "tables", "report", report, "rows", "logs");
    results->gate_notes = json_array();
    return results;
}

void results_free(result_set **results)
{
    if (!*results)
        return;
    json_decref((*results)->json);
    json_decref((*results)->gate_notes);
    free((*results)->pairs);
    free(*results);
}

json_t *results_list(const result_set *results, const char *name)
{
    return value_get(value_get(results->json, "report"), name);
}

json_t *results_case(const result_set *results, size_t index)
{
    return json_array_get(results_list(results, "cases"), index);
}

void results_note(result_set *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    value_push_once(results_list(results, "notes"), value_text(text));
}

void results_conclude(result_set *results, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *text = text_vformat(format, arguments);
    va_end(arguments);
    value_push(results_list(results, "conclusions"), value_text(text));
}

void results_raise_gate(result_set *results, gate least)
{
    static const char *const names[] = {"pass", "inconclusive", "fail"};
    results->gate = least > results->gate ? least : results->gate;
    value_set_text(value_get(results->json, "report"), "gate", names[results->gate]);
}
