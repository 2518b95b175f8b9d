/* The hooks and tables that the llama.cpp runners share. Link the target llama-runner. */
#ifndef LLAMA_RUNNER_H
#define LLAMA_RUNNER_H

#include "launcher.h"
#include "quality/quality.h"

/* Changing it makes the stored results of both runners stale. */
#define LLAMA_RUNNER_VERSION "1"

/* The parameters of every llama.cpp runner. */
/* clang-format off */
#define LLAMA_SHARED_PARAMS                                                                        \
    {"model", BFW_STRING, BFW_PATH, NULL,                                                          \
     "a path, a URL, hf:OWNER/REPO:QUANT or hf:OWNER/REPO/FILE.gguf"},                             \
    {"models_dir", BFW_STRING, BFW_PATH | BFW_NOT_IDENTITY, NULL,                                  \
     "searched first; where downloads and quantisations go"},                                      \
    {"quantize", BFW_STRING, 0, NULL, "convert the model to this type first"},                     \
    {"args", BFW_COMMAND, 0, NULL, "flags, in llama-bench's or llama-server's spelling"},          \
    {"fit", BFW_BOOL, 0, NULL, "run llama-fit-params first, and benchmark what it prints"},        \
    {"offload", BFW_STRING, 0, NULL, "all, experts, layers or none; what cannot fit is skipped"},  \
    {"gpus", BFW_STRING | BFW_INT | BFW_LIST, 0, NULL, "which GPUs: all, 0 or 0,1"},               \
    {"vram", BFW_SIZE, 0, NULL, "GPU memory to assume in place of what is detected"},              \
    {"ram", BFW_SIZE, 0, NULL, "host memory to assume in place of what is detected"},              \
    {"reserve", BFW_SIZE, 0, NULL, "memory to leave free on each device (default 1G)"},            \
    {"bin_dir", BFW_STRING, BFW_PATH, NULL, "where the llama.cpp programs are"},                  \
    QUALITY_PARAMS

/* Those of the llama-bench runners. */
#define LLAMA_PARAMS                                                                               \
    LLAMA_SHARED_PARAMS,                                                                           \
    {"context", BFW_INT, 0, NULL, "the context to fit, and the limit of automatic depths"},        \
    {"depths", BFW_LIST | BFW_STRING | BFW_INT, 0, NULL, "a list of depths, or auto"},             \
    {"ops", BFW_STRING | BFW_LIST, 0, NULL, "run test-backend-ops perf on these operations"}

/* The variables that steer llama.cpp, in a container too. LLAMA_ARG_* would change the fitter but
 * not llama-bench, so they stay out. */
#define LLAMA_INHERIT \
    "GGML_*", "OMP_*", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", \
    "CUDA_VISIBLE_DEVICES", "CUDA_DEVICE_ORDER", "CUDA_SCALE_LAUNCH_QUEUES", \
    "CUDA_DEVICE_MAX_CONNECTIONS", "CUDA_MANAGED_FORCE_DEVICE_ALLOC", \
    "HIP_VISIBLE_DEVICES", "HIP_FORCE_DEV_KERNARG", "ROCR_VISIBLE_DEVICES", "GPU_MAX_HW_QUEUES", \
    "GPU_DEVICE_ORDINAL", "HSA_OVERRIDE_*", "HSA_ENABLE_*", "HSA_FORCE_*", "HSA_USE_*", "HSA_NO_*", \
    "HSA_XNACK", "ROCBLAS_USE_*", "AMD_VULKAN_ICD", "RADV_*", "ANV_*", "DRI_PRIME", \
    "DISABLE_LAYER_AMD_SWITCHABLE_GRAPHICS_1", "__NV_PRIME_RENDER_OFFLOAD", "__VK_LAYER_NV_optimus", \
    "VK_LOADER_DRIVERS_*", "VK_LOADER_DEVICE_*", "VK_LOADER_VENDOR_*", "MESA_VK_DEVICE_SELECT*", \
    "ONEAPI_DEVICE_SELECTOR", "SYCL_*", "ZES_ENABLE_SYSMAN", "ZE_AFFINITY_MASK", \
    "ZE_FLAT_DEVICE_HIERARCHY", "UR_L0_*"
/* clang-format on */

extern const bfw_metric llama_metrics[];
extern const char *const llama_inherit[]; /* LLAMA_INHERIT alone */

int32_t llama_check(const bfw_host *host, const llama_launcher *launcher);
int32_t llama_describe(const bfw_host *host, const llama_launcher *launcher);
int32_t llama_prepare(const bfw_host *host, const llama_launcher *launcher);
int32_t llama_run(const bfw_host *host, const llama_launcher *launcher);

#endif
