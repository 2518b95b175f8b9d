/* A configuration, as far as `bfw plan --check` takes it. */
#include "harness.h"
#include "plan/outputs.h"

#include <sanitizer/lsan_interface.h>

enum { MOST_PLANNED = 64 };

/* libconfig loses the string at which it finds a syntax error. */
__attribute__((visibility("default"))) const char *__lsan_default_suppressions(void)
{
    return "leak:strbuf_append\nleak:libconfig_yylex";
}

/* Whether planning is quick, and opens no file that the input names. */
static bool is_self_contained(const char *text)
{
    failure why;
    CLEANUP(config_free) config file = {0};
    CLEANUP(matrix_free) matrix cases = {0};
    return config_parse(&file, "input", text, &why) && !value_get(file.tree, "plugin_dirs") &&
           matrix_read(&cases, &file, &why) && cases.size <= MOST_PLANNED;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = text_slice((const char *)data, size);
    if (!is_self_contained(text))
        return 0;
    failure why;
    CLEANUP(plan_free) plan made;
    plan_request request = {harness_file((const uint8_t *)text, strlen(text))};
    if (plan_make(&made, &request, &why))
        json_decref(plan_definitions(&made));
    return 0;
}
