#include "store/store.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/notice.h"
#include "base/waiting.h"
#include "store/database.h"
#include "store/schema.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <math.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#define SYNC_PERIOD_S 0.5
/* Random ids scatter writes over the indexes, which outgrow the default of 2 MB at 10,000 runs. */
#define WRITING_CACHE "PRAGMA cache_size = -32000"
/* Locks on bytes that SQLite never uses. flock() would collide with its own locks on NFS. */
#define WRITER_BYTE ((off_t)1 << 40)
#define CLEANUP_BYTE (WRITER_BYTE + 2)
enum { BUSY_MS = 60000, CLOSING_BUSY_MS = 2000, APPLICATION_ID_WORD = 17, ZFS_MAGIC = 0x2FC12FC1 };

bool store_recognise(const char *path)
{
    uint32_t header[APPLICATION_ID_WORD + 1];
    AUTO_CLOSE int file = path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    return file >= 0 && files_read_all(file, header, sizeof header) &&
           memcmp(header, "SQLite format 3", 16) == 0 &&
           ntohl(header[APPLICATION_ID_WORD]) == STORE_APPLICATION_ID;
}

static store *new_store(const char *path)
{
    store *db = NEW(store, 1);
    *db = (store){.path = text_copy(path),
                  .writer_lock = -1,
                  .cleanup_lock = -1,
                  .stamp_origin = (double)clock_microseconds() - clock_steady() * 1e6};
    return db;
}

/* A store may come from a stranger, so nothing in its schema is allowed to run. */
static void connect_to(store *db, const char *path, int flags)
{
    AUTO_FREE char *plain = *path ? path_absolute(path) : text_copy("");
    if (sqlite3_open_v2(plain, &db->handle, flags | SQLITE_OPEN_NOMUTEX, NULL) != SQLITE_OK)
        db_fail(db);
    sqlite3_busy_timeout(db->handle, BUSY_MS);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(db->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
}

static bool lock_byte(int file, off_t byte, int command)
{
    struct flock range = {.l_type = F_WRLCK, .l_start = byte, .l_len = 1};
    return fcntl(file, command, &range) == 0 ||
           (errno != EAGAIN && errno != EACCES && errno != EINTR);
}

static bool take_locks(store *db, failure *why)
{
    db->writer_lock = open(db->path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    db->cleanup_lock = db->writer_lock < 0 ? -1 : open(db->path, O_RDWR | O_CLOEXEC);
    if (db->cleanup_lock < 0)
        return FAIL(why, "cannot write the store %s: %s; choose another with --store", db->path,
                    strerror(errno));
    /* A bfw that was killed a moment ago may not have let go yet. */
    for (int attempt = 0; !lock_byte(db->writer_lock, WRITER_BYTE, F_OFD_SETLK); attempt++) {
        if (attempt == 10)
            return FAIL(why,
                        "another bfw is writing to %s; wait for it, or choose another with --store",
                        db->path);
        usleep(30000);
    }
    if (lock_byte(db->cleanup_lock, CLEANUP_BYTE, F_OFD_SETLK))
        return true;
    notice(NOTICE_INFO, "waiting for the processes of an earlier bfw to end");
    return lock_byte(db->cleanup_lock, CLEANUP_BYTE, F_OFD_SETLKW) || FAIL(why, "interrupted");
}

/* A write-ahead log needs shared memory, which network file systems lack. */
static bool is_on_local_disk(int file)
{
    static const unsigned long local[] = {
        EXT4_SUPER_MAGIC,      XFS_SUPER_MAGIC,  BTRFS_SUPER_MAGIC, TMPFS_MAGIC,
        OVERLAYFS_SUPER_MAGIC, F2FS_SUPER_MAGIC, ZFS_MAGIC};
    struct statfs system;
    for (size_t i = 0; i < LENGTH(local); i++)
        if (fstatfs(file, &system) == 0 && (unsigned long)system.f_type == local[i])
            return true;
    return false;
}

static bool prepare_for_writing(store *db, failure *why)
{
    bool empty;
    connect_to(db, db->path, SQLITE_OPEN_READWRITE);
    if (!schema_check_store(db, &empty, why))
        return false;
    db_script(db, WRITING_CACHE);
    if (empty)
        schema_create_store(db);
    db->last_stamp =
        db_integer(db,
                   "SELECT max(last) FROM (SELECT max(stamp) AS last FROM runs UNION ALL "
                   "SELECT max(stamp) FROM outcomes UNION ALL SELECT max(stamp) FROM sittings "
                   "UNION ALL SELECT max(stamp) FROM exclusions)",
                   "");
    db->stamp_origin = fmax(db->stamp_origin, (double)db->last_stamp - clock_steady() * 1e6);
    return store_check(db, why);
}

/* Puts what is committed on the disk, if that is overdue. */
static void sync_log(void *user)
{
    store *db = user;
    if (!db->unsynced || db->failed || clock_steady() - db->synced_at < SYNC_PERIOD_S)
        return;
    sqlite3_file *log = NULL;
    sqlite3_file_control(db->handle, "main", SQLITE_FCNTL_JOURNAL_POINTER, (void *)&log);
    if (log && log->pMethods && log->pMethods->xSync(log, SQLITE_SYNC_NORMAL) != SQLITE_OK) {
        db->failed = true;
        failure_set(&db->error, "cannot write %s to the disk: %s", db->path, strerror(errno));
    }
    db->unsynced = false;
    db->synced_at = clock_steady();
}

store *store_open_writer(const char *path, failure *why)
{
    store *db = new_store(path);
    if (!take_locks(db, why) || !prepare_for_writing(db, why))
        store_close(&db);
    else /* during a long run, the last commit must still reach the disk */
        waiting_add(sync_log, db);
    return db;
}

store *store_open_scratch(failure *why)
{
    store *db = new_store("the temporary store (in $TMPDIR)");
    connect_to(db, "", SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE);
    db_script(db, WRITING_CACHE);
    schema_create_store(db);
    if (!store_check(db, why))
        store_close(&db);
    return db;
}

store *store_open_reader(const char *path, failure *why)
{
    if (!path_is_file(path)) {
        failure_set(
            why, "there is no store %s; run a configuration first, or name one with --store", path);
        return NULL;
    }
    /* Only a crash leaves a journal, and only a writer can roll that back. */
    AUTO_FREE char *journal = text_format("%s-journal", path);
    store *db = new_store(path);
    connect_to(db, path, path_exists(journal) ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY);
    db_script(db, "BEGIN"); /* one snapshot, while a campaign goes on writing */
    bool empty, usable = schema_check_store(db, &empty, why);
    if (!usable || empty)
        store_close(&db);
    return usable && empty ? store_open_scratch(why) : db;
}

void store_close(store **opened)
{
    store *db = *opened;
    if (!db)
        return;
    waiting_remove(db);
    for (size_t i = 0; i < db->statement_count; i++) {
        sqlite3_finalize(db->statements[i].statement);
        free(db->statements[i].sql);
    }
    if (db->handle && db->writer_lock >= 0) {
        /* At rest the store is one plain file, which can be read on a full or read-only disk. */
        sqlite3_busy_timeout(db->handle, CLOSING_BUSY_MS);
        sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
        if (db->last_stamp || db->logging_ahead)
            sqlite3_exec(db->handle, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
    }
    sqlite3_close(db->handle);
    files_close(&db->writer_lock);
    files_close(&db->cleanup_lock);
    free(db->statements);
    free(db->path);
    free(db);
    *opened = NULL;
}

bool store_check(const store *db, failure *why)
{
    return !db->failed || FAIL(why, "%s", db->error.text);
}

int store_cleanup_lock(const store *db)
{
    return db->cleanup_lock;
}

void store_begin(store *db)
{
    if (db->depth++)
        return;
    /* Switched at the first write, so that a bfw with nothing to do leaves the file untouched. */
    if (!db->logging_ahead && db->writer_lock >= 0 && is_on_local_disk(db->writer_lock)) {
        db_script(db, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL");
        db->logging_ahead = true;
    }
    db_run(db, "BEGIN IMMEDIATE", "");
}

/* SQLite would go on writing to a file that nobody can open any more. */
static void check_still_in_place(store *db)
{
    struct stat held, named;
    if (db->failed || fstat(db->writer_lock, &held) != 0 ||
        (stat(db->path, &named) == 0 && named.st_dev == held.st_dev && named.st_ino == held.st_ino))
        return;
    db->failed = true;
    failure_set(&db->error, "the store %s was deleted or moved while bfw ran, so it stops here",
                db->path);
}

bool store_commit(store *db, failure *why)
{
    if (!--db->depth) {
        db_run(db, "COMMIT", "");
        db->unsynced = db->logging_ahead;
        sync_log(db);
        check_still_in_place(db);
    }
    return store_check(db, why);
}

void store_rollback(store *db)
{
    db->depth = 0;
    db->failed = false;
    sqlite3_exec(db->handle, "ROLLBACK", NULL, NULL, NULL);
}

int64_t store_stamp(store *db)
{
    int64_t now = (int64_t)(db->stamp_origin + clock_steady() * 1e6);
    db->last_stamp = now > db->last_stamp ? now : db->last_stamp + 1;
    return db->last_stamp;
}
