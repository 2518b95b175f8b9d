#include "client.h"

#include "kit/kit.h"
#include "llama/launcher.h"

enum { ANSWER_TIMEOUT_S = 60 };

static const struct {
    const char *pattern, *remedy;
} remedies[] = {
    {"(?i)permission denied.*(daemon|docker API|\\.sock)",
     "add yourself to the group docker and log in again, or use rootless Docker"},
    {"(?i)(cannot|failed to) connect to|error during connect|daemon running",
     "start it (systemctl start docker), or use the native runner"},
    {"(?i)could not select device driver|unresolvable CDI|no known GPU vendor|nvidia-container",
     "install the NVIDIA Container Toolkit and check the driver, or set offload = \"none\""},
    {"(?i)error gathering device information", "check that the GPU's driver is loaded"},
    {"container-init binary not found", "install catatonit"},
    {"(?i)manifest unknown|manifest for .* not found|: not found|pull access denied",
     "check the name; most build numbers of llama.cpp have no image"},
    {"(?i)no space left", "free some space for the images"},
    {"(?i)bind source path does not exist|mounts denied",
     "the daemon must run on this machine and see its files"},
    {"(?i)unknown (shorthand )?flag|invalid argument", "check docker_args and volumes"},
};

const char *client_name(const bfw_host *host)
{
    return text_at(host, host->params, "client");
}

int32_t client_query(const bfw_host *host, const char *const *args, const bfw_process **out)
{
    bfw_value *words = host->new_list();
    words_add(host, words, client_name(host), NULL);
    words_extend(host, words, args);
    return host->exec(host,
                      &(bfw_command){.size = sizeof(bfw_command),
                                     .argv = host->words(words),
                                     .flags = BFW_UNMEASURED | BFW_OWN_ENVIRONMENT,
                                     .timeout_s = ANSWER_TIMEOUT_S},
                      out);
}

/* Whether the client's answer to `question` matches `pattern`. It is asked once. */
static bool answers(const bfw_host *host, const char *question, const char *pattern)
{
    const char *key = host->format("%s of %s", question, client_name(host));
    const bfw_value *known = host->memo_get(host, key);
    if (!known) {
        const bfw_process *answer;
        client_query(host, (const char *const[]){question, NULL}, &answer);
        host->memo_put(host, key, known = host->new_text(answer->out ? answer->out : ""));
    }
    return host->match(pattern, host->text(known)) != NULL;
}

/* Distributions install it under the name docker too. */
bool client_is_podman(const bfw_host *host)
{
    return host->match("podman[^/]*$", client_name(host)) ||
           answers(host, "--version", "(?i)podman") ||
           answers(host, "info", "^\\s*buildahVersion:");
}

bool client_is_rootless(const bfw_host *host)
{
    return answers(host, "info", "^\\s*rootless(: true)?$");
}

bool client_is_desktop(const bfw_host *host)
{
    return answers(host, "info", "^\\s*Operating System: Docker Desktop");
}

/* The last line that is no hint about --help. */
static const char *complaint(const bfw_host *host, const bfw_process *process)
{
    const char *found = NULL;
    for (const char *const *line = host->words(words_split(host, process->err, "\r\n")); *line;
         line++) {
        const bfw_value *parts = host->match("^(?!Run '|See '|Usage:|time=)(?:docker: )?"
                                             "(?:Error response from daemon: )?(\\S.*?)\\.?$",
                                             *line);
        found = parts ? text_at(host, parts, "1") : found;
    }
    return found ? found : host->format("exit code %d", process->exit_code);
}

const char *client_explain(const bfw_host *host, const bfw_process *process)
{
    const char *client = client_name(host);
    if (process->timed_out)
        return host->format("%s does not answer; restart its daemon", client);
    if (process->exit_code == LLAMA_EXIT_NOT_FOUND)
        return host->format("cannot run %s; install it, set client, or use the native runner",
                            client);
    const char *said = host->format("%s: %.400s", client, complaint(host, process));
    for (size_t i = 0; i < LENGTH(remedies); i++)
        if (host->match(remedies[i].pattern, process->err))
            return host->format("%s; %s", said, remedies[i].remedy);
    return said;
}
