#include "base/files.h"
#include "base/notice.h"
#include "base/words.h"
#include "cli/display.h"
#include "cli/help.h"
#include "host/catalog.h"
#include "system/engine.h"
#include "system/installation.h"
#include "system/interrupt.h"
#include "system/keeper_link.h"
#include "system/process.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

/* Or a store opened as descriptor 2 would be written over by the first message. */
static void reserve_standard_descriptors(void)
{
    for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR);
}

/* `bfw NAME` runs bfw-NAME, as git does. Returns only if there is none. */
static void run_external(char **words, failure *why)
{
    AUTO_FREE char *name = text_format("bfw-%s", words[0]),
                   *relative = text_format("lib/bfw/%s", name);
    AUTO_FREE char *bundled = installation_path(relative),
                   *on_path = process_find(name, getenv("PATH"), NULL);
    char *program = strchr(name, '/') ? NULL : path_is_file(bundled) ? bundled : on_path;
    if (program) {
        setenv("BFW_PROGRAM", installation_program(), 1);
        signal(SIGPIPE, SIG_DFL);
        words[0] = program;
        execv(program, words);
        failure_set(why, "cannot run %s: %s", program, strerror(errno));
        return;
    }
    AUTO_JSON json_t *names = json_array();
    for (const command *one = commands; one->name; one++)
        value_push(names, value_text(one->name));
    if (text_ends(words[0], ".cfg"))
        failure_set(why, "a configuration follows -c: bfw -c %s", words[0]);
    else
        words_unknown(why, NULL, "command", words[0], names);
}

static int run_command(const command *chosen, char **words)
{
    failure why;
    AUTO_JSON arguments *given = options_parse(chosen, words, &why);
    if (!given)
        return command_fail(EXIT_USAGE, &why);
    if (value_get(given, "help")) {
        help_print_command(chosen);
        return 0;
    }
    display_open(value_get(given, "quiet")     ? NOTICE_ERROR
                 : value_get(given, "verbose") ? NOTICE_DETAIL
                                               : NOTICE_INFO);
    if (value_get(given, "no-fork"))
        plugin_run_in_process();
    EACH_ITEM (directory, value_get(given, "plugin-dir"))
        if (!catalog_add_directory(json_string_value(directory), &why))
            return command_fail(EXIT_USAGE, &why);
    return chosen->run(given);
}

static const command *find_command(const char *name)
{
    for (const command *one = commands; one->name; one++)
        if (text_equal(one->name, name) && one->run)
            return one;
    return NULL;
}

/* The command may follow options, as in `bfw --store x report`; it moves to the front. */
static void bring_command_forward(char **words)
{
    for (char **word = words; *word; word++) {
        if (**word == '-') {
            for (const option_help *option = options; option->name; option++) {
                bool named = (*word)[1] == '-' ? text_equal(*word + 2, option->name)
                                               : (*word)[1] == option->letter && !(*word)[2];
                if (named) {
                    word += option->value && word[1];
                    break;
                }
            }
            continue;
        }
        char *name = *word;
        if (find_command(name)) {
            memmove(words + 1, words, (word - words) * sizeof *words);
            words[0] = name;
        }
        return;
    }
}

static int dispatch(char **words)
{
    failure why;
    for (char **word = words; *word && **words == '-'; word++)
        if (text_equal(*word, "--version")) {
            puts("bfw " BFW_VERSION);
            return 0;
        }
    if (!words[0] || ((text_equal(words[0], "--help") || text_equal(words[0], "-h") ||
                       text_equal(words[0], "help")) &&
                      !find_command(words[1]))) {
        help_print_overview();
        return words[0] ? 0 : command_fail(EXIT_USAGE, &why);
    }
    if (text_equal(words[0], "help")) {
        help_print_command(find_command(words[1]));
        return 0;
    }
    bring_command_forward(words);
    if (*words[0] == '-')
        return run_command(find_command("run"), words);
    if (find_command(words[0]))
        return run_command(find_command(words[0]), words + 1);
    run_external(words, &why);
    return command_fail(EXIT_USAGE, &why);
}

int main(int argc, char **argv)
{
    (void)argc;
    reserve_standard_descriptors();
    setlocale(LC_CTYPE, "C.UTF-8"); /* and no other category: numbers keep their point */
    value_init();
    interrupt_init();
    engine_init();
    display_open(NOTICE_INFO);
    int code = dispatch(argv + 1);
    catalog_close();
    keeper_stop_all();
    display_clear();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        if (errno != EPIPE)
            notice(NOTICE_ERROR, "cannot write to standard output: %s", strerror(errno));
        code = code ? code : errno == EPIPE ? EXIT_SIGNAL + SIGPIPE : EXIT_WRONG_RESULTS;
    }
    return interrupt_signal() ? EXIT_SIGNAL + interrupt_signal() : code;
}
