#include "system/capture.h"

#include "base/secrets.h"

enum { KEPT_END = 4 << 20, LONGEST_LINE = 1 << 20, STORED_END = 32 << 10 };

static void deliver_line(capture *output)
{
    buffer *line = &output->line;
    bool valid = text_valid_length(line->data, line->length) == line->length;
    AUTO_FREE char *mended = valid ? NULL : text_valid(line->data, line->length);
    output->on_line(output->user, output->stream, text_or(mended, buffer_view(line)));
    buffer_cut(line, 0);
}

/* A carriage return ends a line too: progress bars never print another end. */
static void split_lines(capture *output, const char *data, size_t length)
{
    for (const char *end = data + length; data < end;) {
        size_t part = 0, room = LONGEST_LINE - output->line.length;
        while (data + part < end && data[part] != '\n' && data[part] != '\r')
            part++;
        buffer_add(&output->line, data, part < room ? part : room);
        data += part;
        if (data == end)
            break;
        bool crlf = *data == '\r' && data + 1 < end && data[1] == '\n';
        deliver_line(output);
        data += 1 + crlf;
    }
}

static void keep_ends(buffer *kept, size_t end_length)
{
    if (kept->length <= 2 * end_length)
        return;
    memmove(kept->data + end_length, kept->data + kept->length - end_length, end_length);
    buffer_cut(kept, 2 * end_length);
}

void capture_add(capture *output, const char *data, size_t length)
{
    output->total_bytes += length;
    buffer_add(&output->kept, data, length);
    if (output->kept.length > 3 * (size_t)KEPT_END)
        keep_ends(&output->kept, KEPT_END);
    if (output->on_line)
        split_lines(output, data, length);
}

static char *join_ends(buffer *kept, size_t end_length, uint64_t total_bytes)
{
    keep_ends(kept, end_length);
    if (total_bytes == kept->length)
        return text_valid(kept->data, kept->length);
    AUTO_FREE char *head = text_valid(kept->data, end_length);
    AUTO_FREE char *tail = text_valid(kept->data + end_length, end_length);
    return text_format("%s\n[%llu bytes left out]\n%s", head,
                       (unsigned long long)(total_bytes - kept->length), tail);
}

char *capture_finish(capture *output, bool whole, bool *truncated)
{
    if (output->line.length && whole)
        deliver_line(output);
    char *text = join_ends(&output->kept, KEPT_END, output->total_bytes);
    *truncated |= output->total_bytes > output->kept.length;
    buffer_free(&output->kept);
    buffer_free(&output->line);
    return text;
}

char *capture_condense(const char *text)
{
    /* Masked first, so that cutting cannot leave half a secret. */
    AUTO_FREE char *masked = secrets_mask(text);
    AUTO_BUFFER buffer out = {0};
    for (const char *line = masked; *line;) {
        size_t length = strcspn(line, "\n"), repeats = 0;
        length += line[length] == '\n';
        buffer_add(&out, line, length);
        const char *next = line + length;
        for (; *next && strncmp(next, line, length) == 0; next += length)
            repeats++;
        if (repeats > 2)
            buffer_format(&out, "[that line %zu more times]\n", repeats);
        else
            buffer_add(&out, line + length, repeats * length);
        line = next;
    }
    return join_ends(&out, STORED_END, out.length);
}

char *capture_since(capture *output)
{
    size_t fresh = output->total_bytes - output->handed_bytes;
    fresh = fresh < KEPT_END ? fresh : KEPT_END;
    output->handed_bytes = output->total_bytes;
    return text_valid(buffer_view(&output->kept) + output->kept.length - fresh, fresh);
}
