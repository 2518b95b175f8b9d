#include "container.h"

#include "client.h"
#include "devices.h"
#include "image.h"
#include "kit/kit.h"
#include "llama/engine.h"
#include "mounts.h"
#include "variables.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

enum { EXIT_KILLED = 128 + SIGKILL };

const char *container_bin_dir(const bfw_host *host)
{
    const char *directory = text_at(host, host->params, "bin_dir");
    return directory && *directory ? directory : "/app";
}

static const char *program_path(const bfw_host *host, const char *program)
{
    return host->format("%s/%s", container_bin_dir(host), program);
}

static const char *single_key(const bfw_host *host, const llama_job *job)
{
    return host->format("no %s in %s with %s", program_path(host, job->program), image_name(host),
                        words_join(host, host->get(host->params, "volumes"), " "));
}

/* Whether the job's program was found missing, so that the single `llama` is to stand in. */
static bool is_single(const bfw_host *host, const llama_job *job)
{
    return host->memo_get(host, single_key(host, job)) != NULL;
}

/* A bare name takes its value from the client's environment, or unsets the image's. */
static void add_variable(const bfw_host *host, const char *setting, bfw_value *words,
                         bfw_value *client_env)
{
    int length = (int)strcspn(setting, "=");
    const char *name = host->format("%.*s", length, setting);
    bool by_name = !setting[length] || variables_is_secret(host, name);
    words_add(host, words, "--env", by_name ? name : setting);
    if (by_name)
        words_add(host, client_env, setting, NULL);
}

static void add_environment(const bfw_host *host, const llama_job *job, bfw_value *words,
                            bfw_value *client_env)
{
    const bfw_value *wanted = host->get(host->context, "case_env");
    const bfw_value *asked = host->get(host->params, "env");
    EACH_MEMBER (name, asked)
        if (!host->get(wanted, name))
            add_variable(host, name, words, client_env);
    EACH_MEMBER (name, wanted)
        if (host->get(wanted, name))
            add_variable(host, host->format("%s=%s", name, text_at(host, wanted, name)), words,
                         client_env);
    for (const char *const *setting = job->env; *setting; setting++)
        add_variable(host, *setting, words, client_env);
}

/* Probes, fits and conversions go without: the limits are part of what is measured. */
static void add_conditions(const bfw_host *host, bfw_value *words)
{
    const char *memory = text_at(host, host->params, "memory");
    const char *cwd = text_at(host, host->params, "cwd");
    if (memory) { /* without swap, or the run would measure the disk */
        words_add(host, words, "--memory", memory);
        words_add(host, words, "--memory-swap", memory);
    }
    if (cwd)
        words_add(host, words, "--workdir", cwd);
    devices_add_cpus(host, words);
}

/* The "host" network of rootless Docker, and of Docker Desktop, is not the machine's. */
bool container_is_isolated(const bfw_host *host)
{
    const char *own = words_join(host, host->get(host->params, "docker_args"), " ");
    if (host->match("(^| )--net(work)?[ =]", own))
        return !host->match("(^| )--net(work)?[ =]host( |$)", own);
    return !client_is_podman(host) && (client_is_rootless(host) || client_is_desktop(host));
}

/* On the machine's own network, no proxy stands between the server and its clients. */
static void add_network(const bfw_host *host, const llama_job *job, bfw_value *words)
{
    const char *own = words_join(host, host->get(host->params, "docker_args"), " ");
    if (job->port)
        words_add(host, words, "--publish", host->format("127.0.0.1:%d:%d", job->port, job->port));
    else if (!host->match("(^| )--net(work)?[ =]", own))
        words_add(host, words, "--network", "host");
}

/* Everything after "docker run". --init lets signals reach a program that has no handlers. */
static void add_arguments(const bfw_host *host, const llama_job *job, const char *image,
                          bfw_value *words, bfw_value *client_env)
{
    words_add(host, words, "--rm", "--init");
    devices_add_user(host, words);
    if (job->needs_gpu)
        devices_add_gpus(host, words);
    if (job->measured)
        add_conditions(host, words);
    if (job->listens)
        add_network(host, job, words);
    mounts_add(host, job, words);
    add_environment(host, job, words, client_env);
    words_extend(host, words, host->words(host->get(host->params, "docker_args")));

    bfw_value *inner = host->new_list();
    if (job->measured)
        words_extend(host, inner, host->words(host->get(host->params, "wrap")));
    bool single = is_single(host, job);
    words_add(host, inner, program_path(host, single ? "llama" : job->program),
              single ? engine_verb(job->program) : NULL);
    words_extend(host, inner, job->args);
    const char *const *command = host->words(inner);
    words_add(host, words, "--entrypoint", command[0]);
    words_add(host, words, image, NULL);
    words_extend(host, words, command + 1);
}

const char *const *container_command(const bfw_host *host, const llama_job *job)
{
    bfw_value *words = host->new_list();
    words_add(host, words, client_name(host), "run");
    add_arguments(host, job, image_name(host), words, host->new_list());
    return host->words(words);
}

/* Names the space in which the process id in a container's name means something. */
static const char *owner_label(const bfw_host *host)
{
    struct stat space = {0};
    stat("/proc/self/ns/pid", &space);
    return host->format("bfw.owner=%s-%ju-%u",
                        text_at(host, host->get(host->context, "machine"), "host"),
                        (uintmax_t)space.st_ino, (unsigned)getuid());
}

static const char *unique_name(const bfw_host *host)
{
    uint64_t random = 0;
    while (getrandom(&random, sizeof random, 0) < 0 && errno == EINTR)
        continue;
    return host->format("bfw-%d-%016" PRIx64, (int)getpid(), random);
}

/* Puts an explanation in place of the client's own last words. */
static const bfw_process *explained(const bfw_host *host, const bfw_process *process,
                                    const char *why)
{
    bfw_process *copy = host->alloc(sizeof *copy);
    *copy = *process;
    copy->err = why;
    host->stop(host, BFW_FAILED, why);
    return copy;
}

/* The file that the container could not start, or NULL. */
static const char *absent_file(const bfw_host *host, const bfw_process *process)
{
    const bfw_value *absent = host->match("exec (.*) failed: No such file", process->err);
    return process->exit_code == LLAMA_EXIT_NOT_FOUND ? text_at(host, absent, "1") : NULL;
}

static const char *fault_outside_program(const bfw_host *host, const llama_job *job,
                                         const bfw_process *process)
{
    if (process->exit_code == LLAMA_EXIT_NOT_STARTED ||
        host->match("\\A(docker: )?(Cannot connect|(Got )?permission denied while)", process->err))
        return client_explain(host, process);
    const char *absent = absent_file(host, process), *program = program_path(host, job->program);
    if (!absent)
        return NULL;
    if (!text_is(absent, program) && !text_is(absent, program_path(host, "llama")))
        return host->format("%s has no %s; wrap runs inside the container", image_name(host),
                            absent);
    return host->format("%s has no %s; set bin_dir, or use %s", image_name(host), program,
                        text_is(job->program, "test-backend-ops")
                            ? "an image that was built with the tests"
                            : "a recent image whose tag starts with \"full\"");
}

/*
 * Killing the client would leave the container running, so the host's keeper removes it by name,
 * whatever becomes of bfw. A client that dies before the container exists never starts it.
 * The image goes by its id, in case its tag moves during the campaign.
 */
bfw_command container_launch(const bfw_host *host, const llama_job *job)
{
    const char *client = client_name(host), *name = unique_name(host), *id, *fault;
    const char *image = image_find(host, &id, &fault) == BFW_OK ? id : image_name(host);
    /* A client that is confined, as a snap is, may write nowhere else. */
    const char *id_file = host->format("/tmp/%s.cid", name);
    bfw_value *words = host->new_list(), *client_env = host->new_list();
    words_extend(host, words,
                 (const char *const[]){client, "run", "--name", name, "--label", owner_label(host),
                                       "--pull", "never", "--log-driver", "none", NULL});
    if (job->measured)
        words_add(host, words, "--cidfile", id_file);
    add_arguments(host, job, image, words, client_env);

    bfw_value *cleanup = host->new_list();
    words_extend(host, cleanup,
                 (const char *const[]){"/bin/sh", "-c", "\"$0\" rm -f \"$1\"; rm -f \"$2\"", client,
                                       name, id_file, NULL});
    return (bfw_command){.size = sizeof(bfw_command),
                         .argv = host->words(words),
                         .env = host->words(client_env),
                         .cleanup = host->words(cleanup),
                         .flags = BFW_OWN_ENVIRONMENT | (job->measured ? 0 : BFW_UNMEASURED),
                         .timeout_s = job->timeout_s,
                         .on_line = job->on_line,
                         .user = job->user,
                         .container_id_file = job->measured ? id_file : NULL};
}

int32_t container_explain(const bfw_host *host, const llama_job *job, bool starved,
                          const bfw_process **process)
{
    bool limited = job->measured && host->get(host->params, "memory");
    if ((*process)->exit_code == EXIT_KILLED && (limited || starved))
        return host->stop(host, BFW_OOM, "out of memory (the container was killed)");
    if (engine_verb(job->program) && !is_single(host, job) &&
        text_is(absent_file(host, *process), program_path(host, job->program))) {
        host->memo_put(host, single_key(host, job), host->new_bool(true));
        return BFW_PENDING;
    }
    const char *fault = fault_outside_program(host, job, *process);
    if (fault)
        *process = explained(host, *process, fault);
    return BFW_FAILED;
}

int32_t container_remove_orphans(const bfw_host *host)
{
    const char *key = host->format("orphans of %s", client_name(host));
    if (host->memo_get(host, key))
        return BFW_OK;
    host->memo_put(host, key, host->new_bool(true));
    const char *filter = host->format("label=%s", owner_label(host));
    const bfw_process *listing;
    int32_t status = client_query(
        host, (const char *const[]){"ps", "-a", "--filter", filter, "--format", "{{.Names}}", NULL},
        &listing);
    for (const char *const *name = host->words(words_split(host, listing->out, "\r\n"));
         *name && status != BFW_CANCELLED; name++) {
        const bfw_value *parts = host->match("^bfw-([1-9]\\d{0,8})-[0-9a-f]{16}$", *name);
        if (parts && kill((pid_t)host->integer(host->get(parts, "1")), 0) != 0 && errno == ESRCH)
            status = client_query(host, (const char *const[]){"rm", "-f", *name, NULL}, NULL);
    }
    return status == BFW_CANCELLED ? status : BFW_OK;
}
