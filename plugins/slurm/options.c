#include "options.h"

#include "kit/text.h"

#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* Slurm's own ceiling on MaxArraySize. */
enum { MAX_JOBS = 4000000 };

enum {
    OPTION_CAMPAIGN = 256,
    OPTION_RUN,
    OPTION_BUNDLE,
    OPTION_STORE,
    OPTION_WAIT,
    OPTION_DRY_RUN,
    OPTION_SHARED,
    OPTION_MERGE_ARG,
};

static const struct option known[] = {
    {"config", required_argument, NULL, 'c'},
    {"jobs", required_argument, NULL, 'j'},
    {"wait", no_argument, NULL, OPTION_WAIT},
    {"dry-run", no_argument, NULL, OPTION_DRY_RUN},
    {"shared", no_argument, NULL, OPTION_SHARED},
    {"merge-arg", required_argument, NULL, OPTION_MERGE_ARG},
    {"set", required_argument, NULL, OPTION_CAMPAIGN},
    {"only", required_argument, NULL, OPTION_CAMPAIGN},
    {"gate", required_argument, NULL, OPTION_CAMPAIGN},
    {"plugin-dir", required_argument, NULL, OPTION_CAMPAIGN},
    {"store", required_argument, NULL, OPTION_STORE},
    {"reporter", required_argument, NULL, 'r'},
    {"bundle", required_argument, NULL, OPTION_BUNDLE},
    {"fresh", no_argument, NULL, OPTION_RUN},
    {"retry", no_argument, NULL, OPTION_RUN},
    {"keep-stale", no_argument, NULL, OPTION_RUN},
    {"quiet", no_argument, NULL, 'q'},
    {"verbose", no_argument, NULL, 'v'},
    {"help", no_argument, NULL, 'h'},
    {0},
};

void options_print_help(void)
{
    fputs("usage: bfw submit -c FILE --jobs N [OPTION]... [-- SBATCH_ARGS]\n"
          "\n"
          "Runs a campaign on Slurm: an array of N tasks, each with one shard on a whole node,\n"
          "then a job that merges their stores and writes the reports. Submit again to run what\n"
          "is missing. SBATCH_ARGS go to sbatch for both jobs.\n"
          "\n"
          "  -c FILE            the configuration\n"
          "  -j, --jobs N[%M]   the number of tasks, of which at most M run at once\n"
          "  --wait             show progress, print the report, return the campaign's exit code\n"
          "  --dry-run          print the job scripts and submit nothing\n"
          "  --shared           do not ask for whole nodes; other jobs may disturb the results\n"
          "  --merge-arg WORD   one more sbatch word for the merge job, such as --gres=none\n"
          "\n"
          "As for bfw run: --set, --only, --store, --plugin-dir, -r, --bundle, --gate, --fresh,\n"
          "--retry, --keep-stale, -q, -v.\n",
          stdout);
}

bool options_include(const struct words *words, const char *name, char letter)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i];
        if (letter && word[0] == '-' && word[1] == letter)
            return true;
        if (strncmp(word, name, length) == 0 && (!word[length] || word[length] == '='))
            return true;
    }
    return false;
}

static bool check_sbatch_words(const struct words *words)
{
    static const struct {
        const char *name;
        char letter;
        const char *remedy;
    } reserved[] = {
        {"--array", 'a', "use --jobs N, or --jobs N%M to run M tasks at once"},
        {"--wait", 'W', "put --wait before the \"--\""},
        {"--test-only", 0, "use --dry-run"},
        {"--chdir", 'D', "submit from that directory"},
        {"--wrap", 0, "use the parameter \"wrap\" or \"before\""},
    };
    for (size_t i = 0; i < LENGTH(reserved); i++)
        if (options_include(words, reserved[i].name, reserved[i].letter)) {
            warnx("%s cannot be passed to sbatch: %s", reserved[i].name, reserved[i].remedy);
            return false;
        }
    return true;
}

static bool parse_jobs(struct options *options, const char *text)
{
    char *end;
    options->jobs = strtol(text, &end, 10);
    bool limited = *end == '%';
    options->at_once = limited ? strtol(end + 1, &end, 10) : 0;
    if (!*end && options->jobs >= 1 && options->jobs <= MAX_JOBS && options->at_once >= limited)
        return true;
    warnx("--jobs \"%s\": give a number of tasks from 1 to %d, such as 8, or 8%%2 for two at once",
          text, MAX_JOBS);
    return false;
}

static void forward(struct words *to, const char *dashes, const char *name)
{
    words_add(to, "%s%s", dashes, name);
    if (optarg)
        words_add(to, "%s", optarg);
}

static bool take_option(struct options *options, int option, const char *name)
{
    switch (option) {
    case 'c':
        options->config = optarg;
        forward(&options->campaign, "-", "c");
        return true;
    case 'j':
        return parse_jobs(options, optarg);
    case 'r':
        forward(&options->report, "-", "r");
        return true;
    case 'q':
        options->quiet = true;
        words_add(&options->run, "-q");
        return true;
    case 'v':
        words_add(&options->run, "-v");
        return true;
    case 'h':
        return options->help = true;
    case OPTION_CAMPAIGN:
        forward(&options->campaign, "--", name);
        return true;
    case OPTION_RUN:
        words_add(&options->run, "--%s", name);
        return true;
    case OPTION_BUNDLE:
        forward(&options->report, "--", name);
        return true;
    case OPTION_STORE:
        forward(&options->store, "--", name);
        return true;
    case OPTION_MERGE_ARG:
        words_add(&options->merge_sbatch, "%s", optarg);
        return true;
    case OPTION_WAIT:
        return options->wait = true;
    case OPTION_DRY_RUN:
        return options->dry_run = true;
    case OPTION_SHARED:
        return options->shared = true;
    default:
        warnx("sbatch's options go after \"--\"; see bfw submit --help");
        return false;
    }
}

bool options_parse(struct options *options, int argc, char **argv)
{
    int option, index = 0;
    while ((option = getopt_long(argc, argv, "+c:j:r:qvh", known, &index)) != -1)
        if (!take_option(options, option, known[index].name))
            return false;
    if (options->help)
        return true;
    if (optind < argc && strcmp(argv[optind - 1], "--") != 0) {
        warnx("unexpected \"%s\": the configuration follows -c, and sbatch's words follow \"--\"",
              argv[optind]);
        return false;
    }
    while (optind < argc)
        words_add(&options->sbatch, "%s", argv[optind++]);
    if (!options->config || !options->jobs) {
        warnx("%s is missing; see bfw submit --help", options->config ? "--jobs N" : "-c FILE");
        return false;
    }
    return check_sbatch_words(&options->sbatch) && check_sbatch_words(&options->merge_sbatch);
}

void options_free(struct options *options)
{
    words_free(&options->campaign);
    words_free(&options->run);
    words_free(&options->report);
    words_free(&options->store);
    words_free(&options->sbatch);
    words_free(&options->merge_sbatch);
}
