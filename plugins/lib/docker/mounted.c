#include "mounted.h"

#include "container.h"
#include "kit/kit.h"
#include "llama/libraries.h"
#include "mounts.h"

#include <sys/stat.h>
#include <unistd.h>

static const char LIBRARIES[] = "lib*.so*";

static int32_t fingerprint_program(const bfw_host *host, const char *program)
{
    const char *bin_dir = container_bin_dir(host), *directory = mounts_host_path(host, bin_dir);
    const char *path = mounts_host_path(host, host->format("%s/%s", bin_dir, program));
    const char *single = mounts_host_path(host, host->format("%s/llama", bin_dir));
    if (path && access(path, F_OK) != 0 && single && access(single, F_OK) == 0)
        path = single;
    if (mounts_in_named_volume(host, bin_dir))
        host->warn(host,
                   host->format("%s lies in a named volume, which keeps its programs whatever "
                                "the image, and bfw would not notice a change of them; mount "
                                "a directory, as in ./DIR:%s",
                                bin_dir, bin_dir));
    int32_t status = BFW_OK;
    if (path && access(path, F_OK) != 0) /* for the host's message */
        status = host->fingerprint_file(host, "program", path, BFW_BY_CONTENT);
    else if (path)
        status = libraries_fingerprint_file(host, "program", path);
    if (status == BFW_OK && directory)
        status = libraries_fingerprint(host, "library", directory, LIBRARIES);
    return status;
}

/* Where else libraries may be, in the container: an installed build has them beside its bin. */
static const bfw_value *other_places(const bfw_host *host)
{
    static const char *const variables[] = {"LD_LIBRARY_PATH", "LD_PRELOAD", "GGML_BACKEND_PATH"};
    const bfw_value *env = host->get(host->context, "case_env"), *given = mounts_given(host);
    const bfw_value *prefix = host->match("\\A(.*)/bin/?\\z", container_bin_dir(host));
    bfw_value *places = host->new_list();
    if (prefix)
        words_add(host, places, host->format("%s/lib", member_text(host, prefix, "1")),
                  host->format("%s/lib64", member_text(host, prefix, "1")));
    for (size_t i = 0; i < LENGTH(variables); i++)
        words_extend(host, places,
                     host->words(words_split(host, text_at(host, env, variables[i]), ": ")));
    EACH_MEMBER (target, given)
        words_add(host, places, target, NULL);
    return places;
}

/* Only what could be run counts, since a wrapper may also name a file that it writes. */
static int32_t fingerprint_wrap(const bfw_host *host)
{
    const char *cwd = text_at(host, host->params, "cwd");
    const char *line = words_join(host, host->get(host->params, "wrap"), " ");
    int32_t status = BFW_OK;
    for (const char *const *word = host->words(words_split(host, line, " \t\n;&|()'\""));
         *word && status == BFW_OK; word++) {
        const char *path = mounts_host_path(
            host, **word == '/' || !cwd ? *word : host->format("%s/%s", cwd, *word));
        struct stat file;
        if (path && stat(path, &file) == 0 && S_ISREG(file.st_mode) &&
            (file.st_mode & S_IXUSR || host->match("\\.(sh|bash|py)\\z", path)))
            status = libraries_fingerprint_file(host, host->format("wrap %s", *word), path);
    }
    return status;
}

int32_t mounted_fingerprint(const bfw_host *host, const char *program)
{
    int32_t status = fingerprint_program(host, program);
    if (status == BFW_OK)
        status = fingerprint_wrap(host);
    const char *bin_dir = container_bin_dir(host);
    for (const char *const *place = host->words(other_places(host)); *place && status == BFW_OK;
         place++) {
        const char *path = mounts_host_path(host, *place);
        if (!path || text_is(*place, bin_dir) || text_is(host->format("%s/", *place), bin_dir))
            continue;
        const char *part = host->format("library %s", *place);
        status = host->match("\\.so(\\.[0-9.]+)?\\z", *place)
                     ? libraries_fingerprint_file(host, part, path)
                     : libraries_fingerprint(host, part, path, LIBRARIES);
    }
    return status;
}
