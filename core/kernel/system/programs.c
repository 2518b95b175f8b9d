/*
 * No list of launchers would be complete, so every word of a command that could be run counts as
 * if it were. Counting a file too many costs at worst a measurement.
 */
#include "system/programs.h"

#include "base/files.h"
#include "base/words.h"
#include "system/executable.h"
#include "system/process.h"

#include <unistd.h>

#define SHELL_SYNTAX " \t\r\n;|&()<>`\"'"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* A command while its words are read, from left to right. */
typedef struct reading {
    program_files *files;
    const program_place *place;
    json_t *variables;   /* with the assignments so far */
    json_t *directories; /* where it starts, and wherever a `cd` may have led */
    char *previous;
    bool in_prefix;
    bool wants_script; /* an interpreter was named, and no file since */
    bool in_shell;     /* that interpreter is a shell, whose -e takes no program */
} reading;

static bool is_interpreter(const char *path)
{
    static const char *const names[] = {
        "sh",  "bash", "dash", "zsh", "ksh", "fish", "python",  "perl",  "ruby", "node", "deno",
        "bun", "java", "lua",  "php", "uv",  "npx",  "Rscript", "julia", "make", "awk"};
    const char *name = path_name(path);
    for (size_t i = 0; i < LENGTH(names); i++)
        if (text_starts(name, names[i]) &&
            !name[strlen(names[i]) + strspn(name + strlen(names[i]), "0123456789.")])
            return true;
    return false;
}

/* A venv's interpreter is a link to the system's, so only its place tells two of them apart. */
static void add_packages(program_files *files, const char *interpreter)
{
    AUTO_FREE char *bin = path_directory(interpreter), *top = path_directory(bin);
    AUTO_FREE char *of_venv = path_join(top, "pyvenv.cfg"),
                   *of_conda = path_join(top, "conda-meta");
    if (!path_exists(of_venv) &&
        !(path_exists(of_conda) && text_starts(path_name(interpreter), "python")))
        return;
    AUTO_FREE char *lib = path_join(top, "lib");
    AUTO_JSON json_t *versions = files_list(lib);
    EACH_ITEM (version, versions) {
        AUTO_FREE char *site = text_format("%s/%s/site-packages", lib, json_string_value(version));
        AUTO_FREE char *real =
            text_starts(json_string_value(version), "python") ? realpath(site, NULL) : NULL;
        if (real)
            value_push_once(files->packages, value_text(real));
    }
}

/* `chain` is the program, and then what it needs. */
static void note_interpreter(program_files *files, const char *path, const json_t *chain)
{
    const char *interpreter = is_interpreter(path) ? path : NULL;
    if (executable_has_interpreter(path))
        interpreter = value_text_at(chain, 1);
    else if (access(path, X_OK) == 0 && !executable_is_machine_code(path))
        interpreter = "sh"; /* as for any script without a "#!" */
    if (!interpreter)
        return;
    value_push_once(files->interpreters, value_text(path_name(interpreter)));
    add_packages(files, path);
    add_packages(files, interpreter);
}

static void add_named(reading *job, const char *path)
{
    const program_files *files = job->files;
    if (job->in_prefix || (job->place->scratch && strstr(path, job->place->scratch)))
        return;
    AUTO_JSON json_t *paths = json_pack("[o]", value_text(path));
    if (access(path, X_OK) == 0)
        executable_add_needs(
            paths, path, job->variables,
            value_text_at(job->directories, json_array_size(job->directories) - 1));
    EACH_ITEM (item, paths) {
        const char *one = json_string_value(item);
        bool counted = (files->program && path_same(one, files->program)) ||
                       value_has_text(files->libraries, one);
        EACH_ITEM (script, files->scripts)
            counted = counted || path_same(json_string_value(script), one);
        if (!counted)
            value_push_once(item_index ? files->named_libraries : files->named, value_share(item));
    }
    note_interpreter(job->files, path, paths);
}

/* "$HOME/x", "${BIN}/x" and "~/x", as a shell would read them. */
static char *expand_variables(const reading *job, const char *word)
{
    buffer out = {0};
    if (text_starts(word, "~/")) {
        buffer_text(&out, value_get_text(job->variables, "HOME"));
        word++;
    }
    for (const char *sign; (sign = strchr(word, '$'));) {
        buffer_add(&out, word, sign - word);
        word = sign + 1 + (sign[1] == '{');
        AUTO_FREE char *name = text_slice(word, strspn(word, NAME_CHARACTERS));
        buffer_text(&out, value_get_text(job->variables, name));
        word += strlen(name);
        word += *word == '}';
    }
    buffer_text(&out, word);
    return buffer_take(&out);
}

static bool follows(const reading *job, const char *const *words)
{
    for (; *words; words++)
        if (text_equal(job->previous, *words))
            return true;
    return false;
}

static bool is_code(const reading *job, const char *path)
{
    AUTO_JSON json_t *of_source =
        words_split(".c .cc .cpp .cxx .cu .hip .s .S .h .hh .hpp .hxx .cuh .f90 .rs .go .zig "
                    ".cmake .mk .patch .diff .a .o",
                    " ");
    return job->wants_script || follows(job, (const char *[]){".", "source", NULL}) ||
           executable_is_script(path, job->previous) ||
           (strstr(path_name(path), ".so") && executable_is_machine_code(path)) ||
           (job->place->counts_sources &&
            value_has_text(of_source, text_or(strrchr(path, '.'), "")));
}

static void read_file(reading *job, const char *path)
{
    if (is_code(job, path))
        add_named(job, path);
    if (text_ends(path, "/bin/activate")) {
        AUTO_FREE char *bin = path_directory(path);
        value_set(job->variables, "PATH",
                  value_format("%s:%s", bin, text_or(value_get_text(job->variables, "PATH"), "")));
    }
}

/* A link named cc may lead to one of these, which runs the next cc on the PATH. */
static bool stands_in_for_compiler(const char *path)
{
    AUTO_JSON json_t *names = words_split("ccache sccache distcc icecc", " ");
    AUTO_FREE char *real = realpath(path, NULL);
    return real && value_has_text(names, path_name(real));
}

static void add_rest_of_path(reading *job, const char *name)
{
    bool passed_on = false;
    AUTO_JSON json_t *directories = words_split(value_get_text(job->variables, "PATH"), ":");
    EACH_ITEM (directory, directories) {
        AUTO_FREE char *path = path_join(json_string_value(directory), name);
        if (!path_exists(path)) {
            value_push_once(job->files->shadows, value_text(path));
        } else if (stands_in_for_compiler(path)) {
            passed_on = true;
        } else {
            if (passed_on)
                add_named(job, path);
            return;
        }
    }
}

/* "python -m a.b" runs a/b.py or a/b/__main__.py. */
static void add_module(reading *job, const char *directory, const char *name)
{
    AUTO_FREE char *stem = text_replace(name, ".", "/", false);
    for (const char *const *ending = (const char *[]){".py", "/__main__.py", NULL}; *ending;
         ending++) {
        AUTO_FREE char *path = text_format("%s/%s%s", directory, stem, *ending);
        if (path_is_file(path))
            add_named(job, path);
    }
}

static void read_name(reading *job, const char *name)
{
    if (follows(job, (const char *[]){"-o", "--output", "tee", NULL}))
        return;
    bool is_file = false;
    AUTO_JSON json_t *directories = json_copy(job->directories);
    EACH_ITEM (directory, directories) {
        AUTO_FREE char *path = path_join(json_string_value(directory), name);
        if (follows(job, (const char *[]){"cd", "pushd", "-C", "--chdir", NULL}) &&
            path_is_directory(path)) {
            value_push_once(job->directories, value_text(path));
            if (*job->previous != '-')
                value_set_text(job->variables, "PWD", path);
        }
        if (text_equal(job->previous, "-m"))
            add_module(job, json_string_value(directory), name);
        if (path_is_file(path)) {
            read_file(job, path);
            is_file = true;
        }
    }
    AUTO_FREE char *on_path =
        strchr(name, '/') ? NULL : process_find(name, value_get_text(job->variables, "PATH"), NULL);
    if (on_path) {
        add_named(job, on_path);
        add_rest_of_path(job, name);
    }
    bool is_options_value = !is_file && *job->previous == '-';
    job->wants_script = is_interpreter(name) || (job->wants_script && is_options_value);
    if (is_interpreter(name))
        job->in_shell = text_ends(name, "sh");
}

static void read_token(reading *job, const char *token)
{
    AUTO_FREE char *word = expand_variables(job, token);
    size_t name_length = strspn(word, NAME_CHARACTERS "-:"); /* CMake has -DNAME:TYPE=VALUE */
    if (name_length && word[name_length] == '=') {
        AUTO_FREE char *name = text_slice(word, name_length);
        AUTO_JSON json_t *values = words_split(word + name_length + 1, ":");
        value_set_text(job->variables, name, word + name_length + 1);
        text_assign(&job->previous, name);
        job->wants_script = false;
        EACH_ITEM (value, values)
            read_name(job, json_string_value(value));
    } else if (text_starts(word, "-C") && word[2]) {
        text_assign(&job->previous, "-C");
        read_name(job, word + 2);
    } else if (job->wants_script && text_starts(word, "-m") && word[2]) {
        text_assign(&job->previous, "-m");
        job->wants_script = false;
        read_name(job, word + 2);
    } else if (text_starts(word, "-Wl,")) {
        AUTO_JSON json_t *of_linker = words_split(word, ",");
        EACH_ITEM (piece, of_linker)
            read_name(job, json_string_value(piece));
    } else if (text_equal(job->previous, "--library-path")) { /* the dynamic loader's option */
        value_set_text(job->variables, "LD_LIBRARY_PATH", word);
    } else if (*word && *word != '-') {
        read_name(job, word);
    } else if ((text_ends(word, "c") && word[1] != '-') || text_equal(word, "-m") ||
               (text_equal(word, "-e") && !job->in_shell)) {
        job->wants_script = false; /* its program is the next word itself */
    }
    text_assign(&job->previous, word);
}

/* A word may be a whole script for a shell. What follows ">" there is an output. */
static void read_word(reading *job, const char *word)
{
    read_token(job, word);
    if (!strpbrk(word, SHELL_SYNTAX))
        return;
    bool is_output = false;
    for (const char *at = word; *at;) {
        const char *close = *at == '"' || *at == '\'' ? strchr(at + 1, *at) : NULL;
        size_t length = close ? (size_t)(close - at - 1) : strcspn(at, SHELL_SYNTAX);
        AUTO_FREE char *piece = text_slice(at + (close != NULL), length);
        if (length && !is_output)
            read_word(job, piece);
        is_output = !length && (is_output || *at == '>');
        job->wants_script &= length || strchr(" \t<", *at);
        at += close ? length + 2 : length ? length : 1;
    }
}

static void add_arguments(program_files *out, const char *const *argv, const program_place *place)
{
    executable_add_needs(out->libraries, out->program, place->variables, place->directory);
    for (size_t i = 1; argv[i]; i++) {
        AUTO_FREE char *path = path_join(text_or(place->directory, "."), argv[i]);
        if (!executable_is_script(path, argv[i - 1]))
            continue;
        value_push(out->scripts, value_text(path));
        if (access(path, X_OK) == 0)
            executable_add_needs(out->libraries, path, place->variables, place->directory);
    }
}

bool programs_find(program_files *out, const char *const *argv, const program_place *place,
                   failure *why)
{
    const char *name = argv && argv[0] ? argv[0] : "";
    *out = (program_files){
        process_find(name, value_get_text(place->variables, "PATH"), place->directory),
        json_array(),
        json_array(),
        json_array(),
        json_array(),
        json_array(),
        json_array(),
        json_array()};
    if (!argv || !out->program || !path_is_file(out->program)) {
        text_assign(&out->program, NULL);
        failure_set(why, "cannot run %s: %s", name,
                    strchr(name, '/') ? "no such file; build it, or correct the path"
                                      : "it is not on the PATH; install it, or give its path");
    } else {
        add_arguments(out, argv, place);
    }
    AUTO_JSON json_t *variables = value_copy_map(place->variables),
                     *directories = json_pack("[o]", value_text(text_or(place->directory, ".")));
    AUTO_JSON json_t *line = place->line ? value_share(place->line) : value_words(argv);
    reading job = {out, place, variables, directories, text_copy("")};
    if (out->program)
        add_named(&job, out->program);
    EACH_ITEM (word, line) {
        job.in_prefix = word_index < place->prefix_length;
        AUTO_FREE char *half = text_replace(text_or(json_string_value(word), ""), "`pwd`", "${PWD}",
                                            false),
                       *plain = text_replace(half, "$(pwd)", "${PWD}", false);
        read_word(&job, plain);
    }
    free(job.previous);
    return out->program != NULL;
}

json_t *programs_all(const program_files *files)
{
    json_t *all = json_copy(files->named);
    value_push(all, value_text(files->program));
    json_array_extend(all, files->scripts);
    return all;
}

static void add_part(json_t *parts, const char *part, const json_t *paths, json_t *watched)
{
    AUTO_JSON json_t *prints = json_array();
    identifier print;
    failure unreadable; /* a program can be run without being read */
    EACH_ITEM (path, paths)
        if (fingerprint_file(json_string_value(path), PRINT_CONTENT, watched, &print,
                             &unreadable) ||
            fingerprint_file(json_string_value(path), PRINT_STAT, watched, &print, &unreadable))
            value_push(prints, value_text(print.hex));
    if (json_array_size(prints))
        fingerprint_add_part(parts, part, identifier_of_value(prints).hex);
}

void programs_add_parts(const program_files *files, json_t *parts, json_t *watched)
{
    add_part(parts, PART_NAMED, files->named, watched);
    add_part(parts, PART_NAMED_LIBRARIES, files->named_libraries, watched);
    identifier print;
    failure impossible;
    EACH_ITEM (path, files->shadows)
        fingerprint_file(json_string_value(path), PRINT_PRESENCE, watched, &print, &impossible);
    EACH_ITEM (directory, files->packages) {
        fingerprint_file(json_string_value(directory), PRINT_LISTING, watched, &print, &impossible);
        fingerprint_add_part(parts, PART_PACKAGES,
                             identifier_of_text(json_string_value(directory)).hex);
        fingerprint_add_part(parts, PART_PACKAGES, print.hex);
    }
}

void program_files_free(program_files *files)
{
    free(files->program);
    json_decref(files->libraries);
    json_decref(files->scripts);
    json_decref(files->named);
    json_decref(files->named_libraries);
    json_decref(files->packages);
    json_decref(files->shadows);
    json_decref(files->interpreters);
}
