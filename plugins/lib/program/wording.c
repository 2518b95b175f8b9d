#include "program/wording.h"

#include "kit/kit.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NUMBERS = 16, LEAST_SIZE = 4 };

/* The letters with which each word begins, so without counters and times. */
static const char *letters_of(const bfw_host *h, const char *line, size_t length)
{
    char *letters = h->alloc(length + 1), *next = letters;
    bool after_digit = false;
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)line[i];
        after_digit = isdigit(c) || (after_digit && isalpha(c));
        if (isalpha(c) && !after_digit)
            *next++ = (char)c;
    }
    *next = '\0';
    return letters;
}

/* The number of `digits` digits at `at` if it may be a size, or else 0. */
static int64_t size_at(const char *line, size_t at, size_t digits)
{
    const char *start = line + at, *end = start + digits;
    bool is_part = (at > 1 && strchr(":.,/-", start[-1]) && isdigit((unsigned char)start[-2])) ||
                   (*end && strchr(":.,/-", *end) && isdigit((unsigned char)end[1]));
    int64_t number = is_part || *start == '0' ? 0 : strtoll(start, NULL, 10);
    return number & (number - 1) ? 0 : number;
}

/* Keeps the least and the greatest size at each place among a line's numbers. */
static void add_sizes(const bfw_host *h, bfw_value *seen, const char *line, size_t length)
{
    size_t at = strcspn(line, "0123456789");
    for (size_t place = 0; at < length && place < MOST_NUMBERS; place++) {
        size_t digits = strspn(line + at, "0123456789");
        int64_t size = size_at(line, at, digits);
        const char *least = h->format("least %zu", place), *most = h->format("most %zu", place);
        if (!h->get(seen, least) || size < h->integer(h->get(seen, least)))
            h->put(seen, least, h->new_integer(size));
        if (size > h->integer(h->get(seen, most)))
            h->put(seen, most, h->new_integer(size));
        at += digits + strcspn(line + at + digits, "0123456789");
    }
}

void wording_add(const bfw_host *h, bfw_value *seen, const char *line, size_t length)
{
    const char *letters = letters_of(h, line, length), *first = text_at(h, seen, "letters");
    if (!first)
        h->put(seen, "letters", h->new_text(letters));
    else if (!text_is(first, letters))
        h->put(seen, "differs", h->new_bool(1));
    add_sizes(h, seen, line, length);
}

bool wording_differs(const bfw_host *h, const bfw_value *seen)
{
    return h->get(seen, "differs") != NULL;
}

bool wording_has_sizes(const bfw_host *h, const bfw_value *seen)
{
    for (size_t place = 0; place < MOST_NUMBERS && !wording_differs(h, seen); place++) {
        int64_t least = h->integer(h->get(seen, h->format("least %zu", place))),
                most = h->integer(h->get(seen, h->format("most %zu", place)));
        if (least > 0 && most > least && most >= LEAST_SIZE)
            return true;
    }
    return false;
}
