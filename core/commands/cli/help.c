/* The tables of commands and options, and the help that is made from them. */
#include "cli/commands.h"

#include <stdio.h>

#define CAMPAIGN "config set only store reporter "
#define MEASURING CAMPAIGN "fresh retry bundle label "

const command commands[] = {
    {"run", "-c FILE", "measure what the store lacks, and report (the default command)",
     MEASURING "keep-stale gate shard any-machine as-of", 0, 0, command_run},
    {"plan", "-c FILE", "show the cases, their commands, and what is stored, skipped or left",
     CAMPAIGN "range fresh retry keep-stale shard any-machine gate bundle check", 0, 0,
     command_plan},
    {"tune", "-c FILE", "race the cases and confirm the fastest", MEASURING "over", 0, 0,
     command_tune},
    {"bisect", "-c FILE", "find the first slow value of the compared axis", MEASURING "range", 0, 0,
     command_bisect},
    {"submit", "-c FILE --jobs N", "run a configuration on a Slurm cluster", "", 0, 0, NULL},
    {"report", "[INPUT]...", "report stored or imported results",
     "input name sitting " CAMPAIGN "gate bundle label exit-code", 0, SIZE_MAX, command_report},
    {"compare", "[INPUT]...", "compare two commits, machines, sittings, files or settings",
     "input baseline compare show output by ignore classic drift gate name only store reporter "
     "check",
     0, SIZE_MAX, command_compare},
    {"import", "INPUT...", "add stores, bundles or other tools' results to the store",
     "input name store", 0, SIZE_MAX, command_import},
    {"history", "", "list the sittings", "input name store reporter", 0, 0, command_history},
    {"log", "[RUN]", "show the command and output of a run; default: the last that went wrong",
     "input store", 0, 1, command_log},
    {"exclude", "RUN", "leave a run out of the statistics", "undo store", 1, 1, command_exclude},
    {"bundle", "FILE", "pack results for a stranger, as .tar.gz, .tar.zst or .tar",
     "input name label store", 1, 1, command_bundle},
    {"verify", "FILE", "check a bundle", "", 1, 1, command_verify},
    {"plugins", "[NAME]", "list the plugins, or one's parameters and metrics", "check-plugin", 0, 1,
     command_plugins},
    {"init", "[EXAMPLE]", "write a shipped example here", "", 0, 1, command_init},
    {"cache", "", "list what bfw has built, converted or pulled", "prune", 0, 0, command_cache},
    {0},
};

const option_help options[] = {
    {"config", 'c', "FILE", false, "the configuration, or the name of a shipped example"},
    {"set", 0, "NAME=VALUE", true, "set an axis, a variable, a parameter or a dotted setting"},
    {"only", 0, "AXIS=VALUE", true, "keep only these cases, and their baseline"},
    {"store", 0, "PATH", false, "the store (default: bfw.sqlite)"},
    {"reporter", 'r', "NAME[,OPTION=VALUE]", true, "a report, in place of the configured ones"},
    {"fresh", 0, NULL, false, "measure again, and keep the old results too"},
    {"retry", 0, NULL, false, "also run what timed out or ran out of memory"},
    {"keep-stale", 0, NULL, false, "reuse results although the engine or the machine has changed"},
    {"gate", 0, "PERCENT", false,
     "exit 3 if a variant is slower by more than this, 4 if undecided"},
    {"bundle", 0, "FILE", false, "also write a bundle"},
    {"label", 0, "NAME", false, "the host's name in a bundle (default: a pseudonym)"},
    {"shard", 0, "I/N", false, "take part I of N, from 1"},
    {"any-machine", 0, NULL, false, "take a group that any machine has finished as done"},
    {"as-of", 0, "UNIXTIME", false, "--fresh and --retry concern only results from before then"},
    {"range", 0, "A..B", false, "the compared axis: commits of build.source, or integers"},
    {"over", 0, "AXIS,...", true, "race over these axes, within each combination of the others"},
    {"check", 0, NULL, false, "only check that the command can work"},
    {"check", 0, "FILE.so", false, "say what is wrong with a plugin", "check-plugin"},
    {"input", 'i', "INPUT", true,
     "a store, a bundle, another tool's output, or - (default: the store)"},
    {"name", 0, "NAME", false, "the name of the results in the store"},
    {"sitting", 0, "ID", false, "only what this sitting measured"},
    {"exit-code", 0, NULL, false, "exit as `run` would, and with 1 if anything is still to run"},
    {"baseline", 'b', "VALUE", false, "default: the nearest ancestor of master or main with data"},
    {"compare", 'c', "VALUE", false, "default: the newest other commit"},
    {"show", 's', "COLUMN,...", false, "the columns to show"},
    {"output", 'o', "FORMAT", false, "the table's format (default: pipe)"},
    {"by", 0, "COLUMN", false, "compare on a setting, an axis, host, sitting or file"},
    {"ignore", 0, "COLUMN,...", true, "match rows although these differ"},
    {"classic", 0, NULL, false, "print the table of llama.cpp's compare-llama-bench.py"},
    {"drift", 0, "PERCENT", false, "the spread between sittings, for unpaired rows (default: 3%)"},
    {"undo", 0, NULL, false, "count the run again"},
    {"prune", 0, NULL, false, "remove all of it"},
    {"plugin-dir", 0, "DIR", true, "also load the plugins here"},
    {"no-fork", 0, NULL, false, "run plugins inside bfw, for a debugger"},
    {"quiet", 'q', NULL, false, "print only results and errors"},
    {"verbose", 'v', NULL, false, "say more"},
    {"help", 'h', NULL, false, "show this help"},
    {0},
};

void help_print_overview(void)
{
    puts("usage: bfw [COMMAND] [OPTION]...\n\n"
         "Benchmarks LLM inference, and says whether a difference is real.\n\nCommands:");
    for (const command *one = commands; one->name; one++)
        printf("  %-8s  %s\n", one->name, one->summary);
    puts(
        "\n`bfw COMMAND --help` lists a command's options, and `bfw --version` gives the release.\n"
        "To begin: bfw init");
}

void help_print_command(const command *chosen)
{
    printf("usage: bfw %s%s%s [OPTION]...\n\n%s\n\nOptions:\n", chosen->name,
           *chosen->operands ? " " : "", chosen->operands, chosen->summary);
    AUTO_FREE const option_help **own = options_of(chosen);
    for (const option_help **at = own; *at; at++) {
        const option_help *option = *at;
        char letter[] = {'-', option->letter, ',', '\0'};
        AUTO_FREE char *spelling = text_format("%3s --%s %s", option->letter ? letter : "",
                                               option->name, text_or(option->value, ""));
        printf("  %-24s %s\n", spelling, option->help);
    }
}
