#include "types.h"

#include "kit/text.h"
#include "shape.h"

#include <stddef.h>
#include <strings.h>

static const tensor_type tensor_types[] = {
    [0] = {"f32", 1, 4},         [1] = {"f16", 1, 2},         [2] = {"q4_0", 32, 18},
    [3] = {"q4_1", 32, 20},      [6] = {"q5_0", 32, 22},      [7] = {"q5_1", 32, 24},
    [8] = {"q8_0", 32, 34},      [9] = {"q8_1", 32, 36},      [10] = {"q2_K", 256, 84},
    [11] = {"q3_K", 256, 110},   [12] = {"q4_K", 256, 144},   [13] = {"q5_K", 256, 176},
    [14] = {"q6_K", 256, 210},   [15] = {"q8_K", 256, 292},   [16] = {"iq2_xxs", 256, 66},
    [17] = {"iq2_xs", 256, 74},  [18] = {"iq3_xxs", 256, 98}, [19] = {"iq1_s", 256, 50},
    [20] = {"iq4_nl", 32, 18},   [21] = {"iq3_s", 256, 110},  [22] = {"iq2_s", 256, 82},
    [23] = {"iq4_xs", 256, 136}, [24] = {"i8", 1, 1},         [25] = {"i16", 1, 2},
    [26] = {"i32", 1, 4},        [27] = {"i64", 1, 8},        [28] = {"f64", 1, 8},
    [29] = {"iq1_m", 256, 56},   [30] = {"bf16", 1, 2},       [34] = {"tq1_0", 256, 54},
    [35] = {"tq2_0", 256, 66},   [39] = {"mxfp4", 32, 17},    [40] = {"nvfp4", 64, 36},
    [41] = {"q1_0", 128, 18},    [42] = {"q2_0", 64, 18},
};

/* llama-quantize's types, with their aliases. */
static const struct {
    const char *name;
    double bits;
} file_types[] = {
    {"F32", 32},         {"F16", 16},      {"Q4_0", 4.64},   {"Q4_1", 5.11},    {"Q8_0", 8.5},
    {"Q5_0", 5.57},      {"Q5_1", 6.04},   {"Q2_K", 3.17},   {"Q3_K_S", 3.65},  {"Q3_K_M", 4},
    {"Q3_K", 4},         {"Q3_K_L", 4.31}, {"Q4_K_S", 4.67}, {"Q4_K_M", 4.9},   {"Q4_K", 4.9},
    {"Q5_K_S", 5.57},    {"Q5_K_M", 5.7},  {"Q5_K", 5.7},    {"Q6_K", 6.57},    {"IQ2_XXS", 2.06},
    {"IQ2_XS", 2.31},    {"Q2_K_S", 2.97}, {"IQ3_XS", 3.3},  {"IQ3_XXS", 3.06}, {"IQ1_S", 1.56},
    {"IQ4_NL", 4.5},     {"IQ3_S", 3.44},  {"IQ3_M", 3.66},  {"IQ2_S", 2.5},    {"IQ2_M", 2.7},
    {"IQ4_XS", 4.25},    {"IQ1_M", 1.75},  {"BF16", 16},     {"TQ1_0", 1.69},   {"TQ2_0", 2.06},
    {"MXFP4_MOE", 4.25}, {"NVFP4", 4.5},   {"Q1_0", 1.125},  {"Q2_0", 2.25},
};

const tensor_type *tensor_type_by_id(uint32_t id)
{
    return id < LENGTH(tensor_types) && tensor_types[id].name ? &tensor_types[id] : NULL;
}

const tensor_type *tensor_type_by_name(const char *name)
{
    for (size_t i = 0; i < LENGTH(tensor_types); i++)
        if (tensor_types[i].name && strcasecmp(tensor_types[i].name, name) == 0)
            return &tensor_types[i];
    return NULL;
}

double model_file_type_bits(const char *name)
{
    for (size_t i = 0; i < LENGTH(file_types); i++)
        if (strcasecmp(file_types[i].name, name) == 0)
            return file_types[i].bits;
    return 0;
}
