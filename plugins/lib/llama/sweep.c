#include "sweep.h"

#include "flags.h"
#include "kit/kit.h"
#include "llama-rows/record.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_PROMPT = 512, DEFAULT_GENERATED = 128, FIRST_DEPTH = 4096 };

typedef struct numbers {
    int64_t *at;
    size_t count;
} numbers;

static numbers numbers_of(const bfw_host *host, const bfw_value *values, int64_t fallback)
{
    size_t count = values ? host->count(values) : 1;
    numbers list = {host->alloc(count * sizeof(int64_t)), count};
    for (size_t i = 0; i < count; i++)
        list.at[i] = values ? host->integer(host->at(values, i)) : fallback;
    return list;
}

/* The tests of each depth, followed by one without tokens. */
static const test_label *workloads(const bfw_host *host, const bfw_value *flags)
{
    numbers prompts = numbers_of(host, host->get(flags, "-p"), DEFAULT_PROMPT);
    numbers generated = numbers_of(host, host->get(flags, "-n"), DEFAULT_GENERATED);
    size_t pairs = flags_count(host, flags, "-pg") + flags_count(host, flags, "-gp");
    test_label *tests = host->alloc((prompts.count + generated.count + pairs + 1) * sizeof *tests);
    test_label *end = tests;
    for (size_t i = 0; i < prompts.count; i++)
        if (prompts.at[i])
            end++->prompt = prompts.at[i];
    for (size_t i = 0; i < generated.count; i++)
        if (generated.at[i])
            end++->generated = generated.at[i];
    EACH_ITEM (text, host->get(flags, "-pg")) {
        numbers pair = numbers_of(host, words_split(host, host->text(text), ","), 0);
        if (pair.at[0] || pair.at[1])
            *end++ = (test_label){.prompt = pair.at[0], .generated = pair.at[1]};
    }
    EACH_ITEM (text, host->get(flags, "-gp")) {
        numbers pair = numbers_of(host, words_split(host, host->text(text), ","), 0);
        if (pair.at[1])
            *end++ = (test_label){.depth = pair.at[0], .generated = pair.at[1]};
    }
    return tests;
}

static int64_t tokens_of(const test_label *test)
{
    return test->prompt + test->generated;
}

static int64_t most_tokens(const bfw_host *host, const bfw_value *flags)
{
    int64_t most = 0;
    for (const test_label *test = workloads(host, flags); tokens_of(test); test++)
        if (test->depth + tokens_of(test) > most)
            most = test->depth + tokens_of(test);
    return most;
}

static const char *field_of(const flag *known)
{
    return text_is(known->name, "-m") ? "model" : known->field;
}

double sweep_size(const bfw_host *host, const bfw_value *flags)
{
    double size = 0;
    for (const test_label *test = workloads(host, flags); tokens_of(test); test++)
        size += (double)numbers_of(host, host->get(flags, "-d"), 0).count;
    for (const flag *known = flags_known; known->name; known++)
        if (field_of(known) && host->get(flags, known->name))
            size *= (double)flags_count(host, flags, known->name);
    return size;
}

static int compare_numbers(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left, b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static numbers rising_depths(const bfw_host *host, const bfw_value *flags)
{
    numbers depths = numbers_of(host, host->get(flags, "-d"), 0);
    qsort(depths.at, depths.count, sizeof *depths.at, compare_numbers);
    return depths;
}

int64_t sweep_context(const bfw_host *host, const bfw_value *flags)
{
    numbers depths = rising_depths(host, flags);
    return depths.at[depths.count - 1] + most_tokens(host, flags);
}

static void add_number(const bfw_host *host, bfw_value *values, int64_t number)
{
    words_add(host, values, host->format("%" PRId64, number), NULL);
}

void sweep_fill_context(const bfw_host *host, bfw_value *flags, int64_t context)
{
    int64_t deepest = context - most_tokens(host, flags);
    bfw_value *depths = host->new_list();
    for (int64_t depth = FIRST_DEPTH; depth < deepest && depth < INT32_MAX; depth *= 2)
        add_number(host, depths, depth);
    add_number(host, depths, deepest > 0 ? deepest : 0);
    host->put(flags, "-d", depths);
}

void sweep_sort_depths(const bfw_host *host, bfw_value *flags)
{
    if (!host->get(flags, "-d"))
        return;
    numbers depths = rising_depths(host, flags);
    bfw_value *sorted = host->new_list();
    for (size_t i = 0; i < depths.count; i++)
        add_number(host, sorted, depths.at[i]);
    host->put(flags, "-d", sorted);
}

static const char *with_value(const bfw_host *host, const char *name, const flag *known,
                              const char *value)
{
    return host->format("%s %s=%s", name, field_of(known), value);
}

const test_label *sweep_tests(const bfw_host *host, const bfw_value *flags)
{
    numbers depths = rising_depths(host, flags);
    const test_label *each = workloads(host, flags);
    size_t count = 0;
    while (tokens_of(&each[count]))
        count++;
    test_label *tests = host->alloc((depths.count * count + 1) * sizeof *tests);
    for (size_t i = 0; i < depths.count * count; i++) {
        tests[i] = each[i % count];
        tests[i].depth += depths.at[i / count];
    }
    return tests;
}

bfw_value *sweep_names(const bfw_host *host, const bfw_value *flags)
{
    bfw_value *names = host->new_list();
    for (const test_label *test = sweep_tests(host, flags); tokens_of(test); test++)
        words_add(host, names, test_label_format(host, test), NULL);
    for (const flag *known = flags_known; known->name; known++) {
        if (!field_of(known) || flags_count(host, flags, known->name) < 2)
            continue;
        bfw_value *longer = host->new_list();
        for (const char *const *value = host->words(host->get(flags, known->name)); *value; value++)
            for (const char *const *name = host->words(names); *name; name++)
                words_add(host, longer, with_value(host, *name, known, *value), NULL);
        names = longer;
    }
    return names;
}

/* A split as rows print it: two decimals, and no shares of 0 at the end. */
static const char *printed_split(const bfw_host *host, const char *split)
{
    const bfw_value *shares = words_split(host, split, "/");
    const char *all = "", *printed = "0.00";
    for (size_t i = 0; i < host->count(shares); i++) {
        float share = strtof(host->text(host->at(shares, i)), NULL);
        all = host->format("%s%s%.2f", all, i ? "/" : "", (double)share);
        if (share > 0)
            printed = all;
    }
    return printed;
}

/* What the row says of a flag, in the spelling of flags.h; NULL if it does not say. */
static const char *reported(const bfw_host *host, const flag *known, const bfw_value *row)
{
    const bfw_value *value = host->get(row, field_of(known));
    if (!value && text_is(known->name, "-lm") && host->get(row, "use_mmap")) {
        if (host->integer(host->get(row, "use_direct_io")))
            return "dio";
        return host->integer(host->get(row, "use_mmap")) ? "mmap" : "none";
    }
    if (!value || (known->kind != FLAG_SWITCH && known->kind != FLAG_CHOICE))
        return host->text(value);
    return host->integer(value) < 0 ? "auto" : host->integer(value) ? "1" : "0";
}

/* The value that was asked for and that a row prints as `got`, or NULL. */
static const char *asked_as(const bfw_host *host, const flag *known, const bfw_value *asked,
                            const char *got)
{
    for (const char *const *value = host->words(asked); *value; value++)
        if (text_is(known->kind == FLAG_SPLIT ? printed_split(host, *value) : *value, got))
            return *value;
    return NULL;
}

static const bfw_value *label_of(const bfw_host *host, const flag *known, const char *value)
{
    if (known->kind == FLAG_NUMBERS || known->kind == FLAG_LAYERS)
        return host->new_integer(host->integer(host->new_text(value)));
    return host->new_text(value);
}

sweep_answer sweep_identify(const bfw_host *host, const bfw_value *flags, const bfw_value *row)
{
    test_label test = llama_bench_test(host, row);
    sweep_answer answer = {test_label_format(host, &test), host->new_map()};
    for (const flag *known = flags_known; known->name; known++) {
        const bfw_value *asked = host->get(flags, known->name);
        const char *got = asked && field_of(known) ? reported(host, known, row) : NULL;
        if (!got)
            continue;
        const char *value = asked_as(host, known, asked, got);
        if (value)
            got = value;
        else if (!answer.fault)
            answer.fault = host->format("%s %s was asked for, but a row has %s = %s", known->name,
                                        words_join(host, asked, ","), field_of(known), got);
        if (host->count(asked) > 1) {
            answer.name = with_value(host, answer.name, known, got);
            host->put(answer.labels, field_of(known), label_of(host, known, got));
        }
    }
    return answer;
}
