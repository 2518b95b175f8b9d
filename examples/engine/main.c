/*
 * A demo engine, so that bfw can be tried without a model. It decodes with a tiny random
 * mixture-of-experts network and prints the times that it really took, with the arguments,
 * variables and log lines of the colibri GLM engine. Its speeds say nothing about any real model.
 */
#include "decode.h"

#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "bfw-demo-engine: a demo of an inference engine, with a tiny random model\n"
    "\n"
    "  bfw-demo-engine --make-model DIR\n"
    "  SNAP=DIR REF=DIR/ref_glm.json REPLAY=1 bfw-demo-engine [SLOTS [BITS [DENSE_BITS]]]\n"
    "\n"
    "SLOTS experts of each layer are cached (default 64); BITS is 2 to 8 (default 8).\n"
    "STATS=FILE writes how often each expert was used. PIN=FILE keeps the most used of such a\n"
    "file in memory, up to PIN_GB (default 10).\n";

static decoder model;

static _Noreturn void refuse(const char *why)
{
    fputs(why, stderr);
    exit(2);
}

static int argument(int argc, char **argv, int index, int fallback, int lowest, int highest)
{
    if (index >= argc)
        return fallback;
    char *end;
    long value = strtol(argv[index], &end, 10);
    if (*end || value < lowest || value > highest)
        refuse(usage);
    return (int)value;
}

static double variable(const char *name, double fallback)
{
    const char *text = getenv(name);
    return text ? strtod(text, NULL) : fallback;
}

static bool wants_cuda(void)
{
    return variable("COLI_CUDA", 0) != 0 || variable("CUDA_DENSE", 0) != 0 ||
           variable("CUDA_EXPERT_GB", 0) > 0 || getenv("COLI_GPU") || getenv("COLI_GPUS");
}

static void pin(const char *path)
{
    int pinned = experts_pin(&model.experts, path, variable("PIN_GB", 10));
    if (pinned)
        fprintf(stderr, "[PIN] hot-store: %d experts in RAM from %s\n", pinned, path);
}

static void replay(const char *path)
{
    int tokens[MAX_TOKENS];
    int prompt = model_read_tokens(tokens, path, "prompt_ids");
    int all = model_read_tokens(tokens, path, "full_ids"), steps = all - prompt;
    if (steps < 1)
        die(path, "full_ids must be longer than prompt_ids");
    for (int i = 0; i < prompt - 1; i++)
        decode_step(&model, tokens[i]);

    expert_store *experts = &model.experts;
    experts->hits = experts->misses = 0;
    model.spent = (phase_times){0};
    unsigned checksum = 0;
    double start = decode_clock();
    for (int i = prompt - 1; i < all - 1; i++)
        checksum = checksum * 31 + (unsigned)decode_step(&model, tokens[i]);
    double seconds = decode_clock() - start;

    phase_times spent = model.spent;
    printf("REPLAY decode: %d tokens in %.3fs | %.2f tok/s | expert hit %.1f%%\n", steps, seconds,
           steps / seconds, 100.0 * experts->hits / (experts->hits + experts->misses));
    printf("PROFILO: expert-disk %.3fs | expert-matmul %.3fs | attention %.3fs | lm_head %.3fs | "
           "altro %.3fs\n",
           spent.disk, spent.matmul, spent.attention, spent.lm_head,
           seconds - spent.disk - spent.matmul - spent.attention - spent.lm_head);
    printf("checksum of the predicted tokens: %08x\n", checksum);
}

static void run(int argc, char **argv)
{
    expert_store *experts = &model.experts;
    experts->slots = argument(argc, argv, 1, 64, 1, 1 << 20);
    experts->bits = argument(argc, argv, 2, 8, 2, 8);
    int dense_bits = argument(argc, argv, 3, experts->bits, 2, 8);
    const char *directory = getenv("SNAP"), *reference = getenv("REF");
    if (wants_cuda())
        refuse("CUDA was requested, but this demo engine is CPU-only\n");
    if (!directory || !reference || !getenv("REPLAY") || argc > 4)
        refuse(usage);

    printf("== bfw demo engine, cache=%d experts/layer | experts@%d-bit dense@%d-bit ==\n",
           experts->slots, experts->bits, dense_bits);
    experts->file = model_open(directory);
    decode_load(&model, dense_bits);
    const char *pins = getenv("PIN"), *stats = getenv("STATS");
    if (pins)
        pin(pins);
    replay(reference);
    if (stats)
        experts_write_stats(experts, stats);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "--help") == 0)
        fputs(usage, stdout);
    else if (argc == 3 && strcmp(argv[1], "--make-model") == 0)
        model_make(argv[2]);
    else
        run(argc, argv);
    return fflush(stdout) != 0;
}
