/* A bundle whose sums are right and whose rows are anything. Each line is "TABLE {row}". */
#include "harness.h"
#include "store/tables.h"

static void add_row(store *db, char *line)
{
    const char *name = strsep(&line, " ");
    AUTO_JSON json_t *row = line ? value_parse(line) : NULL;
    for (const char *const *table = store_tables; *table && json_is_object(row); table++)
        if (text_equal(*table, name))
            store_put_row(db, *table, row);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    failure why;
    AUTO_STORE store *db = store_open_scratch(&why);
    if (!db)
        abort();
    AUTO_FREE char *text = text_slice((const char *)data, size);
    store_begin(db);
    for (char *rest = text, *line; (line = strsep(&rest, "\n"));)
        add_row(db, line);
    if (store_commit(db, &why))
        harness_report(db, size);
    return 0;
}
