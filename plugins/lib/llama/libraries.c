#include "libraries.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

int32_t libraries_fingerprint_file(const bfw_host *host, const char *part, const char *path)
{
    if (access(path, F_OK) == 0)
        return host->fingerprint_file(host, part, path,
                                      access(path, R_OK) == 0 ? BFW_BY_CONTENT : BFW_BY_STAT);
    char *target = host->alloc(PATH_MAX);
    if (errno == EACCES)
        host->warn(host,
                   host->format("bfw may not look at %s, so it would not notice a change", path));
    else if (readlink(path, target, PATH_MAX - 1) > 0)
        host->fingerprint(host, part, host->format("a link to %s", target));
    return BFW_OK;
}

int32_t libraries_fingerprint(const bfw_host *host, const char *kind, const char *directory,
                              const char *pattern)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    if (count < 0 && errno == EACCES)
        host->warn(host, host->format("bfw may not list %s, so it would not notice a change of a "
                                      "library there",
                                      directory));
    int32_t status = BFW_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (status == BFW_OK && fnmatch(pattern, name, 0) == 0)
            status = libraries_fingerprint_file(host, host->format("%s %s", kind, name),
                                                host->format("%s/%s", directory, name));
        free(entries[i]);
    }
    free(entries);
    return status;
}
