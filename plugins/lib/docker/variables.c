#include "variables.h"

#include "kit/kit.h"
#include "llama/libraries.h"
#include "models/digest.h"
#include "models/disk.h"

#include <stdlib.h>

bool variables_is_secret(const bfw_host *host, const char *name)
{
    return host->match("(?i)(TOKEN|KEY|SECRET|PASSWORD)\\z", name) != NULL;
}

/* The client gives a bare name the value that it has in bfw's environment. */
static void fingerprint_setting(const bfw_host *host, const char *setting)
{
    const char *name = text_at(host, host->match("\\A\\s*(\\w+)\\z", setting), "1");
    const char *value = name && !variables_is_secret(host, name) ? getenv(name) : NULL;
    if (value)
        host->fingerprint(host, host->format("variable %s", name), digest_text(host, value));
}

static int32_t fingerprint_list(const bfw_host *host, const char *path)
{
    const bfw_value *lines = words_split(host, disk_read_text(host, path), "\r\n");
    EACH_ITEM (line, lines)
        fingerprint_setting(host, host->text(line));
    return libraries_fingerprint_file(host, host->format("variables in %s", path), path);
}

int32_t variables_fingerprint(const bfw_host *host)
{
    int32_t status = BFW_OK;
    for (const char *const *word = host->words(host->get(host->params, "docker_args"));
         *word && status == BFW_OK; word++) {
        const bfw_value *option =
            host->match("\\A(?<name>-e|--env-file|--env)(?:=?(?<value>[^-].*))?\\z", *word);
        const char *value = host->get(option, "value") ? text_at(host, option, "value") : word[1];
        if (!option || !value)
            continue;
        if (text_is(text_at(host, option, "name"), "--env-file"))
            status = fingerprint_list(host, value);
        else
            fingerprint_setting(host, value);
    }
    return status;
}
