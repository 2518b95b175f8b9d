/* The command line: commands, the options that each takes, and their help. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/failure.h"
#include "base/value.h"

enum {
    EXIT_WRONG_RESULTS = 1,
    EXIT_USAGE = 2,
    EXIT_GATE_FAILED = 3,
    EXIT_GATE_OPEN = 4,
    EXIT_SIGNAL = 128
};

/* An option's value is a string, true, or for one that repeats a list. Operands are under "". */
typedef json_t arguments;

typedef struct option_help {
    const char *name;
    char letter;
    const char *value; /* NULL for a switch */
    bool repeats;
    const char *help;
    const char *key; /* by which commands list it, where two options share a name */
} option_help;

typedef struct command {
    const char *name, *operands, *summary;
    const char *options; /* their long names, separated by blanks */
    size_t fewest_operands, most_operands;
    int (*run)(const arguments *given); /* returns the exit code */
    const option_help *own;             /* a plugin's further options, ending with {0}; or NULL */
} command;

/* It ends with {0}. */
extern const option_help options[];
#define COMMON_OPTIONS "plugin-dir no-fork quiet verbose help"

/* The options of a command, as a list that ends with NULL. */
const option_help **options_of(const command *chosen);
arguments *options_parse(const command *chosen, char *const *words, failure *why);
/* The first word that is neither one of bfw's options nor its value; or the closing NULL. */
char **options_skip(char **words);
/* Acts on those of COMMON_OPTIONS that are settings. */
bool options_apply_common(const arguments *given, failure *why);
/* "5" or "5%" as 0.05; NaN if the option is absent. */
bool options_percent(const arguments *given, const char *name, double *fraction, failure *why);

/* Prints the failure, and returns `code`. */
int command_fail(int code, const failure *why);

#endif
