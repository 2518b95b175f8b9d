#include "cli/help.h"

#include "cli/commands.h"

#include <stdio.h>

#define CAMPAIGN "config set only store reporter "
#define MEASURING CAMPAIGN "fresh retry bundle label "

const command commands[] = {
    /* Bundled plugins claim these lines, and have their help. */
    {"llama-bench", "", "compare settings: put bfw before the llama-bench line that you have"},
    {"llama-server", "", "the same for a llama-server line, under the load of real requests"},
    {"ab", "", "compare the run times of any commands"},
    {"advise", "", "find the model file and the settings that this machine should serve"},
    {"run", "-c FILE", "measure what the store lacks, and report (the default command)",
     MEASURING "keep-stale gate shard any-machine as-of", 0, 0, command_run},
    {"plan", "-c FILE", "show the cases, their commands, and what is stored, skipped or left",
     CAMPAIGN "range fresh retry keep-stale shard any-machine gate bundle check", 0, 0,
     command_plan},
    {"tune", "-c FILE", "search the cases for the best, and confirm it", MEASURING "over race", 0,
     0, command_tune},
    {"bisect", "-c FILE", "find the first slow value of the compared axis", MEASURING "range", 0, 0,
     command_bisect},
    {"submit", "-c FILE --jobs N", "run a configuration on a Slurm cluster", "", 0, 0, NULL},
    {"report", "[INPUT]...", "report stored or imported results",
     "input name sitting " CAMPAIGN "shard gate bundle label exit-code", 0, SIZE_MAX,
     command_report},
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

void help_print_overview(void)
{
    puts("usage: bfw [COMMAND] [OPTION]...\n\n"
         "Benchmarks LLM inference, and says whether a difference is real.\n\n"
         "    bfw llama-bench -m a.gguf -fa 0,1\n"
         "    bfw --set users=1,4 llama-server -m a.gguf -m b.gguf\n"
         "    bfw ab 'gzip -1 -c big' 'zstd -c big'\n"
         "    bfw advise a-Q8_0.gguf a-Q4_K_M.gguf --users 4\n\nCommands:");
    for (const command *one = commands; one->name; one++)
        printf("  %-12s  %s\n", one->name, one->summary);
    puts(
        "\n`bfw COMMAND --help` lists a command's options, and `bfw --version` gives the release.\n"
        "For more than a line can say, `bfw init` writes a configuration.");
}

void help_print_command(const command *chosen)
{
    bool options_last = chosen->most_operands || chosen->run;
    printf("usage: bfw %s%s%s%s%s\n\n%s\n\nOptions:\n", options_last ? "" : "[OPTION]... ",
           chosen->name, *chosen->operands ? " " : "", chosen->operands,
           options_last ? " [OPTION]..." : "", chosen->summary);
    AUTO_FREE const option_help **own = options_of(chosen);
    for (const option_help **at = own; *at; at++) {
        const option_help *option = *at;
        char letter[] = {'-', option->letter, ',', '\0'};
        AUTO_FREE char *spelling = text_format("%3s --%s %s", option->letter ? letter : "",
                                               option->name, text_or(option->value, ""));
        printf("  %-24s %s\n", spelling, option->help);
    }
}
