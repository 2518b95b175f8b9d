#include "host/common_params.h"

#include "base/schema.h"

static const bfw_param table[] = {
    {"env", BFW_MAP | BFW_LIST, 0, NULL, "the engine's variables; false unsets one"},
    {"pass_env", BFW_LIST, 0, NULL, "patterns of further variables to inherit"},
    {"cwd", BFW_STRING, BFW_PATH, NULL, "the engine's working directory"},
    {"wrap", BFW_COMMAND, 0, NULL, "a prefix such as \"numactl -N 0\""},
    {"before", BFW_COMMAND, 0, NULL, "an untimed command before each run"},
    {"inputs", BFW_LIST, BFW_PATH, NULL, "files or directories whose change makes results stale"},
    {"build", BFW_MAP, 0, NULL, "source, steps and ref of a build in the cache"},
    {"verify", BFW_BOOL, 0, "true", "false turns invalid into a warning"},
    {0},
};

const json_t *common_params(void)
{
    static json_t *schema;
    failure impossible;
    if (!schema)
        schema = schema_from_table(table, sizeof *table, &impossible);
    return schema;
}
