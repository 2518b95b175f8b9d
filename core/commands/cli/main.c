#include "base/files.h"
#include "base/notice.h"
#include "base/words.h"
#include "cli/display.h"
#include "cli/help.h"
#include "cli/line.h"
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

/* `bfw NAME` runs bfw-NAME, as git does. Returns true if there is none. */
static bool run_external(char **words, failure *why)
{
    AUTO_FREE char *name = text_format("bfw-%s", words[0]),
                   *relative = text_format("lib/bfw/%s", name);
    AUTO_FREE char *bundled = installation_path(relative),
                   *on_path = process_find(name, getenv("PATH"), NULL);
    char *program = strchr(name, '/') ? NULL : path_is_file(bundled) ? bundled : on_path;
    if (!program)
        return true;
    setenv("BFW_PROGRAM", installation_program(), 1);
    signal(SIGPIPE, SIG_DFL);
    words[0] = program;
    execv(program, words);
    return FAIL(why, "cannot run %s: %s", program, strerror(errno));
}

static int refuse_command(const char *word)
{
    failure why;
    AUTO_JSON json_t *names = json_array();
    for (const command *one = commands; one->name; one++)
        value_push(names, value_text(one->name));
    if (text_ends(word, ".cfg"))
        failure_set(&why, "a configuration follows -c: bfw -c %s", word);
    else
        words_unknown(&why, NULL, "command", word, names);
    return command_fail(EXIT_USAGE, &why);
}

static int run_command(const command *chosen, char **words)
{
    failure why;
    AUTO_JSON arguments *given = options_parse(chosen, words, &why);
    if (value_get(given, "help")) {
        help_print_command(chosen);
        return 0;
    }
    return given && options_apply_common(given, &why) ? chosen->run(given)
                                                      : command_fail(EXIT_USAGE, &why);
}

static const command *find_command(const char *name)
{
    for (const command *one = commands; one->name; one++)
        if (text_equal(one->name, name) && one->run)
            return one;
    return NULL;
}

/* `name` points to the first of `words` that is no option, and it is no command either. */
static int run_other(char **words, char **name)
{
    failure why;
    int code;
    if (name == words && !run_external(words, &why))
        return command_fail(EXIT_USAGE, &why);
    if (line_run(words, name, &code))
        return code;
    return name == words ? refuse_command(*name) : run_command(find_command("run"), words);
}

static int print_help(char *topic)
{
    int code = 0;
    char *words[] = {topic, (char[]){"--help"}, NULL};
    if (find_command(topic))
        help_print_command(find_command(topic));
    else if (!topic || !line_run(words, words, &code))
        help_print_overview();
    return code;
}

static int dispatch(char **words)
{
    /* The command may follow options, as in `bfw --store x report`. */
    char **name = options_skip(words);
    const command *chosen = find_command(*name ? *name : "run");
    for (char **word = words; *word && **words == '-' && (chosen || word < name); word++)
        if (text_equal(*word, "--version")) {
            puts("bfw " BFW_VERSION);
            return 0;
        }
    if (!words[0]) {
        help_print_overview();
        return command_fail(EXIT_USAGE, &(failure){"name a command"});
    }
    if (text_equal(words[0], "--help") || text_equal(words[0], "-h") ||
        text_equal(words[0], "help"))
        return print_help(words[1]);
    if (!chosen)
        return run_other(words, name);
    if (*name) {
        memmove(words + 1, words, (name - words) * sizeof *words);
        words++;
    }
    return run_command(chosen, words);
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
