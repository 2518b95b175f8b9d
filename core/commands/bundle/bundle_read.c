#include "bundle/bundle.h"

#include "base/digest.h"
#include "base/files.h"
#include "base/words.h"
#include "store/tables.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <unistd.h>

enum { LONGEST_NAME = 1024, MOST_SUMS_BYTES = 16 << 20, TAR_MAGIC_AT = 257 };

/* One pass over the entries. With a store, rows are added to it. */
typedef struct reader {
    struct archive *archive;
    const char *path;
    store *db;
    size_t *new_runs, entries;
    int64_t bytes;
    json_t *hashes; /* by name; null where the entry could not be read */
    buffer sums, manifest, row;
    char *damage;
} reader;

bool bundle_recognise(const char *path)
{
    char head[TAR_MAGIC_AT + 5] = {0};
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    return file >= 0 && read(file, head, sizeof head) > 0 &&
           (!memcmp(head, "\x1F\x8B", 2) || !memcmp(head, "\x28\xB5\x2F\xFD", 4) ||
            !memcmp(head + TAR_MAGIC_AT, "ustar", 5));
}

static bool check_entry(reader *job, struct archive_entry *entry, const char *name, failure *why)
{
    AUTO_FREE char *fenced = text_format("/%s/", name);
    mode_t type = archive_entry_filetype(entry);
    int64_t size = archive_entry_size(entry);
    const char *fault =
        archive_entry_hardlink(entry) || type == AE_IFLNK ? "is a link"
        : type != AE_IFREG && type != AE_IFDIR            ? "is a device or another special file"
        : *name == '/'                                    ? "has an absolute path"
        : strstr(fenced, "/../")                          ? "has \"..\" in its path"
        : strlen(name) > LONGEST_NAME          ? "has a name longer than the limit of 1024 bytes"
        : ++job->entries > BUNDLE_MOST_ENTRIES ? "is past the limit of 10000 entries"
        : size < 0 || size > BUNDLE_MOST_BYTES - job->bytes
            ? "takes the content past the size limit of 8 GiB"
        : json_object_get(job->hashes, name) ? "appears twice"
                                             : NULL;
    job->bytes += fault ? 0 : size;
    return !fault || FAIL(why, "%s is refused: its entry \"%.200s\" %s", job->path, name, fault);
}

static bool add_rows(reader *job, const char *table, const char *data, size_t length, failure *why)
{
    for (const char *end = data + length; data < end;) {
        const char *newline = memchr(data, '\n', end - data);
        buffer_add(&job->row, data, (newline ? newline : end) - data);
        if (job->row.length > BUNDLE_LONGEST_ROW)
            return FAIL(why, "%s is refused: a row of %s is longer than the limit of 32 MiB",
                        job->path, table);
        if (!newline)
            break;
        AUTO_JSON json_t *row = value_parse(job->row.data);
        if (!json_is_object(row))
            return FAIL(why, "%s: data/%s.jsonl has a line that is no JSON object", job->path,
                        table);
        *job->new_runs += store_put_row(job->db, table, row) && text_equal(table, "runs");
        buffer_cut(&job->row, 0);
        data = newline + 1;
    }
    return store_check(job->db, why);
}

static const char *table_in(const char *name)
{
    for (const char *const *table = store_tables; *table; table++) {
        AUTO_FREE char *expected = text_format("data/%s.jsonl", *table);
        if (text_equal(expected, name))
            return *table;
    }
    return NULL;
}

static bool read_entry(reader *job, const char *name, failure *why)
{
    const char *table = job->db ? table_in(name) : NULL;
    buffer *kept = text_equal(name, BUNDLE_SUMS)       ? &job->sums
                   : text_equal(name, BUNDLE_MANIFEST) ? &job->manifest
                                                       : NULL;
    struct sha256_ctx hash;
    sha256_init(&hash);
    char chunk[1 << 16];
    la_ssize_t length;
    while ((length = archive_read_data(job->archive, chunk, sizeof chunk)) > 0) {
        sha256_update(&hash, length, (const uint8_t *)chunk);
        if (kept && kept->length + length > MOST_SUMS_BYTES)
            return FAIL(why, "%s is refused: %s is larger than the limit of 16 MiB", job->path,
                        name);
        if (kept)
            buffer_add(kept, chunk, length);
        if (table && !add_rows(job, table, chunk, length, why))
            return false;
    }
    value_set_text(job->hashes, name, length < 0 ? NULL : digest_finish(&hash).hex);
    return !job->row.length || add_rows(job, table, "\n", 1, why);
}

static bool read_entries(reader *job, failure *why)
{
    job->hashes = json_object();
    job->archive = memory_checked(archive_read_new());
    archive_read_support_format_tar(job->archive);
    archive_read_support_filter_gzip(job->archive);
    archive_read_support_filter_zstd(job->archive);
    int result = archive_read_open_filename(job->archive, job->path, 1 << 16);
    struct archive_entry *entry;
    while (result >= ARCHIVE_WARN &&
           (result = archive_read_next_header(job->archive, &entry)) != ARCHIVE_EOF) {
        if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
            break;
        const char *name = text_or(archive_entry_pathname(entry), "");
        name += text_starts(name, "./") ? 2 : 0;
        if (!check_entry(job, entry, name, why) ||
            (archive_entry_filetype(entry) == AE_IFREG && !read_entry(job, name, why)))
            return false;
    }
    if (result != ARCHIVE_EOF)
        job->damage = text_copy(text_or(archive_error_string(job->archive), "it cannot be read"));
    return job->entries ||
           FAIL(why, "%s is not a bundle: %s", job->path, text_or(job->damage, "it is empty"));
}

static void reader_free(reader *job)
{
    archive_read_free(job->archive);
    json_decref(job->hashes);
    buffer_free(&job->sums);
    buffer_free(&job->manifest);
    buffer_free(&job->row);
    free(job->damage);
}

static void compare_sums(const reader *job, json_t *problems)
{
    AUTO_JSON json_t *lines = words_split(buffer_view(&job->sums), "\n"), *listed = json_object();
    EACH_ITEM (item, lines) {
        const char *line = json_string_value(item);
        AUTO_FREE char *hash = text_slice(line, strcspn(line, " "));
        const char *name = line + strlen(hash) + strspn(line + strlen(hash), " *");
        name += text_starts(name, "./") ? 2 : 0;
        value_set(listed, name, json_true());
        if (!json_object_get(job->hashes, name))
            value_push(problems, value_format("%s: missing", name));
        else if (!text_equal(value_get_text(job->hashes, name), hash))
            value_push(problems, value_format("%s: damaged", name));
    }
    EACH_MEMBER (name, hash, job->hashes)
        if (!value_get(listed, name) && !text_equal(name, BUNDLE_SUMS))
            value_push(problems, value_format("%s: extra", name));
    for (const char *const *table = store_tables; *table; table++) {
        AUTO_FREE char *name = text_format("data/%s.jsonl", *table);
        if (!value_get(listed, name) && !json_object_get(job->hashes, name))
            value_push(problems, value_format("%s: missing", name));
    }
}

static bool check_entries(const reader *job, json_t *problems, failure *why)
{
    AUTO_JSON json_t *manifest = value_parse(buffer_view(&job->manifest));
    const char *format = value_get_text(manifest, "format");
    if (job->damage)
        value_push(problems, value_format("the archive is cut off or damaged: %s", job->damage));
    if (!json_object_get(job->hashes, BUNDLE_SUMS))
        value_push(problems, value_text(BUNDLE_SUMS ": missing"));
    else
        compare_sums(job, problems);
    return json_array_size(problems) || text_equal(format, BUNDLE_FORMAT) ||
           FAIL(why, "%s has the format %s, and this bfw reads " BUNDLE_FORMAT "; upgrade bfw",
                job->path, text_or(format, "of no bundle"));
}

bool bundle_verify(const char *path, json_t *problems, size_t *file_count, failure *why)
{
    CLEANUP(reader_free) reader job = {.path = path};
    if (!read_entries(&job, why))
        return false;
    *file_count = json_object_size(job.hashes);
    return check_entries(&job, problems, why);
}

bool bundle_import(const char *path, store *db, size_t *new_runs, failure *why)
{
    AUTO_JSON json_t *problems = json_array();
    size_t file_count;
    if (!bundle_verify(path, problems, &file_count, why))
        return false;
    CLEANUP(reader_free) reader job = {.path = path, .db = db, .new_runs = new_runs};
    if (!json_array_size(problems) &&
        (!read_entries(&job, why) || !check_entries(&job, problems, why)))
        return false;
    AUTO_FREE char *listed = words_join(problems, "; ");
    return !*listed || FAIL(why, "%s fails its check: %s", path, listed);
}
