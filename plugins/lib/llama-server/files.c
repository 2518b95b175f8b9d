#include "files.h"

#include "kit/kit.h"
#include "llama/flags.h"

#include <limits.h>
#include <stdlib.h>

static const char TAKES_FILES[] =
    "\\A(--(lora|control-vector)(-scaled)?|-mm|--mmproj|-lcs|--lookup-cache-static|-jf|"
    "--(chat-template|grammar|json-schema)-file)\\z";

/* The server would look in the case's `cwd`. */
static const char *locate(const bfw_host *host, const char *name)
{
    const char *cwd = text_at(host, host->params, "cwd");
    char *real = host->alloc(PATH_MAX);
    if (cwd && name[0] != '/' && realpath(host->format("%s/%s", cwd, name), real))
        return real;
    return realpath(name, real);
}

/* A value is a file, or on newer builds a list: "a.gguf,b.gguf" or "a.gguf:0.5,b.gguf:1". */
static const char *read_value(const llama_engine *build, const char *value, named_files *files)
{
    const bfw_host *host = build->host;
    bfw_value *spelt = host->new_list();
    EACH_ITEM (item, words_split(host, value, locate(host, value) ? "" : ",")) {
        const bfw_value *parts =
            host->match("(?s)\\A(?<name>.+?)(?<scale>:-?[0-9.]+)?\\z", host->text(item));
        const char *name = text_at(host, parts, "name"), *path = locate(host, name);
        words_add(host, path ? files->found : files->unseen, path ? path : name, NULL);
        words_add(host, spelt,
                  host->format("%s%s", path ? engine_path(build, path) : name,
                               member_text(host, parts, "scale")),
                  NULL);
    }
    return words_join(host, spelt, ",");
}

named_files files_find(const llama_engine *build, const bfw_value *words)
{
    const bfw_host *host = build->host;
    named_files files = {host->new_list(), host->new_list(), host->new_list()};
    const char *previous = NULL;
    for (const char *const *word = host->words(words); *word; previous = *word++) {
        bool is_file = host->match(TAKES_FILES, previous) && !flags_is_flag(*word);
        words_add(host, files.words, is_file ? read_value(build, *word, &files) : *word, NULL);
    }
    return files;
}

static bool is_model(const bfw_host *host, const char *path)
{
    return host->match("(?i)\\.gguf\\z", path);
}

static int32_t fingerprint(const bfw_host *host, const char *part, const char *path)
{
    return host->fingerprint_file(host, part, path,
                                  is_model(host, path) ? BFW_BY_STAT : BFW_BY_CONTENT);
}

/* Most flags have a variable that does the same. */
static int32_t fingerprint_variables(const bfw_host *host)
{
    const bfw_value *env = host->get(host->params, "env");
    int32_t status = BFW_OK;
    for (const char *name = NULL; status == BFW_OK && (name = host->next_key(env, name));) {
        const char *path = locate(host, member_text(host, env, name));
        if (path && text_begins(name, "LLAMA_ARG_") &&
            (is_model(host, path) || host->match("(?<!_LOG)_FILE\\z", name)))
            status = fingerprint(host, host->format("the file of %s", name), path);
    }
    return status;
}

int32_t files_fingerprint(const llama_engine *build, const bfw_value *words)
{
    const bfw_host *host = build->host;
    named_files files = files_find(build, words);
    EACH_ITEM (name, files.unseen)
        host->warn(host, host->format("args names %s, which is not on this machine, so bfw would "
                                      "not notice a change of it",
                                      host->text(name)));
    int32_t status = fingerprint_variables(host);
    for (size_t i = 0; status == BFW_OK && i < host->count(files.found); i++)
        status =
            fingerprint(host, host->format("file %zu of args", i + 1), host->words(files.found)[i]);
    return status;
}
