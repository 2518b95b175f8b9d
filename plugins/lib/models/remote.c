#include "remote.h"

#include "http.h"
#include "kit/kit.h"
#include "names.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PAGE_BYTES = 16 << 20, MAX_PAGES = 200 };

static const int64_t max_file_bytes = (int64_t)1 << 50;

static int32_t fail(remote_listing *out, int32_t status, const char *why)
{
    out->error = why;
    return status;
}

static const bfw_value *new_file(const bfw_host *host, const char *name, int64_t bytes,
                                 const char *version, const char *url)
{
    bfw_value *file = host->new_map();
    host->put(file, "name", host->new_text(name));
    host->put(file, "bytes", host->new_integer(bytes));
    host->put(file, "version", host->new_text(version));
    host->put(file, "url", host->new_text(url));
    return file;
}

static const char *append_to_page(void *user, const void *data, size_t length)
{
    FILE *page = user;
    if (ftell(page) + (long)length > MAX_PAGE_BYTES)
        return "a page of the hub's listing is over the limit of 16 MiB";
    fwrite(data, 1, length, page);
    return NULL;
}

/* Reads the page at *url, and moves *url on to the next, or to NULL. */
static int32_t get_page(const bfw_host *host, const char *repo, const char **url,
                        const bfw_value **json, remote_listing *out)
{
    char *text = NULL;
    size_t length;
    FILE *page = open_memstream(&text, &length);
    if (!page)
        abort();
    http_request request = {*url, host->format("listing %s", repo), .sink = append_to_page,
                            .user = page};
    http_reply reply;
    int32_t status = http_get(host, &request, &reply);
    fclose(page);
    *json = host->parse_json(text);
    free(text);
    if (status != BFW_OK)
        return fail(out, status, reply.error);
    if (!*json)
        return fail(out, BFW_PENDING,
                    "the hub's answer is not JSON; check HF_ENDPOINT and any proxy");
    *url = reply.next && reply.next[0] == '/'
               ? host->format("%s%s", http_origin(host, *url), reply.next)
               : reply.next;
    return BFW_OK;
}

/* The head of "main", or else of the first branch. */
static int32_t get_branch(const bfw_host *host, const char *repo, remote_listing *out)
{
    const char *url = host->format("%s/api/models/%s/refs", http_hub(host), repo);
    const bfw_value *refs;
    int32_t status = get_page(host, repo, &url, &refs, out);
    if (status != BFW_OK)
        return status;
    const bfw_value *branches = host->get(refs, "branches"), *branch = host->at(branches, 0);
    for (size_t i = 0; i < host->count(branches); i++)
        if (strcmp(member_text(host, host->at(branches, i), "name"), "main") == 0)
            branch = host->at(branches, i);
    out->commit = member_text(host, branch, "targetCommit");
    if (!host->match("\\A[0-9a-f]{40}\\z", out->commit))
        return fail(out, BFW_FAILED, "the hub names no commit of this repository");
    return BFW_OK;
}

/* The hub's names become paths in the cache, so they must stay inside it. */
static void add_entry(const bfw_host *host, bfw_value *files, const bfw_value *entry)
{
    const char *name = member_text(host, entry, "path");
    const bfw_value *lfs = host->get(entry, "lfs");
    int64_t bytes = host->integer(host->get(host->get(lfs, "size") ? lfs : entry, "size"));
    if (strcmp(member_text(host, entry, "type"), "file") == 0 &&
        host->match("(?i)\\.gguf\\z", name) && !host->match("(\\A|/)\\.{0,2}/|[\\x00-\\x1f]", name))
        host->put(files, name,
                  new_file(host, name, bytes, member_text(host, lfs ? lfs : entry, "oid"), NULL));
}

/* Leaves in `files` a map of all the repository's GGUF files by name. */
static int32_t get_tree(const bfw_host *host, const char *repo, remote_listing *out)
{
    int32_t status = get_branch(host, repo, out);
    if (status != BFW_OK)
        return status;
    const char *url =
        host->format("%s/api/models/%s/tree/%s?recursive=true", http_hub(host), repo, out->commit);
    bfw_value *files = host->new_map(), *next = host->new_map();
    for (int pages = 0; url; pages++) {
        size_t mark = host->mark();
        const bfw_value *page;
        if (pages == MAX_PAGES)
            return fail(out, BFW_FAILED, "the hub's listing is over the limit of 200 pages");
        if ((status = get_page(host, repo, &url, &page, out)) != BFW_OK)
            return status;
        for (size_t i = 0; i < host->count(page); i++)
            add_entry(host, files, host->at(page, i));
        host->put(next, "url", host->new_text(url)); /* outlives the page */
        host->release(mark);
        url = host->text(host->get(next, "url"));
    }
    out->files = files;
    return BFW_OK;
}

static bool recall(const bfw_host *host, const char *key, remote_listing *out)
{
    const bfw_value *memo = host->memo_get(host, key);
    *out = (remote_listing){host->get(memo, "files"), host->text(host->get(memo, "commit")),
                            host->text(host->get(memo, "error")),
                            host->integer(host->get(memo, "answered")) != 0,
                            host->integer(host->get(memo, "namesake")) != 0};
    return memo != NULL;
}

/* An outage is not remembered here: it may end before the campaign does. */
static int32_t remember(const bfw_host *host, const char *key, int32_t status,
                        const remote_listing *listing)
{
    if (status != BFW_OK && status != BFW_FAILED)
        return status;
    bfw_value *memo = host->new_map();
    host->put(memo, "files", listing->files);
    host->put(memo, "commit", host->new_text(listing->commit));
    host->put(memo, "error", host->new_text(listing->error));
    host->put(memo, "answered", host->new_bool(listing->answered));
    host->put(memo, "namesake", host->new_bool(listing->namesake));
    host->memo_put(host, key, memo);
    return status;
}

static name_choice choose(const bfw_host *host, const remote_spec *spec, const bfw_value *tree)
{
    if (spec->file && host->get(tree, spec->file))
        return (name_choice){spec->file};
    bfw_value *names = host->new_list();
    for (const char *name = NULL; (name = host->next_key(tree, name));)
        host->push(names, host->new_text(name));
    if (spec->file)
        return (name_choice){.error = host->format("no such file; the repository has %s",
                                                   names_list_models(host, names))};
    return names_choose(host, names, spec->quant);
}

static bool has_namesake(const bfw_host *host, const bfw_value *tree, const char *name)
{
    EACH_MEMBER (other, tree)
        if (!text_is(other, name) && text_is(names_base(other), names_base(name)))
            return true;
    return false;
}

static int32_t list_from_hub(const bfw_host *host, const remote_spec *spec, remote_listing *out)
{
    const char *key = host->format("repository %s", spec->repo);
    int32_t status = BFW_FAILED;
    if (!recall(host, key, out))
        status = remember(host, key, get_tree(host, spec->repo, out), out);
    if (out->error)
        return status;
    name_choice choice = choose(host, spec, out->files);
    out->answered = !choice.name;
    if (!choice.name)
        return fail(out, BFW_FAILED, choice.error);
    out->namesake = has_namesake(host, out->files, choice.name);

    bfw_value *files = host->new_list();
    for (const char *const *name = host->words(names_of_shards(host, choice.name)); *name; name++) {
        const bfw_value *file = host->get(out->files, *name);
        const char *version = member_text(host, file, "version");
        int64_t bytes = host->integer(host->get(file, "bytes"));
        if (!file)
            return fail(out, BFW_FAILED, host->format("the repository lacks the shard %s", *name));
        if (!host->match("\\A([0-9a-f]{64}|[0-9a-f]{40})\\z", version) || bytes <= 0 ||
            bytes > max_file_bytes)
            return fail(out, BFW_FAILED,
                        host->format("the hub gives no hash or size of %s; set HF_TOKEN if the "
                                     "model is gated",
                                     *name));
        host->push(files, new_file(host, *name, bytes, version,
                                   host->format("%s/%s/resolve/%s/%s", http_hub(host), spec->repo,
                                                out->commit, http_escape(host, *name))));
    }
    out->files = files;
    return BFW_OK;
}

static const char *discard(void *user, const void *data, size_t length)
{
    (void)user, (void)data, (void)length;
    return NULL;
}

/* Asks for each file's first byte: signed URLs often refuse HEAD. */
static int32_t list_from_url(const bfw_host *host, const remote_spec *spec, remote_listing *out)
{
    bfw_value *files = host->new_list();
    for (const char *const *url = host->words(names_of_shards(host, spec->text)); *url; url++) {
        const char *name = names_base(http_path(host, *url));
        http_request request = {*url, host->format("looking up %s", name), .length = 1,
                                .sink = discard};
        http_reply reply;
        int32_t status = http_get(host, &request, &reply);
        if (status != BFW_OK)
            return fail(out, status, host->format("%s: %s", name, reply.error));
        if (reply.size <= 0 || reply.size > max_file_bytes)
            return fail(out, BFW_FAILED,
                        "the server does not state the file's size; download it and give its path");
        const char *version = host->format("%" PRId64 " bytes, %s", reply.size,
                                           reply.validator ? reply.validator : "undated");
        host->push(files, new_file(host, name, reply.size,
                                   reply.linked_etag ? reply.linked_etag : version, *url));
    }
    out->files = files;
    return BFW_OK;
}

int32_t remote_list(const bfw_host *host, const remote_spec *spec, remote_listing *out)
{
    const char *key = host->format("listing %s", spec->text);
    if (recall(host, key, out))
        return out->error ? BFW_FAILED : BFW_OK;
    int32_t status = spec->repo ? list_from_hub(host, spec, out) : list_from_url(host, spec, out);
    return remember(host, key, status, out);
}
