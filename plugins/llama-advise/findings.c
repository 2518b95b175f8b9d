#include "findings.h"

#include "kit/kit.h"

#include <math.h>
#include <string.h>

const bfw_value *findings_list(const bfw_host *host, const char *name)
{
    return host->get(host->get(host->context, "report"), name);
}

const bfw_value *findings_case(const bfw_host *host, const bfw_value *index)
{
    return index ? host->at(findings_list(host, "cases"), (size_t)host->integer(index)) : NULL;
}

const bfw_value *findings_indexes_of(const bfw_host *host, const char *kind)
{
    const bfw_value *steps = host->get(host->context, "steps");
    bfw_value *indexes = host->new_list();
    EACH_ITEM (step, steps) {
        if (!text_is(text_at(host, host->get(step, "state"), "kind"), kind))
            continue;
        const bfw_value *next = host->get(host->at(steps, step_index + 1), "first_case");
        int64_t end =
            next ? host->integer(next) : (int64_t)host->count(findings_list(host, "cases"));
        indexes = host->new_list();
        for (int64_t i = host->integer(host->get(step, "first_case")); i < end; i++)
            host->push(indexes, host->new_integer(i));
    }
    return indexes;
}

const bfw_value *findings_cases_of(const bfw_host *host, const char *kind)
{
    bfw_value *cases = host->new_list();
    EACH_ITEM (index, findings_indexes_of(host, kind))
        host->push(cases, findings_case(host, index));
    return cases;
}

bool findings_is_ok(const bfw_host *host, const bfw_value *reported)
{
    return text_is(text_at(host, reported, "status"), "ok") &&
           !host->integer(host->get(reported, "failed_runs"));
}

const char *findings_cause(const bfw_host *host, const bfw_value *holder)
{
    const char *reason = member_text(host, holder, "reason"), *remedy = strstr(reason, "; ");
    return remedy ? host->format("%.*s", (int)(remedy - reason), reason) : reason;
}

const bfw_value *findings_scoring(const bfw_host *host, const bfw_value *index)
{
    return host->get(host->get(findings_case(host, index), "details"), "quality");
}

double findings_longest_run(const bfw_host *host, const bfw_value *reported)
{
    double longest_s = 0;
    EACH_ITEM (run, host->get(reported, "runs"))
        longest_s = fmax(longest_s, host->number(host->get(run, "wall_s")));
    return longest_s;
}

double findings_in_series(const bfw_host *host, const bfw_value *series, const char *metric)
{
    return host->number(host->get(host->get(host->get(series, "metrics"), metric), "median"));
}

double findings_figure(const bfw_host *host, const bfw_value *index, const char *metric)
{
    EACH_ITEM (finalist, host->get(host->at(findings_list(host, "best"), 0), "finalists")) {
        const bfw_value *medians = host->get(host->at(host->get(finalist, "series"), 0), "medians");
        if (text_is(text_at(host, finalist, "case"), host->text(index)) &&
            host->get(medians, metric))
            return host->number(host->get(medians, metric));
    }
    const bfw_value *reported = findings_case(host, index);
    const bfw_value *exact = host->get(host->get(host->get(reported, "details"), "exact"), metric);
    return exact ? host->number(exact)
                 : findings_in_series(host, host->at(host->get(reported, "series"), 0), metric);
}
