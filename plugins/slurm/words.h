/* Command lines as lists of words: building, quoting and running them. */
#pragma once

#include <stddef.h>
#include <stdio.h>

/* Owns its words. All zero is an empty list; otherwise items[count] is NULL. */
struct words {
    char **items;
    size_t count;
};

#define AUTO_WORDS __attribute__((cleanup(words_free))) struct words
#define AUTO_TEXT __attribute__((cleanup(text_free))) char *

/* Returns a new string. Like everything here, it aborts when memory runs out. */
__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);
void text_free(char **text);

__attribute__((format(printf, 2, 3))) void words_add(struct words *words, const char *format, ...);
void words_extend(struct words *words, const struct words *more);
void words_free(struct words *words);

/* Prints a word so that bash reads it back unchanged, always on one line. */
void word_quote(FILE *out, const char *word);
void words_quote(FILE *out, const struct words *words);

/* Runs the words as a command, which shares our standard error. Returns its exit code (128+N after
 * signal N) and its standard output in `*output`, which the caller frees; or -1 with errno set. */
int words_run(const struct words *words, char **output);
