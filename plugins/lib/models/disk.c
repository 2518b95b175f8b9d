#include "disk.h"

#include "kit/kit.h"
#include "names.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum { MAX_TEXT_BYTES = 8192 };

disk_file disk_stat(const bfw_host *host, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return (disk_file){.error = errno};
    if (!S_ISREG(status.st_mode))
        return (disk_file){.error = S_ISDIR(status.st_mode) ? EISDIR : ESPIPE};
    return (disk_file){
        .exists = true,
        .bytes = status.st_size,
        .stamp =
            host->format("%" PRId64 " bytes, modified %" PRId64 ".%09ld", (int64_t)status.st_size,
                         (int64_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec),
    };
}

static const char *receipt_path(const bfw_host *host, const char *path)
{
    return host->format("%s/.%s.bfw", disk_parent(host, path), names_base(path));
}

disk_file disk_inspect(const bfw_host *host, const char *path)
{
    disk_file file = disk_stat(host, path);
    if (!file.exists)
        return file;
    char target[PATH_MAX] = {0};
    if (readlink(path, target, sizeof target - 1) > 0)
        file.version = host->text(
            host->get(host->match("(?:^|/)blobs/([0-9a-f]{64}|[0-9a-f]{40})$", target), "1"));
    if (file.version)
        return file;

    const bfw_value *receipt = host->parse_json(disk_read_text(host, receipt_path(host, path)));
    const char *stamp = host->text(host->get(receipt, "stamp"));
    if (stamp && strcmp(stamp, file.stamp) == 0) {
        file.version = host->text(host->get(receipt, "version"));
        file.source = host->text(host->get(receipt, "source"));
    }
    return file;
}

int disk_write_receipt(const bfw_host *host, const char *path, const char *content,
                       const char *source, const char *version)
{
    bfw_value *receipt = host->new_map();
    host->put(receipt, "source", host->new_text(source));
    host->put(receipt, "version", host->new_text(version));
    host->put(receipt, "stamp", host->new_text(disk_stat(host, content).stamp));
    return disk_write_text(host, receipt_path(host, path), host->to_json(receipt, 0));
}

int disk_write_text(const bfw_host *host, const char *path, const char *text)
{
    const char *temporary = host->format("%s.%d.tmp", path, (int)getpid());
    FILE *file = fopen(temporary, "we");
    if (!file)
        return errno;
    int error = fputs(text, file) < 0 || fflush(file) != 0 || fsync(fileno(file)) != 0 ? errno : 0;
    if (fclose(file) != 0 && !error)
        error = errno;
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

int disk_publish(const char *partial, const char *path)
{
    int descriptor = open(partial, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int error = fsync(descriptor) != 0 || rename(partial, path) != 0 ? errno : 0;
    close(descriptor);
    return error;
}

int disk_make_directory(const bfw_host *host, const char *path)
{
    if (mkdir(path, 0777) == 0 || errno == EEXIST)
        return 0;
    if (errno != ENOENT)
        return errno;
    int error = disk_make_directory(host, disk_parent(host, path));
    if (error)
        return error;
    return mkdir(path, 0777) == 0 || errno == EEXIST ? 0 : errno;
}

const char *disk_read_text(const bfw_host *host, const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return "";
    char *text = host->alloc(MAX_TEXT_BYTES + 1);
    text[fread(text, 1, MAX_TEXT_BYTES, file)] = '\0';
    fclose(file);
    return text;
}

const bfw_value *disk_glob(const bfw_host *host, const char *prefix, const char *pattern)
{
    char *literal = host->alloc(2 * strlen(prefix) + 1), *end = literal;
    for (const char *at = prefix; *at; at++) {
        if (strchr("*?[\\", *at))
            *end++ = '\\';
        *end++ = *at;
    }
    bfw_value *paths = host->new_list();
    glob_t found = {0};
    if (glob(host->format("%s%s", literal, pattern), 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            host->push(paths, host->new_text(found.gl_pathv[i]));
    globfree(&found);
    return paths;
}

const char *disk_absolute(const bfw_host *host, const char *path)
{
    char directory[PATH_MAX];
    if (path[0] == '/' || !getcwd(directory, sizeof directory))
        return path;
    if (strcmp(path, ".") == 0)
        return host->format("%s", directory);
    return host->format("%s/%s", directory, strncmp(path, "./", 2) == 0 ? path + 2 : path);
}

const char *disk_parent(const bfw_host *host, const char *path)
{
    int length = (int)(names_base(path) - path);
    return length ? host->format("%.*s", length > 1 ? length - 1 : 1, path) : ".";
}

const char *disk_setting(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *disk_user_cache(const bfw_host *host, const char *name)
{
    const char *cache = disk_setting("XDG_CACHE_HOME"), *home = disk_setting("HOME");
    if (!cache)
        cache = host->format("%s/.cache", home ? home : ".");
    return disk_absolute(host, host->format("%s/%s", cache, name));
}

const char *model_directory(const bfw_host *host, const char *models_dir)
{
    static const char *const variables[] = {"LLAMA_CACHE", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE"};
    const char *directory = models_dir;
    for (size_t i = 0; !directory && i < LENGTH(variables); i++)
        directory = disk_setting(variables[i]);
    if (!directory && disk_setting("HF_HOME"))
        directory = host->format("%s/hub", disk_setting("HF_HOME"));
    return directory ? disk_absolute(host, directory) : disk_user_cache(host, "huggingface/hub");
}

int32_t model_make_room(const bfw_host *host, const char *directory, int64_t bytes)
{
    struct statvfs disk;
    int error = disk_make_directory(host, directory);
    if (!error && access(directory, W_OK) != 0)
        error = errno;
    if (error)
        return host->stop(host, BFW_FAILED,
                          host->format("cannot write to %s: %s; set models_dir to a directory "
                                       "that you can write",
                                       directory, strerror(error)));
    if (statvfs(directory, &disk) != 0 || disk.f_blocks == 0) /* some file systems do not say */
        return BFW_OK;
    double free_bytes = (double)disk.f_bavail * (double)disk.f_frsize;
    if ((double)bytes <= free_bytes)
        return BFW_OK;
    return host->stop(host, BFW_FAILED,
                      host->format("not enough space in %s: %s needed, %s free; free some, or set "
                                   "models_dir to a larger disk",
                                   directory, text_of_bytes(host, (int64_t)bytes),
                                   text_of_bytes(host, (int64_t)free_bytes)));
}
