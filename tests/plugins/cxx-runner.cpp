// A runner in C++, which uses the standard library and keeps its exceptions to itself.
#include <bfw/plugin.h>

#include <numeric>
#include <stdexcept>
#include <vector>

namespace
{

const bfw_param params[] = {{"count", BFW_INT, BFW_REQUIRED, nullptr, "how many to add up"}, {}};
const bfw_metric metrics[] = {{"sum", "", BFW_HIGHER, "1 + 2 + ... + count"}, {}};

double sum_to(int64_t count)
{
    if (count < 1)
        throw std::invalid_argument("nothing to add up");
    std::vector<double> numbers(count);
    std::iota(numbers.begin(), numbers.end(), 1);
    return std::accumulate(numbers.begin(), numbers.end(), 0.0);
}

int32_t run(const bfw_host *host)
{
    try {
        bfw_figure figures[2] = {};
        figures[0].metric = "sum";
        figures[0].value = sum_to(host->integer(host->get(host->params, "count")));
        bfw_record record = {};
        record.size = sizeof record;
        record.figures = figures;
        return host->record(host, &record);
    } catch (const std::exception &error) {
        return host->stop(host, BFW_FAILED, error.what());
    }
}

} // namespace

const bfw_plugin *bfw_plugin_v1()
{
    static const bfw_plugin plugin = {
        BFW_PLUGIN_INIT,  .name = "cxx-runner", .version = "1", .help = "adds numbers in C++",
        .params = params, .metrics = metrics,   .run = run,
    };
    return &plugin;
}
