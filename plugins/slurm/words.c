#include "words.h"

#include "kit/text.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *text_vformat(const char *format, va_list arguments)
{
    char *text;
    if (vasprintf(&text, format, arguments) < 0)
        abort();
    return text;
}

char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

void text_free(char **text)
{
    free(*text);
}

void words_add(struct words *words, const char *format, ...)
{
    char **items = reallocarray(words->items, words->count + 2, sizeof *items);
    if (!items)
        abort();
    va_list arguments;
    va_start(arguments, format);
    items[words->count++] = text_vformat(format, arguments);
    va_end(arguments);
    items[words->count] = NULL;
    words->items = items;
}

void words_extend(struct words *words, const struct words *more)
{
    for (size_t i = 0; i < more->count; i++)
        words_add(words, "%s", more->items[i]);
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->items[i]);
    free(words->items);
    *words = (struct words){0};
}

void word_quote(FILE *out, const char *word)
{
    text_print_quoted(out, word, QUOTE_FOR_BASH_ON_ONE_LINE);
}

void words_quote(FILE *out, const struct words *words)
{
    for (size_t i = 0; i < words->count; i++) {
        if (i)
            fputc(' ', out);
        word_quote(out, words->items[i]);
    }
}

static char *read_and_close(int descriptor)
{
    FILE *in = fdopen(descriptor, "r");
    if (!in)
        abort();
    AUTO_TEXT text = NULL;
    size_t size = 0;
    ssize_t length = getdelim(&text, &size, '\0', in);
    fclose(in);
    return text_format("%s", length > 0 ? text : "");
}

int words_run(const struct words *words, char **output)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC))
        return -1;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child;
    int error = posix_spawnp(&child, words->items[0], &actions, NULL, words->items, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    *output = read_and_close(ends[0]);
    if (error) {
        errno = error;
        return -1;
    }
    int status;
    if (waitpid(child, &status, 0) < 0)
        return -1;
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
