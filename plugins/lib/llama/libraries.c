#include "libraries.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <unistd.h>

int32_t libraries_fingerprint(const bfw_host *host, const char *kind, const char *directory,
                              const char *pattern)
{
    struct dirent **entries = NULL;
    int count = scandir(directory, &entries, NULL, alphasort);
    int32_t status = BFW_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (status == BFW_OK && fnmatch(pattern, name, 0) == 0) {
            const char *path = host->format("%s/%s", directory, name);
            if (access(path, R_OK) == 0)
                status = host->fingerprint_file(host, host->format("%s %s", kind, name), path,
                                                BFW_BY_CONTENT);
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}
