#include "ik.h"

#include "flags.h"
#include "kit/kit.h"
#include "sweep.h"

#include <inttypes.h>

/* It has no -d, but "-gp 4096,128" times 128 tokens after a prompt of 4096. */
static const char *spell_depths(const bfw_host *host, bfw_value *flags, bfw_value *words)
{
    if (host->get(flags, "-gp"))
        return "-gp and depths both set a depth; leave one out";
    for (const test_label *test = sweep_tests(host, flags); test->prompt || test->generated;
         test++) {
        if (test->depth && test->prompt)
            return "ik_llama.cpp measures only generation at a depth; add -p 0, and leave out -pg";
        if (test->depth)
            words_add(host, words, "-gp",
                      host->format("%" PRId64 ",%" PRId64, test->depth, test->generated));
    }
    if (!words_have(host, host->get(flags, "-d"), "0"))
        flags_set(host, flags, "-n", "0");
    flags_set(host, flags, "-d", NULL);
    return NULL;
}

const char *ik_spell(const bfw_host *host, const bfw_value *help, bfw_value *flags,
                     bfw_value *words)
{
    if (!host->get(help, "-gp"))
        return NULL;
    for (const char *const *name = (const char *const[]){"-ot", "-ncmoe", NULL}; *name; name++)
        if (flags_count(host, flags, *name) > 1)
            return host->format("ik_llama.cpp cannot sweep %s; make it an axis", *name);
    const char *rules = flags_first(host, flags, "-ot");
    if (rules)
        flags_set(host, flags, "-ot", text_swap(host, rules, ';', ','));
    if (host->get(flags, "--no-warmup")) {
        flags_set(host, flags, "--no-warmup", NULL);
        flags_set(host, flags, "-w", "0");
    }
    return host->get(flags, "-d") && !host->get(help, "-d") ? spell_depths(host, flags, words)
                                                            : NULL;
}
