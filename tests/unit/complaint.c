/* Which line of a failed program's output is given as the reason. */
#include "system/complaint.h"

#include "base/text.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

static void expect(const char *out, const char *err, const char *wanted)
{
    AUTO_FREE char *found = complaint_find(out, err);
    assert_string_equal(found, wanted);
}

static void the_cause_beats_its_consequences_and_the_cleanup(void **state)
{
    (void)state;
    expect("", "error: tensor 'a' is cut off\nfailed to load model\nfreeing buffers\n",
           "error: tensor 'a' is cut off");
    expect("", "error: bad flag -x\nusage: engine\n  -k  go on after an error\n",
           "error: bad flag -x");
}

static void what_the_program_survived_is_passed_over(void **state)
{
    (void)state;
    expect("", "failed to lock memory\nloading\nout of memory\nbye\n", "out of memory");
    expect("", "warning: cannot lock memory\nthe file is too short\n", "the file is too short");
    expect("", "checked, no errors\nthe file is too short\n[DEBUG] freeing\n",
           "the file is too short");
    expect("", "too short\n2026-01-31T12:00:00Z DEBUG cannot reuse the pool\n", "too short");
}

static void a_backtrace_gives_its_message(void **state)
{
    (void)state;
    expect("",
           "Traceback (most recent call last):\n    raise ValueError(\"invalid\")\nValueError: 7 "
           "heads\nshutting down\n",
           "ValueError: 7 heads");
}

static void standard_output_counts_where_only_it_complains(void **state)
{
    (void)state;
    expect("Error: no model\ndone\n", "loading\n", "Error: no model");
}

static void otherwise_the_last_line_serves(void **state)
{
    (void)state;
    expect("one\ntwo\n\n", "", "two");
    expect("", "debug: one\ndebug: two", "debug: two");
    expect("", " \n", "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cause_beats_its_consequences_and_the_cleanup),
        cmocka_unit_test(what_the_program_survived_is_passed_over),
        cmocka_unit_test(a_backtrace_gives_its_message),
        cmocka_unit_test(standard_output_counts_where_only_it_complains),
        cmocka_unit_test(otherwise_the_last_line_serves),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
