#include "mounts.h"

#include "kit/kit.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* llama-bench takes a comma for a sweep, and a mount must not hide the image's own files. */
const char *mounts_path(const bfw_host *host, const char *file)
{
    if (!host->match(",|\\A/(app|bin|dev|etc|lib\\w*|opt|proc|sbin|sys|usr)(/|\\z)", file))
        return file;
    return host->format("/host%s", text_swap(host, file, ',', '_'));
}

/* --mount is a line of CSV; unlike --volume it takes colons, and never creates the source. */
static const char *field(const bfw_host *host, const char *name, const char *path)
{
    if (!strpbrk(path, ",\"\n"))
        return host->format("%s=%s", name, path);
    char *doubled = host->alloc(2 * strlen(path) + 1), *end = doubled;
    for (; *path; path++) {
        if (*path == '"')
            *end++ = '"';
        *end++ = *path;
    }
    return host->format("\"%s=%s\"", name, doubled);
}

/* The source is resolved here, since a cache's symbolic links lead nowhere in the container. */
static void bind(const bfw_host *host, bfw_value *words, const char *path, const char *target,
                 const char *options)
{
    const char *real = realpath(path, host->alloc(PATH_MAX));
    const char *mount = host->format("type=bind,%s,%s%s", field(host, "source", real ? real : path),
                                     field(host, "target", target), options);
    if (!words_have(host, words, mount))
        words_add(host, words, "--mount", mount);
}

static const char *build_directory(const bfw_host *host)
{
    return text_at(host, host->get(host->context, "build"), "dir");
}

/* The client takes only absolute paths for directories, and anything else for a named volume. */
static const char *absolute_volume(const bfw_host *host, const char *volume)
{
    const char *home = getenv("HOME"), *here = getcwd(host->alloc(PATH_MAX), PATH_MAX);
    if (home && strncmp(volume, "~/", 2) == 0)
        return host->format("%s%s", home, volume + 1);
    if (here && host->match("\\A(\\.|[^/:]+/)", volume))
        return host->format("%s/%s", here, volume);
    return volume;
}

void mounts_add(const bfw_host *host, const llama_job *job, bfw_value *words)
{
    const char *const shared[] = {text_at(host, host->context, "work"), build_directory(host)};
    for (size_t i = 0; i < LENGTH(shared); i++)
        if (shared[i] && access(shared[i], F_OK) == 0)
            bind(host, words, shared[i], shared[i], "");
    if (job->writes)
        bind(host, words, job->writes, mounts_path(host, job->writes), "");
    for (const char *const *file = job->reads; *file; file++)
        bind(host, words, *file, mounts_path(host, *file), ",readonly");
    for (const char *const *volume = host->words(host->get(host->params, "volumes")); *volume;
         volume++)
        words_add(host, words, "--volume", absolute_volume(host, *volume));
}

/* What follows `directory` in `path`, or NULL if that is not inside it. */
static const char *inside(const char *path, const char *directory)
{
    size_t length = directory ? strlen(directory) : 0;
    if (!length || strncmp(path, directory, length) != 0)
        return NULL;
    return path[length] == '/' || path[length] == '\0' ? path + length : NULL;
}

static void add_given(const bfw_host *host, const bfw_value *ends, bfw_value *sources)
{
    if (ends)
        host->put(sources, text_at(host, ends, "target"),
                  host->new_text(absolute_volume(host, text_at(host, ends, "source"))));
}

static const bfw_value *read_volume(const bfw_host *host, const char *volume)
{
    return host->match("\\A(?<source>[^:]+):(?<target>[^:]*?)/?(:|\\z)", volume);
}

const bfw_value *mounts_given(const bfw_host *host)
{
    static const char bound[] = "\\A(?=(.*,)?(source|src)=(?<source>[^,]+))"
                                "(?=(.*,)?(target|destination|dst)=(?<target>[^,]*?)/?(,|\\z))";
    bfw_value *sources = host->new_map();
    EACH_ITEM (volume, host->get(host->params, "volumes"))
        add_given(host, read_volume(host, host->text(volume)), sources);
    for (const char *const *word = host->words(host->get(host->params, "docker_args")); *word;
         word++) {
        const bfw_value *option =
            host->match("\\A(?<name>-v|--volume|--mount)(?:=?(?<value>[^-].*))?\\z", *word);
        const char *name = text_at(host, option, "name");
        const char *value = host->get(option, "value") ? text_at(host, option, "value") : word[1];
        if (name)
            add_given(host,
                      text_is(name, "--mount") ? host->match(bound, value)
                                               : read_volume(host, value),
                      sources);
    }
    return sources;
}

/* It begins with a volume's name, and not with a slash, where only the daemon has the file. */
static const char *source_of(const bfw_host *host, const char *path)
{
    const bfw_value *sources = mounts_given(host);
    const char *innermost = NULL;
    EACH_MEMBER (target, sources)
        if (inside(path, target) && (!innermost || inside(target, innermost)))
            innermost = target;
    if (innermost)
        return host->format("%s%s", text_at(host, sources, innermost), inside(path, innermost));
    return inside(path, build_directory(host)) ? path : NULL;
}

const char *mounts_host_path(const bfw_host *host, const char *path)
{
    const char *source = source_of(host, path);
    return source && *source == '/' ? source : NULL;
}

bool mounts_in_named_volume(const bfw_host *host, const char *path)
{
    return source_of(host, path) && !mounts_host_path(host, path);
}
