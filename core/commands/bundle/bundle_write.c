#include "bundle/bundle.h"

#include "base/digest.h"
#include "base/files.h"
#include "store/tables.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef struct packer {
    struct archive *archive;
    const char *path;
    buffer sums;
    struct sha256_ctx hash;
    int64_t bytes; /* of the table that is being measured */
    int64_t all_bytes, entries;
} packer;

static bool is_gzip(const char *path)
{
    return text_ends(path, ".tar.gz") || text_ends(path, ".tgz");
}

bool bundle_check_path(const char *path, failure *why)
{
    if (!is_gzip(path) && !text_ends(path, ".tar.zst") && !text_ends(path, ".tar"))
        return FAIL(why, "the bundle %s must end in .tar.gz, .tar.zst or .tar", path);
    return files_check_writable(path, why);
}

static bool refuse(const packer *job, failure *why)
{
    int error = archive_errno(job->archive);
    return FAIL(why, "cannot write %s: %s", job->path,
                error > 0 ? strerror(error)
                          : text_or(archive_error_string(job->archive), "unknown fault"));
}

/* What a reader would refuse must not be written, to be found out only when it is needed. */
static bool refuse_excess(const packer *job, const char *excess, failure *why)
{
    return FAIL(
        why, "%s would be past the limit of %s; bundle less with --name, or share the store itself",
        job->path, excess);
}

static bool begin_entry(packer *job, const char *name, int64_t size, failure *why)
{
    if ((job->all_bytes += size) > BUNDLE_MOST_BYTES)
        return refuse_excess(job, "8 GiB of content", why);
    if (++job->entries > BUNDLE_MOST_ENTRIES)
        return refuse_excess(job, "10000 entries", why);
    struct archive_entry *entry = memory_checked(archive_entry_new());
    archive_entry_set_pathname(entry, name);
    archive_entry_set_size(entry, size);
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_perm(entry, 0644);
    archive_entry_set_mtime(entry, 946684800, 0); /* fixed, and late enough for tar not to warn */
    int result = archive_write_header(job->archive, entry);
    archive_entry_free(entry);
    sha256_init(&job->hash);
    return result == ARCHIVE_OK || refuse(job, why);
}

static bool add_data(packer *job, const char *data, size_t length, failure *why)
{
    sha256_update(&job->hash, length, (const uint8_t *)data);
    return !length || archive_write_data(job->archive, data, length) == (la_ssize_t)length ||
           refuse(job, why);
}

static void end_entry(packer *job, const char *name)
{
    buffer_format(&job->sums, "%s  %s\n", digest_finish(&job->hash).hex, name);
}

static bool add_file(packer *job, const char *name, const char *data, size_t length, failure *why)
{
    if (!begin_entry(job, name, (int64_t)length, why) || !add_data(job, data, length, why))
        return false;
    end_entry(job, name);
    return true;
}

static bool measure_row(void *user, const char *table, json_t *row, failure *why)
{
    (void)table;
    packer *job = user;
    AUTO_FREE char *line = value_dump(row, VALUE_COMPACT);
    job->bytes += (int64_t)strlen(line) + 1;
    return strlen(line) <= BUNDLE_LONGEST_ROW || refuse_excess(job, "32 MiB in a row of data", why);
}

static bool pack_row(void *user, const char *table, json_t *row, failure *why)
{
    (void)table;
    AUTO_FREE char *line = value_dump(row, VALUE_COMPACT);
    return add_data(user, line, strlen(line), why) && add_data(user, "\n", 1, why);
}

/* tar needs the size first, so a table is read twice rather than held in memory. */
static bool add_table(packer *job, store *db, const char *table, failure *why)
{
    AUTO_FREE char *name = text_format("data/%s.jsonl", table);
    job->bytes = 0;
    if (!store_each_row(db, table, NULL, measure_row, job, why) ||
        !begin_entry(job, name, job->bytes, why) ||
        !store_each_row(db, table, NULL, pack_row, job, why))
        return false;
    end_entry(job, name);
    return true;
}

static bool pack(packer *job, int file, store *db, const bundle_file *files, size_t file_count,
                 failure *why)
{
    static const char manifest[] = "{\"format\": \"" BUNDLE_FORMAT "\"}\n";
    archive_write_set_format_pax_restricted(job->archive);
    if (is_gzip(job->path)) {
        archive_write_add_filter_gzip(job->archive);
        archive_write_set_filter_option(job->archive, "gzip", "timestamp", NULL);
    } else if (text_ends(job->path, ".zst")) {
        archive_write_add_filter_zstd(job->archive);
    }
    archive_write_set_bytes_in_last_block(job->archive, 1);
    if (archive_write_open_fd(job->archive, file) != ARCHIVE_OK)
        return refuse(job, why);
    bool packed = add_file(job, BUNDLE_MANIFEST, manifest, strlen(manifest), why);
    for (size_t i = 0; i < file_count && packed; i++)
        packed = add_file(job, files[i].name, files[i].content.data, files[i].content.length, why);
    for (const char *const *table = store_tables; *table && packed; table++)
        packed = add_table(job, db, *table, why);
    AUTO_FREE char *sums = text_copy(buffer_view(&job->sums));
    return packed && add_file(job, BUNDLE_SUMS, sums, strlen(sums), why) &&
           (archive_write_close(job->archive) == ARCHIVE_OK || refuse(job, why));
}

bool bundle_write(const char *path, store *db, const bundle_file *files, size_t file_count,
                  failure *why)
{
    AUTO_FREE char *draft = files_draft_path(path);
    AUTO_CLOSE int file = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        return FAIL(why, "cannot write %s: %s", path, strerror(errno));
    packer job = {.archive = memory_checked(archive_write_new()), .path = path};
    bool packed = pack(&job, file, db, files, file_count, why);
    archive_write_free(job.archive);
    buffer_free(&job.sums);
    if (!packed)
        unlink(draft);
    return packed && files_publish(draft, path, why);
}
