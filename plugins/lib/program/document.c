#include "program/document.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_MIB = 32 };

static char *fail(const bfw_host *h, const bfw_input *input, const char *why)
{
    h->stop(h, BFW_FAILED, h->format("%s: %s", input->name, why));
    return NULL;
}

static char *read_text(const bfw_host *h, const bfw_input *input)
{
    struct stat info;
    if (stat(input->path, &info) != 0)
        return fail(h, input, strerror(errno));
    if (info.st_size > MAX_MIB << 20)
        return fail(h, input, h->format("larger than %d MiB; split it", MAX_MIB));
    FILE *file = fopen(input->path, "re");
    if (!file)
        return fail(h, input, strerror(errno));
    char *text = h->alloc((size_t)info.st_size + 1);
    size_t length = fread(text, 1, (size_t)info.st_size, file);
    fclose(file);
    return length == (size_t)info.st_size ? text : fail(h, input, "cannot read all of it");
}

const bfw_value *document_read(const bfw_host *h, const bfw_input *input)
{
    char *start = read_text(h, input);
    if (!start)
        return NULL;
    for (start += strspn(start, " \t\r\n"); *start && *start != '{';) {
        start += strcspn(start, "\n");
        start += strspn(start, " \t\r\n");
    }
    char *end = strrchr(start, '}');
    if (end && !h->match("\\{\\s*\"", end)) /* which would begin a second object, cut off */
        end[1] = '\0';
    const bfw_value *object = h->parse_json(start);
    if (!object)
        fail(h, input,
             "its JSON is cut off or invalid (a NaN, a trailing comma, a second object); export it "
             "again");
    return object;
}

double document_number(const bfw_host *h, const bfw_value *value)
{
    return h->type(value) == BFW_BOOL ? NAN : h->number(value);
}
