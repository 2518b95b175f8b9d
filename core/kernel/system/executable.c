#include "system/executable.h"

#include "base/files.h"
#include "base/words.h"
#include "system/fingerprint.h"
#include "system/process.h"

#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

enum { LOADER_LIMIT_S = 60 };

/* What the loader has answered already. */
static json_t *libraries;

typedef struct file_head {
    char text[256];
} file_head;

static file_head read_head(const char *path)
{
    file_head head = {{0}};
    AUTO_CLOSE int file = path_is_file(path) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file >= 0 && read(file, head.text, sizeof head.text - 1) < 0)
        head.text[0] = '\0';
    return head;
}

/* The loader knows best which libraries it would choose. */
static json_t *ask_loader(const char *program, const json_t *variables, const char *directory)
{
    /* For a link, ldd would look for $ORIGIN beside the link, and the loader beside its target. */
    AUTO_FREE char *ldd = process_find("ldd", NULL, NULL), *target = realpath(program, NULL);
    AUTO_PROCESS process_result listing = process_run(&(process_request){
        .argv = (const char *[]){text_or(ldd, "ldd"), text_or(target, program), NULL},
        .variables = variables,
        .directory = directory,
        .timeout_s = LOADER_LIMIT_S});
    AUTO_JSON json_t *lines = words_split(listing.out, "\n");
    json_t *paths = json_array();
    EACH_ITEM (item, lines) {
        const char *line = json_string_value(item), *arrow = strstr(line, "=> ");
        const char *path = arrow ? arrow + 3 : line, *address = strrchr(path, '(');
        if (!text_starts(address, "(0x") || address == path)
            continue;
        AUTO_FREE char *file =
            text_format("%s%s%.*s", *path == '/' ? "" : text_or(directory, "."),
                        *path == '/' ? "" : "/", (int)(address - path - 1), path);
        /* A bare name is the kernel's own, or was found by an empty entry of a search path. */
        if (memchr(path, '/', address - path) || path_is_file(file))
            value_push(paths, value_text(file));
    }
    return paths;
}

static void add_dependencies(json_t *paths, const char *program, const json_t *variables,
                             const char *directory, bool nested)
{
    file_head head = read_head(program);
    if (text_starts(head.text, ELFMAG)) {
        /* Hard links of one file each have their own $ORIGIN. */
        AUTO_FREE char *key = text_format("%s %s %s %s %s", program, fingerprint_inode(program).hex,
                                          text_or(directory, ""),
                                          text_or(value_get_text(variables, "LD_LIBRARY_PATH"), ""),
                                          text_or(value_get_text(variables, "LD_PRELOAD"), ""));
        if (!libraries)
            libraries = json_object();
        if (!value_get(libraries, key))
            value_set(libraries, key, ask_loader(program, variables, directory));
        json_array_extend(paths, value_get(libraries, key));
    } else if (text_starts(head.text, "#!") && !nested) {
        head.text[strcspn(head.text, "\n")] = '\0';
        AUTO_JSON json_t *words = words_split(head.text + 2, " \t");
        size_t index = 0;
        if (text_ends(text_or(value_text_at(words, 0), ""), "/env"))
            index = 1 + text_starts(value_text_at(words, 1), "-");
        AUTO_FREE char *interpreter = process_find(text_or(value_text_at(words, index), ""),
                                                   value_get_text(variables, "PATH"), NULL);
        if (interpreter) {
            value_push(paths, value_text(interpreter));
            add_dependencies(paths, interpreter, variables, directory, true);
        }
    }
}

void executable_add_needs(json_t *paths, const char *program, const json_t *variables,
                          const char *directory)
{
    add_dependencies(paths, program, variables,
                     directory && path_is_directory(directory) ? directory : NULL, false);
}

char *executable_displaced_library(const char *program, const json_t *variables,
                                   const char *directory)
{
    AUTO_FREE char *target = realpath(program, NULL);
    if (!target || !executable_is_machine_code(target))
        return NULL;
    AUTO_FREE char *bin = path_directory(target), *prefix = path_directory(bin);
    /* A system's libraries belong to no one program, and are replaced on purpose. */
    if (text_equal(prefix, "/") || text_equal(prefix, "/usr"))
        return NULL;
    AUTO_JSON json_t *plain = value_copy_map(variables), *loaded = json_array(),
                     *own = json_array();
    json_object_del(plain, "LD_LIBRARY_PATH");
    executable_add_needs(loaded, target, variables, directory);
    executable_add_needs(own, target, plain, directory);
    EACH_ITEM (library, loaded) {
        const char *path = json_string_value(library);
        AUTO_FREE char *expected = path_join(bin, path_name(path));
        EACH_ITEM (other, own)
            if (text_equal(path_name(json_string_value(other)), path_name(path)))
                text_assign(&expected, json_string_value(other));
        if (path_is_below(expected, prefix) && path_is_file(expected) && !path_same(expected, path))
            return text_copy(path);
    }
    return NULL;
}

bool executable_has_interpreter(const char *path)
{
    return text_starts(read_head(path).text, "#!");
}

bool executable_is_machine_code(const char *path)
{
    return text_starts(read_head(path).text, ELFMAG);
}

bool executable_is_script(const char *path, const char *previous_word)
{
    static const char *const endings[] = {".sh", ".bash", ".py", ".pl", ".rb",  ".js", ".mjs",
                                          ".ts", ".lua",  ".jl", ".R",  ".awk", ".jar"};
    static const char *const interpreters[] = {"sh",      "bash", "dash", "zsh", "python",
                                               "python3", "perl", "ruby", "node"};
    bool named = false;
    for (size_t i = 0; i < LENGTH(endings); i++)
        named |= text_ends(path, endings[i]);
    for (size_t i = 0; i < LENGTH(interpreters); i++)
        named |= text_equal(path_name(previous_word), interpreters[i]);
    if (!path_is_file(path))
        return false;
    file_head head = read_head(path);
    return named || text_starts(head.text, "#!") ||
           (text_starts(head.text, ELFMAG) && access(path, X_OK) == 0);
}
