/*
 * llama.cpp's flags in one spelling, whichever the user typed.
 *
 * A set of flags is a map from llama-bench's short name to the list of values to measure: none for
 * a bare flag, several for a sweep. Switches are "0" and "1", lists inside one value are joined as
 * llama-bench joins them, and every way to load a model is a value of "-lm".
 */
#ifndef LLAMA_FLAGS_H
#define LLAMA_FLAGS_H

#include <bfw/plugin.h>
#include <stdbool.h>

/* The most tests that one process may be asked for. */
enum { FLAGS_MAX_TESTS = 4096 };

/* llama.cpp's -ub where none is given, and the multiple to which it rounds a slot's context. */
enum { FLAGS_DEFAULT_UBATCH = 512, FLAGS_CONTEXT_STEP = 256 };

/* The count that -ngl and -ncmoe take for all layers, on every build. */
#define FLAGS_ALL_LAYERS "999"

typedef enum flag_kind {
    FLAG_BARE,  /* no value */
    FLAG_TEXT,  /* one value, commas and all */
    FLAG_COUNT, /* one whole number */
    FLAG_PAIR,  /* -pg, -gp: two whole numbers; ";" parts several pairs */
    /* Commas join these, unless the value has llama-bench's own joint. */
    FLAG_SPLIT,   /* -ts */
    FLAG_DEVICES, /* -dev */
    FLAG_RULES,   /* -ot */
    /* Commas sweep from here on. */
    FLAG_NUMBERS, /* whole numbers and ranges */
    FLAG_LAYERS,  /* the same, or "all" */
    FLAG_NAMES,   /* keywords, in any case */
    FLAG_TEXTS,
    FLAG_SWITCH, /* on or off; bare means on */
    FLAG_CHOICE  /* the same, or "auto" */
} flag_kind;

/* Who takes a flag besides llama-bench. */
enum { FLAG_SERVER = 1, FLAG_FITTER = 2 };

typedef struct flag {
    const char *name;
    const char *aliases; /* separated by blanks */
    flag_kind kind;
    unsigned takers;
    const char *field; /* where a row repeats it, or NULL */
} flag;

/* Ends with a NULL name. */
extern const flag flags_known[];

/* The flag of that name or alias; NULL for one that only a build's --help can know. */
const flag *flags_find(const char *spelling);

/* Whether flags_parse() makes more of that spelling than to keep it as it is. */
bool flags_knows(const char *spelling);

/* Whether a word is a flag and not a value, as "-1" is. */
bool flags_is_flag(const char *word);

/* What `args` said that its flags no longer show. */
typedef struct flags_history {
    bfw_value *notes; /* a sentence for each thing that is not measured as it was typed */
    bool open_layers; /* -ngl was -1: all layers to llama-bench, but any number to the fitter */
} flags_history;

/* Reads `args`. Returns NULL, or what is wrong. */
const char *flags_parse(const bfw_host *host, const bfw_value *args, bfw_value **flags,
                        flags_history *history);

/* The first value of a flag, or NULL. */
const char *flags_first(const bfw_host *host, const bfw_value *flags, const char *name);
size_t flags_count(const bfw_host *host, const bfw_value *flags, const char *name);

/* Whether a flag has that value and no other. */
bool flags_is_only(const bfw_host *host, const bfw_value *flags, const char *name,
                   const char *value);

/* Gives a flag one value, or with NULL takes it away. */
void flags_set(const bfw_host *host, bfw_value *flags, const char *name, const char *value);

#endif
