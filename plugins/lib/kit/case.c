/* What the running hook knows of its case. */
#include "kit.h"

const bfw_value *case_derived(const bfw_host *host, const char *key)
{
    return host->get(host->get(host->context, "derived"), key);
}

bool case_verifies(const bfw_host *host)
{
    const bfw_value *verify = host->get(host->params, "verify");
    return !verify || host->integer(verify);
}
