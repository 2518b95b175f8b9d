#include "html/draw/markup.h"

#include <math.h>
#include <stdarg.h>
#include <string.h>

static void put_escaped(FILE *out, const char *text)
{
    enum { CONTROL_PICTURES = 0x2400 };
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        if (strchr("<>&\"'", *c))
            fprintf(out, "&#%d;", *c);
        else if (*c < ' ' && !strchr("\t\n\r", *c))
            fprintf(out, "&#%d;", CONTROL_PICTURES + *c);
        else
            fputc(*c, out);
    }
}

void markup(FILE *out, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    for (const char *c = format; *c; c++) {
        if (*c != '%' || *++c == '%') {
            fputc(*c, out);
        } else if (*c == 's') {
            put_escaped(out, va_arg(arguments, const char *));
        } else if (*c == 'f') {
            fprintf(out, "%g", round(va_arg(arguments, double) * 100) / 100);
        } else {
            fprintf(out, "%zu", va_arg(arguments, size_t));
            c++;
        }
    }
    va_end(arguments);
}

void figure_open(FILE *out, const char *kind, const char *title, const char *note)
{
    markup(out, "<figure class=\"%s\"><figcaption><h2>%s</h2><p>%s</p></figcaption>\n", kind, title,
           note);
}

void figure_close(FILE *out)
{
    markup(out, "</figure>\n");
}

void figure_open_folded(FILE *out, const char *kind, const char *title, const char *note)
{
    markup(out, "<figure class=\"%s away\"><details><summary><h2>%s</h2></summary><p>%s</p>\n",
           kind, title, note);
}

void figure_close_folded(FILE *out)
{
    markup(out, "</details></figure>\n");
}
