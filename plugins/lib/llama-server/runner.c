#include "runner.h"

#include "files.h"
#include "line.h"
#include "llama/stages.h"
#include "serve.h"
#include "served.h"

#include <inttypes.h>

const bfw_metric server_metrics[] = {SERVING_METRICS, QUALITY_METRICS, {NULL}};

int32_t server_check(const bfw_host *host, const llama_launcher *launcher)
{
    served self;
    int32_t status = served_read(host, &self);
    if (status == BFW_OK)
        status = quality_check(host, &self.asked);
    return status == BFW_OK && launcher->check ? launcher->check(host) : status;
}

static void warn_of_load(const bfw_host *host, const served *self, const model_shape *shape)
{
    if (args_have(host, self->args.own, "--temp|--temperature"))
        host->warn(host, "each request overrides --temp; set the parameter temperature instead");
    if (shape && shape->trained_context && shape->trained_context < serving_longest_request(host))
        host->warn(host, host->format("the model was trained on %" PRId64 " tokens, and recent "
                                      "builds give a slot no more, whatever -c says; lower depths",
                                      shape->trained_context));
}

int32_t server_describe(const bfw_host *host, const llama_launcher *launcher)
{
    served self;
    llama_engine build = {host, launcher, &self.asked};
    int32_t status = served_read(host, &self);
    if (status == BFW_OK)
        status = serving_describe(host);
    if (status == BFW_OK)
        status = files_fingerprint(&build, self.args.own);
    if (status == BFW_OK)
        status = engine_identify(&build);
    if (status != BFW_OK)
        return status;
    setup placed;
    status = stages_describe(&build, line_spell, &placed);
    if (status == BFW_OK || status == BFW_PENDING) {
        warn_of_load(host, &self, placed.models[0].shape);
        stages_detail_use(&placed, line_for_user(&placed));
    }
    return status;
}

int32_t server_prepare(const bfw_host *host, const llama_launcher *launcher)
{
    served self;
    llama_engine build = {host, launcher, &self.asked};
    int32_t status = served_read(host, &self);
    if (status == BFW_OK)
        status = engine_fetch(&build);
    if (status != BFW_OK)
        return status;
    setup placed;
    self.asked.unparsed = files_find(&build, self.args.own).words;
    return stages_prepare(&build, line_spell, &placed);
}

int32_t server_run(const bfw_host *host, const llama_launcher *launcher)
{
    served self;
    llama_engine build = {host, launcher, &self.asked};
    int32_t status = served_read(host, &self);
    return status == BFW_OK ? serve_once(&build) : status;
}
