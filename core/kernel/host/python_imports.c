#include "host/python_imports.h"

#include "base/files.h"
#include "base/words.h"
#include "system/build.h"

enum { LARGEST_REDIRECT = 1 << 20 };

/* Python looks for modules beside its script first, or in the working directory if it has none.
 * Returns that directory, or NULL if `words` do not start Python so. */
static char *first_import_directory(const json_t *words, const char *cwd, const char **script)
{
    bool in_python = false;
    for (size_t i = 0; i < json_array_size(words); i++) {
        const char *word = text_or(value_text_at(words, i), "");
        if (!in_python) {
            in_python = text_starts(path_name(word), "python") && !strchr(word, '=');
        } else if (text_equal(word, "-P") || text_equal(word, "-I")) {
            return NULL;
        } else if (text_equal(word, "-m") || text_equal(word, "-c")) {
            return realpath(cwd, NULL);
        } else if (text_ends(word, ".py")) {
            AUTO_FREE char *path = path_join(cwd, word), *real = realpath(path, NULL);
            *script = path_name(word);
            return real ? path_directory(real) : NULL;
        }
    }
    return NULL;
}

static bool has_module(const char *directory, const char *name)
{
    AUTO_FREE char *path =
        text_format("%s/%s%s", directory, name, text_ends(name, ".py") ? "" : "/__init__.py");
    return !text_equal(name, "setup.py") && !text_equal(name, "conftest.py") && path_is_file(path);
}

static json_t *python_path(const program_place *place)
{
    const char *search = value_get_text(place->variables, "PYTHONPATH");
    EACH_ITEM (word, place->line)
        if (text_starts(text_or(json_string_value(word), ""), "PYTHONPATH="))
            search = strchr(json_string_value(word), '=') + 1;
    return words_split(text_or(search, ""), ":");
}

/* Those of `directories` that lie in the build. */
static json_t *built_among(const json_t *directories, const char *root)
{
    json_t *built = json_array();
    EACH_ITEM (item, directories)
        if (build_contains(root, json_string_value(item)))
            value_push(built, value_share(item));
    return built;
}

static bool any_has_module(const json_t *directories, const char *name)
{
    EACH_ITEM (directory, directories)
        if (has_module(json_string_value(directory), name))
            return true;
    return false;
}

/* Started in the checkout, Python imports the working tree's package for every ref. */
static void check_first_directory(const bfw_host *host, const char *first, const char *script,
                                  const json_t *built)
{
    AUTO_JSON json_t *names = files_list(first);
    EACH_ITEM (entry, names) {
        const char *name = json_string_value(entry);
        if (text_equal(name, script) || !has_module(first, name) || !any_has_module(built, name))
            continue;
        host->warn(host, host->format("Python finds %s in %s before the build's own; run it "
                                      "with -P, or from ${build.source}",
                                      name, first));
        return;
    }
}

/* The modules at `path`, which is a package, a module without its suffix, or their directory. */
static void add_modules(json_t *modules, const char *path)
{
    AUTO_FREE char *parent = path_directory(path), *file = text_format("%s.py", path_name(path));
    if (has_module(parent, path_name(path)) || has_module(parent, file)) {
        value_push_once(modules, value_text(has_module(parent, file) ? file : path_name(path)));
        return;
    }
    AUTO_JSON json_t *names = files_list(path);
    EACH_ITEM (name, names)
        if (has_module(path, json_string_value(name)))
            value_push_once(modules, value_share(name));
}

/* What `pip install -e` has made importable from the checkout: a .pth file lists directories, and
 * setuptools' finder quotes the packages' paths. */
static void add_editable_modules(json_t *modules, const char *packages, const char *top,
                                 const char *root)
{
    AUTO_JSON json_t *names = files_list(packages);
    EACH_ITEM (entry, names) {
        const char *name = json_string_value(entry);
        AUTO_FREE char *file = path_join(packages, name);
        AUTO_BUFFER buffer text = {0};
        failure unreadable;
        if (!(text_ends(name, ".pth") || text_starts(name, "__editable__")) ||
            !files_read(file, LARGEST_REDIRECT, &text, &unreadable))
            continue;
        AUTO_JSON json_t *words = words_split(buffer_view(&text), "\n'\"");
        EACH_ITEM (word, words) {
            const char *path = json_string_value(word);
            if ((text_equal(path, top) || path_is_below(path, top)) &&
                !build_contains(root, path) && !strstr(path, "/site-packages"))
                add_modules(modules, path);
        }
    }
}

static void check_editable(const bfw_host *host, const json_t *packages, const json_t *built,
                           const char *top, const char *root)
{
    AUTO_JSON json_t *modules = json_array();
    EACH_ITEM (directory, packages)
        add_editable_modules(modules, json_string_value(directory), top, root);
    EACH_ITEM (name, modules)
        if (any_has_module(built, json_string_value(name)))
            return;
    if (json_array_size(modules))
        host->warn(host, host->format("Python has an editable install of %s, and so imports your "
                                      "working tree whatever `ref` is; put the package's directory "
                                      "in ${build.source} on env.PYTHONPATH",
                                      top));
}

void python_imports_warn(const bfw_host *host, const program_files *files,
                         const program_place *place, const char *top, const char *root)
{
    const char *script = NULL;
    AUTO_FREE char *first =
        value_get(place->variables, "PYTHONSAFEPATH")
            ? NULL
            : first_import_directory(place->line, text_or(place->directory, "."), &script);
    AUTO_JSON json_t *searched = python_path(place);
    json_array_extend(searched, files->packages);
    if (first)
        value_push(searched, value_text(first));
    AUTO_JSON json_t *built = built_among(searched, root);
    if (first && !value_has_text(built, first))
        check_first_directory(host, first, script, built);
    if (top)
        check_editable(host, files->packages, built, top, root);
}
