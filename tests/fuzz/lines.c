/* A one-line form, with a part for each word, as far as `bfw plan --check` takes what it means. */
#include "cli/claim.h"
#include "cli/config_text.h"
#include "harness.h"
#include "plan/plan.h"

enum { MOST_WORDS = 64, MOST_PLANNED = 16 };

/* `advise` starts programs, and --plugin-dir would load them. */
static const char *const names[] = {"ab", "llama", "llama-bench", "llama-server"};

static bool is_name(const char *word)
{
    const char *slash = strrchr(word, '/');
    for (size_t i = 0; i < LENGTH(names); i++)
        if (text_equal(slash ? slash + 1 : word, names[i]))
            return true;
    return false;
}

static void plan_line(const json_t *tree)
{
    failure why;
    AUTO_FREE char *text = config_text_of(tree);
    CLEANUP(config_free) config file = {0};
    if (!config_parse(&file, "line", text, &why))
        return;
    if (!json_equal(file.tree, tree))
        abort();
    EACH_MEMBER (axis, values, value_get(tree, "matrix"))
        if (json_array_size(values) > MOST_PLANNED)
            return;
    CLEANUP(plan_free) plan made;
    plan_make(&made, &(plan_request){"line", .text = text}, &why);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = text_slice((const char *)data, size);
    if (strstr(text, "--plugin"))
        return 0;
    char *words[MOST_WORDS + 1] = {0}, **name = words, *rest = text;
    for (size_t i = 0; i < MOST_WORDS && rest && *rest; i++)
        words[i] = strsep(&rest, "\f");
    while (*name && !is_name(*name))
        name++;
    failure why;
    CLEANUP(claim_free) claim line = {0};
    if (*name && claim_offer(&line, words, name, &why) && value_get(line.reply, "config"))
        plan_line(value_get(line.reply, "config"));
    return 0;
}
