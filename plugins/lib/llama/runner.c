#include "runner.h"

#include "bench.h"
#include "llama-rows/record.h"
#include "measure.h"
#include "ops.h"

const bfw_metric llama_metrics[] = {
    LLAMA_BENCH_METRICS, LLAMA_OPS_METRICS, QUALITY_METRICS, {NULL}};
const char *const llama_inherit[] = {LLAMA_INHERIT, NULL};

int32_t llama_check(const bfw_host *host, const llama_launcher *launcher)
{
    static const bfw_metric of_ops[] = {LLAMA_OPS_METRICS};
    request asked;
    int32_t status = request_read(host, &asked);
    if (status == BFW_OK)
        status = quality_check(host, &asked);
    if (status != BFW_OK)
        return status;
    /* Declaring it again makes it the default in place of tok_s. */
    if (asked.ops)
        host->declare(host, &of_ops[0]);
    return launcher->check ? launcher->check(host) : BFW_OK;
}

int32_t llama_describe(const bfw_host *host, const llama_launcher *launcher)
{
    request asked;
    llama_engine build = {host, launcher, &asked};
    int32_t status = request_read(host, &asked);
    if (status == BFW_OK)
        status = engine_identify(&build);
    if (status != BFW_OK)
        return status;
    return asked.ops ? ops_describe(&build) : bench_describe(&build);
}

int32_t llama_prepare(const bfw_host *host, const llama_launcher *launcher)
{
    request asked;
    llama_engine build = {host, launcher, &asked};
    int32_t status = request_read(host, &asked);
    if (status == BFW_OK)
        status = engine_fetch(&build);
    if (status != BFW_OK)
        return status;
    return asked.ops ? ops_prepare(&build) : bench_prepare(&build);
}

int32_t llama_run(const bfw_host *host, const llama_launcher *launcher)
{
    request asked;
    llama_engine build = {host, launcher, &asked};
    int32_t status = request_read(host, &asked);
    if (status != BFW_OK)
        return status;
    return asked.ops ? ops_run(&build) : measure_run(&build);
}
