#include "serving/prompts.h"

#include "kit/kit.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { TAG_LETTERS = 7, SAMPLE_BYTES = 180, JOINT_BYTES = 64, MAX_TRIES = 48 };
enum { BYTES_PER_TOKEN = 4, MAX_BYTES_PER_TOKEN = 64 };

/* FNV-1a. */
static uint64_t hash_of(const char *text)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash >> 8;
}

/* The first letter changes fastest, so that a cache finds little in common. */
static const char *tag_of(const prompts *p, uint64_t number)
{
    char *tag = p->host->alloc(TAG_LETTERS + 1);
    for (int i = 0; i < TAG_LETTERS; i++, number /= 26)
        tag[i] = (char)('a' + number % 26);
    return tag;
}

static bool is_inside_character(char byte)
{
    return ((unsigned char)byte & 0xC0) == 0x80;
}

/* A place in the text, which is read as a ring: the start of a word if one is near. */
static size_t start_near(const passage *text, size_t at)
{
    at %= text->length;
    size_t word = strcspn(text->text + at, " \n");
    if (word < JOINT_BYTES)
        at += word + strspn(text->text + at + word, " \n");
    while (is_inside_character(text->text[at]))
        at++;
    return at % text->length;
}

/* `head` and about `size` bytes of the text. It ends in no white space, which templates trim. */
static const char *excerpt(const prompts *p, const char *head, size_t start, size_t size)
{
    size_t from = strlen(head), end = from + size;
    char *text = memcpy(p->host->alloc(end + 2), head, from + 1);
    for (size_t i = 0; i <= size; i++) {
        size_t at = (start + i) % (p->text.length + 1);
        text[from + i] = at < p->text.length ? p->text.text[at] : '\n';
    }
    while (end && (is_inside_character(text[end]) || isspace((unsigned char)text[end - 1])))
        end--;
    text[end] = '\0';
    return text;
}

static double count_words(const char *text)
{
    double words = 0;
    for (; *text; text++)
        words += !isspace((unsigned char)*text) && (!text[1] || isspace((unsigned char)text[1]));
    return words;
}

/* Much as tokenizers split text before they merge it: short runs of letters or of signs, digits,
 * indents and line ends. This follows their count over prose and code better than bytes do. */
static double count_pieces(const char *text)
{
    double pieces = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at; pieces++) {
        const unsigned char *first = at += at[0] == ' ' && at[1];
        if (isalpha(*at))
            while (islower(*++at) && at - first < 10)
                ;
        else if (ispunct(*at) && at[1] == *at)
            while (*++at == *first && at - first < 16)
                ;
        else if (ispunct(*at))
            at += 1 + !!ispunct(at[1]);
        else if (isspace(*at))
            at += 1 + strspn((const char *)at + 1, " \t");
        else
            while (is_inside_character((char)*++at))
                ;
    }
    return pieces;
}

/* llama-server reads `content`, and vLLM and SGLang read `prompt`. UNKNOWN if the server cannot. */
static int32_t tokenize(const prompts *p, const char *text, int64_t *tokens)
{
    const bfw_host *host = p->host;
    bfw_value *body = host->new_map();
    host->put(body, "model", host->new_text(p->model));
    host->put(body, "content", host->new_text(text));
    host->put(body, "prompt", host->get(body, "content"));
    call answer = {.path = "/tokenize", .body = body};
    int32_t status = client_ask(p->client, &answer);
    size_t count = host->count(host->get(answer.document, "tokens"));
    *tokens = count ? (int64_t)count : UNKNOWN;
    if (status == BFW_OK && !count && p->server_tokenizes)
        return host->stop(host, BFW_FAILED,
                          answer.fault ? answer.fault : "the server's /tokenize gave no tokens");
    return status;
}

static int32_t count_tokens(const prompts *p, const char *text, int64_t *tokens)
{
    if (p->server_tokenizes)
        return tokenize(p, text, tokens);
    *tokens = llround(p->by_words ? count_words(text)
                                  : count_pieces(text) * p->seen_tokens / p->seen_pieces);
    return BFW_OK;
}

int32_t prompts_open(const bfw_host *host, client *c, const serving_server *server, prompts *out)
{
    const char *round = member_text(host, host->context, "round_id");
    /* A running server remembers the round's other variants, which may reach it by any address. */
    const char *life = server->running ? member_text(host, host->context, "run_id") : round;
    *out = (prompts){.host = host,
                     .client = c,
                     .model = server->model,
                     .tag = hash_of(life),
                     .origin = hash_of(round) % SIZE_MAX,
                     .seen_tokens = 1,
                     .seen_pieces = 1};
    int64_t tokens = UNKNOWN;
    int32_t status = passage_load(host, "text", text_at(host, host->params, "text"), &out->text);
    if (status == BFW_OK && !server->ollama)
        status = tokenize(out, "Hello", &tokens);
    out->server_tokenizes = tokens != UNKNOWN;
    return status;
}

const char *prompts_sample(prompts *p, int index)
{
    const char *head = p->host->format("%s\n", tag_of(p, p->tag - 1 - (uint64_t)index));
    size_t start = start_near(&p->text, p->text.length / PROMPTS_SAMPLES * (size_t)index);
    return excerpt(p, head, start, index ? SAMPLE_BYTES : 0);
}

int32_t prompts_calibrate(prompts *p, const char *const *samples, const int64_t *tokens, int count)
{
    if (tokens[0] == UNKNOWN)
        return BFW_OK;
    p->by_words = count > 1; /* as simulators count */
    for (int i = 1; i < count; i++) {
        p->seen_tokens += fmax((double)(tokens[i] - tokens[0]), 1);
        p->seen_pieces += count_pieces(samples[i]) - 1;
        p->by_words &= (double)(tokens[i] - tokens[0]) == count_words(samples[i]) - 1;
    }
    int64_t own = 0;
    int32_t status = count_tokens(p, samples[0], &own);
    p->template_tokens = tokens[0] > own ? tokens[0] - own : 0;
    return status;
}

void prompts_refine(prompts *p, const prompt *whole, int64_t tokens)
{
    if (tokens <= p->template_tokens)
        return;
    p->seen_tokens += (double)(tokens - p->template_tokens);
    p->seen_pieces += count_pieces(whole->text);
}

bool prompts_are_exact(const prompts *p)
{
    return p->server_tokenizes || p->by_words;
}

typedef struct {
    size_t size;
    int64_t tokens;
} cut;

/* The longest excerpt that has no more than `wanted` tokens, or else the empty one. It
 * should add about `missing` tokens to `head`. */
static int32_t search(const prompts *p, const char *head, size_t start, int64_t missing,
                      int64_t wanted, cut *low)
{
    const size_t unbounded = MAX_BYTES_PER_TOKEN * (size_t)missing + 2;
    size_t high = unbounded, size = BYTES_PER_TOKEN * (size_t)missing;
    *low = (cut){0, UNKNOWN};
    for (int try = 0; try < MAX_TRIES; try++) {
        int64_t tokens = 0;
        size_t mark = p->host->mark();
        int32_t status = count_tokens(p, excerpt(p, head, start, size), &tokens);
        p->host->release(mark);
        if (status != BFW_OK)
            return status;
        if (tokens <= wanted || size == 0)
            *low = (cut){size, tokens};
        if (tokens > wanted)
            high = size;
        if (tokens == wanted || high <= low->size + (low->tokens != UNKNOWN))
            break;
        size =
            (size_t)((double)size * (double)missing / fmax((double)(tokens - wanted + missing), 1));
        if (high == unbounded) /* so far all were too short */
            size = (size_t)fmin(fmax((double)size, (double)(low->size + ((size_t)1 << try))),
                                (double)high - 1);
        else if (size <= low->size || size >= high || try > 4)
            size = (low->size + high) / 2;
    }
    return BFW_OK;
}

int32_t prompts_cut(prompts *p, const prompt *before, int64_t tokens, prompt *out)
{
    const bfw_host *host = p->host;
    /* Where it starts does not depend on the tokenizer, so all variants read the same passages. */
    size_t start = start_near(&p->text, p->origin + p->used);
    p->used += BYTES_PER_TOKEN * (size_t)tokens;

    /* Tokens can merge across the joint, so a continuation is counted with what precedes it. */
    const char *joint = before ? before->text : "";
    while (*joint && (strnlen(joint, JOINT_BYTES + 1) > JOINT_BYTES || is_inside_character(*joint)))
        joint++;
    int64_t given = -p->template_tokens;
    int32_t status = before ? count_tokens(p, joint, &given) : BFW_OK;
    const char *head = host->format("%s%s%s\n", joint, before ? "\n\n" : "", tag_of(p, p->tag++));
    int64_t wanted = tokens + given > 0 ? tokens + given : 0;
    cut found = {0};
    if (status != BFW_OK || (status = search(p, head, start, wanted, wanted, &found)) != BFW_OK)
        return status;

    /* The next word can be several tokens. Digits fill the gap, as they add one at a time. */
    const char *text = excerpt(p, head, start, found.size);
    if (p->server_tokenizes && found.tokens < wanted) {
        prompts filler = *p;
        filler.text = (passage){.text = "1234567890", .length = 10};
        status = search(&filler, text, 0, wanted - found.tokens, wanted, &found);
        text = excerpt(&filler, text, 0, found.size);
    }
    *out = (prompt){text + strlen(joint), found.tokens - given + (before ? before->tokens : 0)};
    return status;
}
