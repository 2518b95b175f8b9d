/* The GGUF reader and the sizes that follow from a header, against what llama.cpp reports. */
#include "models/measure.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

enum { U32 = 4, STRING = 8, ARRAY = 9 };

/* A file of `size` bytes, of which only the start is kept. */
static struct {
    unsigned char data[4 << 20];
    size_t length;
    int64_t size, furthest_read;
    int reads;
} file;

static measurement result;

static bool read_file(void *user, int64_t offset, void *buffer, size_t length)
{
    (void)user;
    assert_true(offset >= 0 && offset + (int64_t)length <= file.size);
    memset(buffer, 0, length);
    if ((size_t)offset < file.length) {
        size_t left = file.length - (size_t)offset;
        memcpy(buffer, file.data + offset, length < left ? length : left);
    }
    file.furthest_read = offset + (int64_t)length;
    file.reads++;
    return true;
}

/* The recorded headers come without their weights. */
static void load(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/gguf/%s", TEST_DATA, name);
    FILE *stream = fopen(path, "rb");
    assert_non_null(stream);
    file.length = fread(file.data, 1, sizeof file.data, stream);
    file.size = strstr(name, "-header") ? 70LL << 30 : (int64_t)file.length;
    fclose(stream);
}

/* Returns the error, which is empty if all is well. */
static const char *measure_shard(size_t index, size_t count, bool remote)
{
    gguf_header header;
    if (index == 0)
        memset(&result, 0, sizeof result);
    file.reads = 0;
    if (gguf_read(&(gguf_source){file.size, remote, read_file}, &header))
        measure_file(&result, &header, index, count);
    else
        memcpy(result.error, header.error, sizeof result.error);
    gguf_free(&header);
    return result.error;
}

static const char *measure(void)
{
    return measure_shard(0, 1, false);
}

static void assert_refused(const char *error, const char *cause)
{
    if (!strstr(error, cause))
        fail_msg("expected \"%s\" in \"%s\"", cause, error);
}

static int64_t cache_bytes(int64_t tokens, const char *type)
{
    return model_cache_bytes(&result.shape, &(model_context){tokens, 0, type, type});
}

static void put(uint64_t value, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        file.data[file.length++] = (unsigned char)(value >> 8 * i);
}

static void put_text(const char *text)
{
    put(strlen(text), 8);
    while (*text)
        put((unsigned char)*text++, 1);
}

static void put_key(const char *name, uint32_t value)
{
    put_text(name);
    put(U32, 4);
    put(value, 4);
}

static void put_array(const char *name, uint32_t type, uint64_t count)
{
    put_text(name);
    put(ARRAY, 4);
    put(type, 4);
    put(count, 8);
}

static void put_tensor(const char *name, uint64_t values, uint32_t type, uint64_t offset)
{
    put_text(name);
    put(1, 4);
    put(values, 8);
    put(type, 4);
    put(offset, 8);
}

static void begin(const char *architecture, uint64_t more_keys, uint64_t tensors)
{
    file.length = 0;
    file.size = 1 << 30;
    put(0x46554747, 4);
    put(3, 4);
    put(tensors, 8);
    put(more_keys + 1, 8);
    put_text("general.architecture");
    put(STRING, 4);
    put_text(architecture);
}

static void cache_sizes_are_those_that_llama_cpp_logged(void **state)
{
    (void)state;
    FILE *table = fopen(TEST_DATA "/gguf/kv-check.csv", "r");
    char line[256], name[300];
    int rows = 0;
    assert_non_null(fgets(line, sizeof line, table));
    for (; fgets(line, sizeof line, table); rows++) {
        snprintf(name, sizeof name, "%s.gguf-header", strtok(line, ","));
        model_context context = {.tokens = strtoll(strtok(NULL, ","), NULL, 10)};
        context.ubatch = strtoll(strtok(NULL, ","), NULL, 10);
        context.type_k = context.type_v = strtok(NULL, ",");
        load(name);
        assert_string_equal(measure(), "");
        int64_t bytes = model_cache_bytes(&result.shape, &context);
        assert_int_equal(bytes, strtoll(strtok(NULL, ","), NULL, 10));
        assert_true(fabs((double)bytes / 0x1p20 - strtod(strtok(NULL, ","), NULL)) < 0.011);
    }
    fclose(table);
    assert_int_equal(rows, 18);
}

/* The sums of build 9222's "KV buffer size" and "RS buffer size" lines, with -fa 1 -n 10000. */
static void each_family_of_architectures_is_sized_as_llama_cpp_logged(void **state)
{
    (void)state;
    FILE *table = fopen(TEST_DATA "/gguf/architectures.csv", "r");
    char line[256], name[300];
    int rows = 0;
    assert_non_null(fgets(line, sizeof line, table));
    for (; fgets(line, sizeof line, table); rows++) {
        snprintf(name, sizeof name, "%s.gguf-header", strtok(line, ","));
        load(name);
        assert_string_equal(measure(), "");
        double sized = (double)cache_bytes(10000, "f16") / 0x1p20;
        double logged = strtod(strtok(NULL, ","), NULL);
        if (fabs(sized - logged) > 0.011)
            fail_msg("%s: %.2f MiB, where llama.cpp has %.2f", name, sized, logged);
    }
    fclose(table);
    assert_int_equal(rows, 15);
}

static void weights_are_those_that_llama_bench_printed(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int64_t model_size, model_n_params;
    } rows[] = {
        {"tiny.gguf-header", 2888704, 1443072},    {"headdim.gguf-header", 5250048, 2623232},
        {"kv-deci.gguf-header", 6168576, 1542144}, {"kv-hybrid.gguf-header", 11095136, 2773784},
        {"kv-mla.gguf-header", 3807744, 951936},   {"kv-swa.gguf-header", 9990144, 2497536},
    };
    for (size_t i = 0; i < COUNT(rows); i++) {
        load(rows[i].name);
        assert_string_equal(measure(), "");
        assert_int_equal(result.shape.weights_bytes, rows[i].model_size);
        assert_int_equal(result.shape.parameters, rows[i].model_n_params);
        assert_true(file.furthest_read <= 64 << 10);
    }
}

static void hybrids_cache_only_their_attention_layers(void **state)
{
    (void)state;
    load("per-layer.gguf");
    assert_string_equal(measure(), "");
    assert_int_equal(cache_bytes(8192, "f16"), 12582912);
    assert_int_equal(cache_bytes(8192, "q8_0"), 6684672);
    load("interval.gguf");
    assert_string_equal(measure(), "");
    assert_int_equal(cache_bytes(8192, NULL), 16777216);
    assert_int_equal(cache_bytes(8192, "q8_0"), 8912896);
    assert_int_equal(cache_bytes(8192, "q9_9"), -1);
}

static void an_unknown_architecture_is_weighed_but_its_cache_is_not_guessed(void **state)
{
    (void)state;
    begin("llama9", 3, 4);
    put_key("llama9.block_count", 1);
    put_key("llama9.embedding_length", 64);
    put_key("llama9.attention.head_count", 1);
    put_tensor("token_embd.weight", 64, 0, 0);
    put_tensor("blk.0.ffn_up_exps.weight", 256, 777, 256); /* a fork's type */
    put_tensor("blk.0.ffn_up_shexp.weight", 32, 1, 416);
    put_tensor("output_norm.weight", 8, 0, 480);
    assert_string_equal(measure(), "");
    assert_int_equal(cache_bytes(4096, "f16"), -1);
    assert_int_equal(result.shape.layers[0].bytes, 160 + 64);
    assert_int_equal(result.shape.expert_bytes, 160);
    assert_int_equal(result.shape.input_bytes, 256);
    assert_int_equal(result.shape.output_bytes, 256 + 32);
}

static void shards_add_up_and_must_be_in_place(void **state)
{
    (void)state;
    static const char *const names[] = {"tiny-00001-of-00003.gguf", "tiny-00002-of-00003.gguf",
                                        "tiny-00003-of-00003.gguf"};
    for (size_t i = 0; i < COUNT(names); i++) {
        load(names[i]);
        assert_string_equal(measure_shard(i, 3, false), "");
    }
    assert_int_equal(result.shape.weights_bytes, 3072);
    assert_int_equal(result.shape.tensors, 2);
    assert_refused(measure_shard(1, 3, false), "shard 2 of 3, but its header says 3 of 3");
    load(names[0]);
    assert_refused(measure(), "its header says 1 of 3");
}

static void a_large_vocabulary_takes_few_remote_reads(void **state)
{
    (void)state;
    begin("llama", 1, 0);
    put_array("tokenizer.ggml.tokens", STRING, 150000);
    for (int i = 0; i < 150000; i++)
        put_text("a-long-token");
    assert_string_equal(measure_shard(0, 1, true), "");
    assert_int_equal(result.shape.vocabulary, 150000);
    assert_in_range(file.reads, 1, 3);
}

static void hostile_headers_are_refused_with_their_cause(void **state)
{
    (void)state;
    begin("llama", UINT64_MAX - 1, 0);
    assert_refused(measure(), "keys are over the limit");
    begin("llama", 0, 1ULL << 62);
    assert_refused(measure(), "tensors are over the limit");
    begin("llama", 1, 0);
    put_array("a", U32, 1ULL << 62);
    assert_refused(measure(), "beyond the file");
    begin("llama", 1, 0);
    put_array("a", STRING, 1 << 26);
    assert_refused(measure(), "over the limit of 256 MiB");
    begin("llama", 1, 0);
    put_array("a\033[2J", ARRAY, 1);
    assert_refused(measure(), "\"a?[2J\" has the impossible type");
    begin("llama", 1, 0);
    put_key("general.alignment", 0);
    assert_refused(measure(), "no power of two");
    begin("llama", 1, 0);
    put_key("llama.block_count", UINT32_MAX);
    assert_refused(measure(), "layers are over the limit");
    begin("llama", 1, 0);
    put_key("split.count", 4097);
    assert_refused(measure(), "4097 shards, which are over the limit of 4096");
    begin("llama", 0, 1);
    put_tensor("t", UINT64_MAX, 0, 0);
    assert_refused(measure(), "impossible shape");
    begin("llama", 0, 2);
    put_tensor("t", 64, 0, 0);
    put_tensor("u", 64, 0, 0);
    assert_refused(measure(), "overlaps");
    begin("llama", 0, 1);
    put_tensor("t", 1 << 28, 0, 0);
    assert_refused(measure(), "truncated");
}

/* Under the sanitizers, this finds overflows and stray reads. */
static void no_cut_or_changed_byte_does_harm(void **state)
{
    (void)state;
    static const unsigned char values[] = {0x00, 0x7f, 0xff};
    load("kv-hybrid.gguf-header");
    for (size_t at = 0; at < file.length; at += at < 1000 ? 1 : 7) {
        unsigned char original = file.data[at];
        file.data[at] = values[at % COUNT(values)];
        if (!*measure())
            assert_true(result.shape.weights_bytes <= file.size &&
                        cache_bytes(1 << 30, "f32") >= -1);
        file.data[at] = original;
    }
    for (file.size = 0; file.size < (int64_t)file.length; file.size += 13)
        assert_string_not_equal(measure(), "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cache_sizes_are_those_that_llama_cpp_logged),
        cmocka_unit_test(each_family_of_architectures_is_sized_as_llama_cpp_logged),
        cmocka_unit_test(weights_are_those_that_llama_bench_printed),
        cmocka_unit_test(hybrids_cache_only_their_attention_layers),
        cmocka_unit_test(an_unknown_architecture_is_weighed_but_its_cache_is_not_guessed),
        cmocka_unit_test(shards_add_up_and_must_be_in_place),
        cmocka_unit_test(a_large_vocabulary_takes_few_remote_reads),
        cmocka_unit_test(hostile_headers_are_refused_with_their_cause),
        cmocka_unit_test(no_cut_or_changed_byte_does_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
