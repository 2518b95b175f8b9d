/* How a pattern's figure is read: whole, or not at all. figures.txt has the cases. */
#include "host/services.h"
#include "program/metrics.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

static const char *counted, *warning;

static void keep_warning(const bfw_host *h, const char *text)
{
    (void)h;
    warning = text;
}

static int32_t keep_figure(const bfw_host *h, const bfw_record *given)
{
    counted = h->format("%.10g", given->figures->value);
    return BFW_OK;
}

/* Cuts `*rest` at the first `separator`, and returns what stood before it. */
static char *next_field(char **rest, const char *separator)
{
    char *field = *rest, *end = field ? strstr(field, separator) : NULL;
    *rest = end ? end + strlen(separator) : NULL;
    if (end)
        *end = '\0';
    return field;
}

static void unescape(char *text)
{
    for (const char *at = text; (*text = *at); text++)
        if (strncmp(at, "\\033", 4) == 0) {
            *text = '\033';
            at += 4;
        } else if (strncmp(at, "\\x", 2) == 0) {
            *text = (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16);
            at += 4;
        } else {
            at++;
        }
}

/* Returns why the run fails, or NULL. */
static const char *measure(const char *pattern, const char *unit, char *printed)
{
    bfw_host h = {.warn = keep_warning, .record = keep_figure};
    services_add_values(&h);
    services_add_patterns(&h);
    h.params = arena_keep_value(json_pack("{s[{ss ss ss ss*}]}", "metrics", "name", "x", "better",
                                          "higher", "pattern", pattern, "unit", unit));
    counted = warning = NULL;
    metrics all = metrics_start(&h);
    for (char *line; (line = next_field(&printed, "\\n"));) {
        unescape(line);
        metrics_line(&all, line);
    }
    const char *reason = metrics_judge(&all).why;
    metrics_record(&all);
    metrics_free(&all);
    assert_null(current_hook.fault);
    return reason;
}

static bool holds(char *row)
{
    char *pattern = next_field(&row, " @ "), *printed = next_field(&row, " @ "),
         *doubt = next_field(&row, " @ "), *wanted = next_field(&doubt, " ! ");
    const char *reason = measure(pattern, row, printed);
    bool right = wanted[strspn(wanted, "-.0123456789")]
                     ? reason && !counted && strstr(reason, wanted)
                     : !reason && text_equal(counted, wanted) &&
                           (doubt ? warning && strstr(warning, doubt) : !warning);
    if (!right)
        print_error("%s on \"%s\" gave %s (%s), not %s\n", pattern, printed,
                    text_or(reason, text_or(counted, "nothing")), text_or(warning, "no warning"),
                    wanted);
    return right;
}

static void each_line_gives_its_figure_or_its_fault(void **state)
{
    (void)state;
    FILE *table = fopen(TEST_DATA "/../unit/figures.txt", "re");
    assert_non_null(table);
    size_t rows = 0, right = 0, mark = arena_mark();
    for (char row[512]; fgets(row, sizeof row, table); arena_release(mark)) {
        row[strcspn(row, "\n")] = '\0';
        if (*row && *row != '#') {
            rows++;
            right += holds(row);
        }
    }
    fclose(table);
    assert_true(rows > 0);
    assert_int_equal(right, rows);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_line_gives_its_figure_or_its_fault)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
