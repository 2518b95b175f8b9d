/* Tells the formats apart by their content. */
#include "import.h"

#include "formats.h"
#include "kit/text.h"
#include "paste.h"
#include "scenarios.h"

#include <string.h>

/* A verbose log can run for a while before its first result. */
enum { SEARCHED_BYTES = 1 << 20 };

typedef int32_t (*reader)(source *from);

static int32_t refuse_operations_csv(source *from)
{
    const bfw_host *host = from->host;
    return host->stop(host, BFW_FAILED,
                      host->format("%s: the CSV of test-backend-ops holds no timings; run it with "
                                   "--output sql",
                                   from->input->name));
}

/* The exact formats come first: `-o jsonl -oe md` prints each result in both. */
static const struct {
    const char *word, *pattern; /* the word is the quicker to look for */
    reader read;
} text_formats[] = {
    {"\"",
     "\"avg_ts\" *:|\"(mulmat_perf|pp_throughput)\" *:|\\{\\s*\"build_commit\" *:", import_json},
    {"INSERT ", "(?i)\\bINSERT [^(;]{0,200}\\([^;']{0,4000}\\b(avg_ts|op_name)\\b", import_sql},
    {"CREATE TABLE", "(?i)CREATE TABLE [^;]{0,4000}\\b(avg_ts|op_name)\\b", import_sql},
    {"avg_ts", CSV_HEADER, import_csv},
    {"|", TABLE_HEADER, import_text},
    {"\t", TABLE_HEADER, import_text},
    {"±", "\\| *(pp|tg) ?[0-9][^|\\n]*\\|[^|\\n]*±", import_text},
    {SCENARIO_OPENING, "^" SCENARIO_OPENING, import_text},
    {" us/run - ", "\\): +[0-9]+ runs - ", import_text},
    {"backends passed", "^Backend [0-9]+/[0-9]+", import_text},
    {"\"speed_tg\"", "\"n_kv_max\" *:", import_json},
    {"t/s", UNRULED_HEADER, import_text},
    {"op_params", "^\"?backend_name\"?[,;]\"?op_name", refuse_operations_csv},
};

static bool is_database(const bfw_input *input)
{
    return strcmp(input->head, "SQLite format 3") == 0;
}

static const char *beginning(const bfw_host *host, const bfw_input *input)
{
    FILE *file = fopen(input->path, "re");
    if (!file)
        return input->head;
    char *text = host->alloc(SEARCHED_BYTES + 1);
    size_t length = fread(text, 1, SEARCHED_BYTES, file);
    for (size_t i = 0; i < length; i++)
        if (!text[i])
            text[i] = ' ';
    fclose(file);
    return text;
}

static reader find_text_reader(const bfw_host *host, const char *given)
{
    char *text = (char *)host->format("%s", given);
    source_make_plain(text);
    for (size_t i = 0; i < LENGTH(text_formats); i++)
        if (strcasestr(text, text_formats[i].word) && host->match(text_formats[i].pattern, text))
            return text_formats[i].read;
    return NULL;
}

static reader find_reader(const bfw_host *host, const bfw_input *input)
{
    if (is_database(input))
        return import_sqlite;
    reader read = find_text_reader(host, input->head);
    return read ? read : find_text_reader(host, beginning(host, input));
}

int32_t llama_import_recognise(const bfw_host *host, const bfw_input *input)
{
    bool ours = is_database(input) ? import_sqlite_has_results(host, input->path)
                                   : find_reader(host, input) != NULL;
    return ours ? BFW_OK : BFW_SKIPPED;
}

int32_t llama_import_read(const bfw_host *host, const bfw_input *input)
{
    source from;
    reader read = find_reader(host, input);
    if (!read)
        return host->stop(host, BFW_FAILED,
                          host->format("%s: holds no results of llama.cpp", input->name));
    int32_t status = source_open(&from, host, input);
    return status == BFW_OK ? source_finish(&from, read(&from)) : status;
}

int32_t llama_import_list_revisions(const bfw_host *host, const bfw_input *input)
{
    return is_database(input) ? import_sqlite_revisions(host, input) : BFW_SKIPPED;
}
