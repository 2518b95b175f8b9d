#include "harness.h"

#include "cli/inputs.h"
#include "host/catalog.h"
#include "host/packing.h"
#include "host/services.h"
#include "plan/outputs.h"
#include "report/report.h"
#include "report/tables.h"

#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum { REPORTED_ONE_IN = 9 };

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
    (void)argc, (void)argv;
    setlocale(LC_CTYPE, "C.UTF-8");
    plugin_run_in_process();
    if (!*catalog_all())
        abort();
    return 0;
}

const char *harness_file(const uint8_t *data, size_t size)
{
    static int file;
    static char path[32];
    if (!*path) {
        file = memfd_create("input", 0);
        snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    }
    if (ftruncate(file, 0) || pwrite(file, data, size, 0) != (ssize_t)size)
        abort();
    return path;
}

static void check_message(void *user, message_type type, const void *data, size_t length)
{
    (void)user;
    AUTO_JSON json_t *message = packing_read(data, length);
    if (!message || (type == MESSAGE_DONE && current_hook.fault))
        abort();
}

void harness_read(int32_t (*read)(const bfw_host *, const bfw_input *), const char *subject,
                  const uint8_t *data, size_t size)
{
    AUTO_JSON json_t *parsed = value_parse(subject);
    AUTO_JSON json_t *call = json_pack("{s:i, s:{s:s, s:s}}", "hook", HOOK_READ, "argument", "name",
                                       "input", "path", harness_file(data, size));
    json_object_update(call, parsed);
    worker serving = {.tables.plugin = {BFW_PLUGIN_INIT, .read = read},
                      .pulse = &(pulse){0},
                      .send = check_message};
    worker_serve(&serving, call);
    json_decref(serving.memo);
}

const char *harness_part(const bfw_host *host, const bfw_input *input, size_t index)
{
    const char *part = input->head;
    for (; index && *part; part++)
        index -= *part == '\f';
    return host->text(host->new_text(host->format("%.*s", (int)strcspn(part, "\f"), part)));
}

void harness_report(store *db, size_t choice)
{
    static const char *const reporters[] = {"table", "table,format=csv", "table,format=pipe",
                                            "json",  "json,layout=rows", "html",
                                            "sql",   "sql,layout=rows"};
    failure why;
    CLEANUP(outputs_free) outputs reports = {0};
    if (!outputs_add_flag(&reports, reporters[choice % LENGTH(reporters)], &why)) {
        fprintf(stderr, "%s\n", why.text);
        abort();
    }
    CLEANUP(campaign_list_free) campaign_list campaigns = {0};
    if (!campaign_load(&campaigns, db, &(campaign_query){0}, &why) || !campaigns.count)
        return;
    AUTO_RESULTS result_set *results = report_make(&campaigns, NAN);
    AUTO_JSON json_t *context = json_object();
    value_set(results->json, "data", tables_data(results));
    hook_call call = {HOOK_REPORT, reports.items->options, context, .argument = results->json};
    hook_reply reply = plugin_call(reports.items->reporter, &call);
    hook_reply_free(&reply);
}

static bool drop_record(void *user, const record *one)
{
    (void)user, (void)one;
    return true;
}

void harness_import(const uint8_t *data, size_t size)
{
    failure why;
    CLEANUP(input_close) input file;
    if (!input_open(&file, harness_file(data, size), &why))
        return;
    json_decref(input_quick_revisions(&file, true));
    /* A store and a report cost many times what the parser does, so most inputs go without. */
    if (file.importer && size % REPORTED_ONE_IN) {
        input_each_record(&file, drop_record, NULL, &why);
        return;
    }
    AUTO_STORE store *db = input_as_store(&file, NULL, &why);
    if (db)
        harness_report(db, size);
}
