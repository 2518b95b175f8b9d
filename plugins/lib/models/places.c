#include "places.h"

#include "digest.h"
#include "disk.h"
#include "kit/kit.h"
#include "names.h"

#include <string.h>

enum { MAX_PLACES = 64 };

/* A file's path is `prefix` followed by its name in the repository, in some form. */
typedef struct place {
    const char *prefix;
    enum { WHOLE_NAME, BASE_NAME, UNDERSCORES } form;
    bool mixed; /* it holds the models of other sources too */
} place;

typedef struct place_list {
    place items[MAX_PLACES];
    size_t count;
} place_list;

static const char *replace_slashes(const bfw_host *host, const char *text, const char *by)
{
    const char *slash = strchr(text, '/');
    if (!slash)
        return text;
    return host->format("%.*s%s%s", (int)(slash - text), text, by,
                        replace_slashes(host, slash + 1, by));
}

static const char *path_in(const bfw_host *host, const place *p, const char *name)
{
    if (p->form != WHOLE_NAME)
        name = p->form == BASE_NAME ? names_base(name) : replace_slashes(host, name, "_");
    return host->format("%s%s", p->prefix, name);
}

static const char *repo_directory(const bfw_host *host, const char *cache, const char *repo)
{
    return host->format("%s/models--%s", cache, replace_slashes(host, repo, "--"));
}

static void add(place_list *places, place p)
{
    if (places->count < MAX_PLACES)
        places->items[places->count++] = p;
}

/* Every snapshot counts, since a commit that changes only the README makes a new one. */
static void add_snapshots(const bfw_host *host, place_list *places, const char *cache,
                          const char *repo)
{
    const char *directory = repo_directory(host, cache, repo);
    const char *ref = disk_read_text(host, host->format("%s/refs/main", directory));
    const char *head = host->text(host->get(host->match("\\A([0-9a-f]{40})", ref), "1"));
    if (head)
        add(places, (place){host->format("%s/snapshots/%s/", directory, head)});
    for (const char *const *at = host->words(disk_glob(host, directory, "/snapshots/*")); *at; at++)
        if (!head || strcmp(names_base(*at), head) != 0)
            add(places, (place){host->format("%s/", *at)});
}

/* The first two are where a download outside the hub cache may go. */
static place_list list_places(const bfw_host *host, const remote_spec *spec, const char *models_dir)
{
    place_list places = {0};
    const char *directory = model_directory(host, models_dir);
    if (models_dir || !spec->repo) {
        const char *own =
            spec->repo ? spec->repo : host->format("url-%.12s", digest_text(host, spec->source));
        add(&places, (place){host->format("%s/", directory), BASE_NAME, true});
        add(&places, (place){host->format("%s/%s/", directory, own)});
    }
    if (!spec->repo)
        return places;
    if (models_dir) {
        add(&places, (place){host->format("%s/", directory), WHOLE_NAME, true});
        add_snapshots(host, &places, directory, spec->repo);
    }
    add_snapshots(host, &places, model_directory(host, NULL), spec->repo);
    const char *flat = disk_setting("LLAMA_CACHE") ? model_directory(host, NULL)
                                                   : disk_user_cache(host, "llama.cpp");
    add(&places,
        (place){host->format("%s/%s_", flat, replace_slashes(host, spec->repo, "_")), UNDERSCORES});
    return places;
}

typedef struct survey {
    size_t present;
    const char *obstacle; /* a file that has a wanted name and is not bfw's to replace */
} survey;

/* A file of unknown origin is taken by name and size, but does not get the server's hash as its
 * version: nobody has checked it. */
static survey look_in(const bfw_host *host, const place *p, const bfw_value *listed,
                      model_files *out)
{
    survey found = {0};
    for (size_t i = 0; i < out->count; i++) {
        const bfw_value *entry = host->at(listed, i);
        model_file *file = &out->files[i];
        *file = (model_file){
            .path = path_in(host, p, host->text(host->get(entry, "name"))),
            .bytes = host->integer(host->get(entry, "bytes")),
            .version = host->text(host->get(entry, "version")),
            .url = host->text(host->get(entry, "url")),
        };
        if (host->match("\\A[0-9a-f]{64}\\z", file->version))
            file->sha256 = file->version;
        disk_file disk = disk_inspect(host, file->path);
        bool same_origin = !disk.source || file->sha256 || text_is(disk.source, out->source);
        file->present = disk.exists && disk.bytes == file->bytes && same_origin &&
                        (!disk.version || text_is(disk.version, file->version));
        if (file->present && !disk.version)
            file->version = disk.stamp;
        found.present += file->present;
        if (disk.exists && !file->present && !text_is(disk.source, out->source))
            found.obstacle = file->path;
    }
    return found;
}

static void aim_at_hub_cache(const bfw_host *host, const remote_spec *spec,
                             const remote_listing *listing, model_files *out)
{
    const char *directory = repo_directory(host, model_directory(host, NULL), spec->repo);
    place snapshot = {host->format("%s/snapshots/%s/", directory, listing->commit)};
    look_in(host, &snapshot, listing->files, out);
    for (model_file *file = out->files; file < out->files + out->count; file++)
        if (!file->present)
            file->blob = host->format("%s/blobs/%s", directory, file->version);
    out->ref_path = host->format("%s/refs/main", directory);
    out->commit = listing->commit;
}

int32_t places_locate(const bfw_host *host, const remote_spec *spec, const char *models_dir,
                      const remote_listing *listing, model_files *out)
{
    place_list places = list_places(host, spec, models_dir);
    out->source = spec->source;
    out->count = host->count(listing->files);
    out->files = host->alloc(out->count * sizeof *out->files);
    for (size_t i = 0; i < places.count; i++)
        if (look_in(host, &places.items[i], listing->files, out).present == out->count)
            return BFW_OK;

    if (spec->repo && !models_dir) {
        aim_at_hub_cache(host, spec, listing, out);
        return BFW_OK;
    }
    const char *obstacle = look_in(host, &places.items[0], listing->files, out).obstacle;
    if (obstacle || listing->namesake) /* or each download would replace the other */
        obstacle = look_in(host, &places.items[1], listing->files, out).obstacle;
    if (!obstacle)
        return BFW_OK;
    return host->stop(host, BFW_FAILED,
                      host->format("%s: %s is another file than the server has; move it away",
                                   spec->text, obstacle));
}

/* Among other sources' files, a quant alone would pick any model. One that has no receipt must
 * be named after the repository: NAME-QUANT.gguf for NAME-GGUF. */
static bool belongs(const bfw_host *host, const remote_spec *spec, const place *p, const char *path)
{
    if (!p->mixed)
        return true;
    const char *source = disk_inspect(host, path).source;
    if (source || spec->file)
        return !source || text_is(source, spec->source);
    const bfw_value *stem = host->match("(?i)/(.*?)([-_.]GGUF)?$", spec->repo);
    return host->match(host->format("(?i)^\\Q%s\\E[-._]\\Q%s\\E(-\\d{5}-of-\\d{5})?\\.gguf$",
                                    host->text(host->get(stem, "1")),
                                    spec->quant ? spec->quant : "Q4_K_M"),
                       names_base(path));
}

static name_choice choose_in(const bfw_host *host, const remote_spec *spec, const place *p)
{
    if (spec->file) {
        bool ours = belongs(host, spec, p, path_in(host, p, spec->file));
        return (name_choice){ours ? spec->file : NULL, true};
    }
    static const char *const patterns[] = {"*.gguf", "*/*.gguf", "*/*/*.gguf"};
    bfw_value *names = host->new_list();
    for (size_t depth = 0; depth < (p->form == WHOLE_NAME ? 3 : 1); depth++)
        for (const char *const *at = host->words(disk_glob(host, p->prefix, patterns[depth])); *at;
             at++)
            if (belongs(host, spec, p, *at))
                host->push(names, host->new_text(*at + strlen(p->prefix)));
    name_choice choice = names_choose(host, names, spec->quant);
    /* The repository may well have a plain Q8_0 beside the UD-Q8_0 that is cached. */
    if (!choice.exact && spec->quant && model_file_type_bits(spec->quant) > 0)
        choice.name = NULL;
    return choice;
}

typedef struct candidate {
    name_choice choice;
    model_files model; /* without `files` unless all its shards are there */
    bool vouched;      /* its origin is known, and not merely its name */
} candidate;

static candidate candidate_in(const bfw_host *host, const remote_spec *spec, const place *p)
{
    candidate found = {choose_in(host, spec, p), .vouched = true};
    if (!found.choice.name)
        return found;
    const bfw_value *paths = names_of_shards(host, path_in(host, p, found.choice.name));
    model_file *files = host->alloc(host->count(paths) * sizeof *files);
    for (const char *const *path = host->words(paths); *path; path++) {
        disk_file disk = disk_inspect(host, *path);
        if (!disk.exists)
            return found;
        files[found.model.count++] =
            (model_file){*path, disk.bytes, true, disk.version ? disk.version : disk.stamp};
        found.model.bytes += disk.bytes;
        found.vouched &= disk.version != NULL;
    }
    found.model.files = files;
    return found;
}

/* Takes what places_locate() would: the first, unless a file of known origin shows that the first
 * has the wrong size. */
bool places_search(const bfw_host *host, const remote_spec *spec, const char *models_dir,
                   model_files *out)
{
    place_list places = list_places(host, spec, models_dir);
    candidate best = {0};
    for (const place *p = places.items; p < places.items + places.count && !best.vouched; p++) {
        candidate found = candidate_in(host, spec, p);
        if (found.model.files &&
            (!best.model.files || (found.vouched && found.model.bytes != best.model.bytes)))
            best = found;
    }
    if (best.model.files && !best.choice.exact)
        host->warn(host, host->format("%s: without the hub, the cached %s was taken; name the "
                                      "quant in full to be sure",
                                      spec->text, best.choice.name));
    out->files = best.model.files;
    out->count = best.model.count;
    return out->files != NULL;
}
