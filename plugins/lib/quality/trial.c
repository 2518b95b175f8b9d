#include "trial.h"

#include "kit/kit.h"

#include <math.h>
#include <unistd.h>

/* Single tokens are slow, and a broken kernel shows at once. */
enum { DECODE_CONTEXT = 64, DECODE_CHUNKS = 2 };

/* A block is a difference of two rounded sums, whose error grows with the number of blocks. */
enum { MOST_BLOCKS = 16 };

static const bfw_value *blocks_of(const bfw_host *host, const scores *scored)
{
    bfw_value *blocks = host->new_list();
    size_t count = scored->chunks < MOST_BLOCKS ? scored->chunks : MOST_BLOCKS, done = 0;
    double before = 0;
    for (size_t block = 1; block <= count; block++) {
        size_t end = block * scored->chunks / count;
        double sum = (double)end * scored->running_kld[end - 1];
        host->push(blocks, host->new_number(fmax(0, (sum - before) / (double)(end - done))));
        before = sum;
        done = end;
    }
    return blocks;
}

static int32_t measure_distance(const scorer *own, const reference *against, bfw_value *found)
{
    const bfw_host *host = own->build->host;
    size_t chunks = (size_t)against->output.chunks;
    /* A case that is the reference has been scored already, and is at no distance from itself. */
    scores scored = {.ppl = against->ppl,
                     .same_top_pct = 100,
                     .running_kld = host->alloc(chunks * sizeof(double)),
                     .chunks = chunks};
    int32_t status = BFW_OK;
    if (!text_is(scorer_key(own, &against->settings), against->key))
        status = perplexity_compare(own, "comparing with the reference", &against->output, &scored);
    if (status != BFW_OK)
        return status;
    if (scored.broken) {
        host->put(found, "nan", host->new_text("in batches"));
        return BFW_OK;
    }
    host->put(found, "kld", host->new_number(fmax(0, scored.kld)));
    host->put(found, "blocks", blocks_of(host, &scored));
    host->put(found, "same_top_pct", host->new_number(scored.same_top_pct));
    host->put(found, "ppl", host->new_number(scored.ppl));
    return BFW_OK;
}

/* Batches never reach the kernels that generate text. Held against the case's own batches, those
 * show their faults whatever the weights and the vocabulary are. */
static int32_t check_decoding(const scorer *own, const reference *against, logits *batched,
                              bfw_value *found)
{
    static const char what[] = "checking single-token decoding";
    const bfw_host *host = own->build->host;
    int32_t context = against->output.context;
    *batched =
        (logits){reference_scratch(host, against),
                 context < DECODE_CONTEXT ? context : DECODE_CONTEXT, .chunks = DECODE_CHUNKS};
    const scorer singly = scorer_with(own, "-ub", "1");
    scores in_batches = {0}, by_token = {0};
    int32_t status =
        perplexity_write(own, "scoring a sample", against->text_path, batched, &in_batches);
    if (status == BFW_OK && !in_batches.broken)
        status = perplexity_compare(&singly, what, batched, &by_token);
    unlink(batched->path);
    if (in_batches.broken || by_token.broken)
        host->put(found, "nan", host->new_text(by_token.broken ? "token by token" : "in batches"));
    else
        host->put(found, "decode_kld", host->new_number(fmax(0, by_token.kld)));
    return status;
}

int32_t trial_find(const scorer *own, const reference *against, const bfw_value **found)
{
    const bfw_host *host = own->build->host;
    const char *name = host->format("%s.json", scorer_key(own, &against->settings));
    if ((*found = reference_recall(host, against, name)))
        return BFW_OK;
    bfw_value *fresh = host->new_map();
    logits batched;
    int32_t status = check_decoding(own, against, &batched, fresh);
    if (status == BFW_OK && !host->get(fresh, "nan") &&
        logits_share_vocabulary(&batched, &against->output))
        status = measure_distance(own, against, fresh);
    *found = fresh;
    return status == BFW_OK ? reference_keep(host, against, name, fresh) : status;
}
