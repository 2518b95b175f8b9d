/*
 * ABI 1.0, frozen. If this file no longer compiles, plugins that exist would break: change the
 * header back, never this file. A later release appends fields, and freezes them in a new file.
 */
#include <bfw/plugin.h>

#define HAS_TYPE(value, ...) __builtin_types_compatible_p(__typeof__(value), __VA_ARGS__)
#define ON_64_BITS(condition) (sizeof(void *) != 8 || (condition))

#define CONSTANT(name, value) _Static_assert((name) == (value), #name " has changed")
#define FIELD(owner, name, offset, ...)                                                            \
    _Static_assert(ON_64_BITS(offsetof(owner, name) == (offset)), #owner "." #name " has moved");  \
    _Static_assert(HAS_TYPE(((owner *)0)->name, __VA_ARGS__), #owner "." #name " is retyped")
#define SIZE(owner, bytes)                                                                         \
    _Static_assert(ON_64_BITS(sizeof(owner) >= (bytes)), #owner " has shrunk")

_Static_assert(HAS_TYPE(&bfw_plugin_v1, const bfw_plugin *(*)(void)),
               "the entry point has changed");

CONSTANT(BFW_ABI, 1);

CONSTANT(BFW_OK, 0);
CONSTANT(BFW_FAILED, 1);
CONSTANT(BFW_SKIPPED, 2);
CONSTANT(BFW_CANCELLED, 3);
CONSTANT(BFW_OOM, 4);
CONSTANT(BFW_INVALID, 5);
CONSTANT(BFW_TIMEOUT, 6);
CONSTANT(BFW_PENDING, 7);

CONSTANT(BFW_NONE, 0);
CONSTANT(BFW_BOOL, 1);
CONSTANT(BFW_INT, 2);
CONSTANT(BFW_REAL, 4);
CONSTANT(BFW_STRING, 8);
CONSTANT(BFW_LIST, 16);
CONSTANT(BFW_MAP, 32);
CONSTANT(BFW_COMMAND, 64);
CONSTANT(BFW_SIZE, 128);
CONSTANT(BFW_DURATION, 256);

CONSTANT(BFW_REQUIRED, 1);
CONSTANT(BFW_PATH, 2);
CONSTANT(BFW_NOT_IDENTITY, 4);
CONSTANT(BFW_SECRET, 8);

CONSTANT(BFW_NEUTRAL, 0);
CONSTANT(BFW_HIGHER, 1);
CONSTANT(BFW_LOWER, 2);

CONSTANT(BFW_UNMEASURED, 1);
CONSTANT(BFW_OWN_ENVIRONMENT, 2);

CONSTANT(BFW_STDOUT, 1);
CONSTANT(BFW_STDERR, 2);

CONSTANT(BFW_BY_CONTENT, 0);
CONSTANT(BFW_BY_STAT, 1);

CONSTANT(BFW_JSON_PRETTY, 1);

FIELD(bfw_param, name, 0, const char *);
FIELD(bfw_param, type, 8, uint32_t);
FIELD(bfw_param, flags, 12, uint32_t);
FIELD(bfw_param, fallback, 16, const char *);
FIELD(bfw_param, help, 24, const char *);
SIZE(bfw_param, 32);

FIELD(bfw_metric, name, 0, const char *);
FIELD(bfw_metric, unit, 8, const char *);
FIELD(bfw_metric, better, 16, uint64_t);
FIELD(bfw_metric, help, 24, const char *);
SIZE(bfw_metric, 32);

FIELD(bfw_figure, metric, 0, const char *);
FIELD(bfw_figure, value, 8, double);
FIELD(bfw_figure, step, 16, double);
FIELD(bfw_figure, unit, 24, const char *);
FIELD(bfw_figure, better, 32, uint64_t);
FIELD(bfw_figure, n, 40, uint64_t);
FIELD(bfw_figure, stddev, 48, double);
FIELD(bfw_figure, samples, 56, const double *);
SIZE(bfw_figure, 64);

FIELD(bfw_record, size, 0, size_t);
FIELD(bfw_record, figures, 8, const bfw_figure *);
FIELD(bfw_record, labels, 16, const bfw_value *);
FIELD(bfw_record, settings, 24, const bfw_value *);
FIELD(bfw_record, row, 32, const bfw_value *);
FIELD(bfw_record, tool, 40, const char *);
FIELD(bfw_record, time, 48, const char *);
FIELD(bfw_record, reason, 56, const char *);
FIELD(bfw_record, status, 64, int64_t);
SIZE(bfw_record, 72);

FIELD(bfw_command, size, 0, size_t);
FIELD(bfw_command, argv, 8, const char *const *);
FIELD(bfw_command, env, 16, const char *const *);
FIELD(bfw_command, cwd, 24, const char *);
FIELD(bfw_command, cleanup, 32, const char *const *);
FIELD(bfw_command, flags, 40, uint64_t);
FIELD(bfw_command, timeout_s, 48, double);
FIELD(bfw_command, on_line, 56, void (*)(const bfw_host *, void *, int32_t, const char *));
FIELD(bfw_command, user, 64, void *);
SIZE(bfw_command, 72);

FIELD(bfw_process, size, 0, size_t);
FIELD(bfw_process, out, 8, const char *);
FIELD(bfw_process, err, 16, const char *);
FIELD(bfw_process, exit_code, 24, int32_t);
FIELD(bfw_process, signal, 28, int32_t);
FIELD(bfw_process, timed_out, 32, int32_t);
FIELD(bfw_process, truncated, 36, int32_t);
FIELD(bfw_process, wall_s, 40, double);
FIELD(bfw_process, user_s, 48, double);
FIELD(bfw_process, system_s, 56, double);
FIELD(bfw_process, max_rss_bytes, 64, int64_t);
SIZE(bfw_process, 72);

FIELD(bfw_input, size, 0, size_t);
FIELD(bfw_input, name, 8, const char *);
FIELD(bfw_input, path, 16, const char *);
FIELD(bfw_input, head, 24, const char *);
FIELD(bfw_input, head_length, 32, size_t);
FIELD(bfw_input, revisions, 40, const bfw_value *);
SIZE(bfw_input, 48);

FIELD(bfw_host, size, 0, size_t);
FIELD(bfw_host, params, 8, const bfw_value *);
FIELD(bfw_host, context, 16, const bfw_value *);
FIELD(bfw_host, type, 24, uint32_t (*)(const bfw_value *));
FIELD(bfw_host, get, 32, const bfw_value *(*)(const bfw_value *, const char *));
FIELD(bfw_host, count, 40, size_t (*)(const bfw_value *));
FIELD(bfw_host, at, 48, const bfw_value *(*)(const bfw_value *, size_t));
FIELD(bfw_host, next_key, 56, const char *(*)(const bfw_value *, const char *));
FIELD(bfw_host, integer, 64, int64_t (*)(const bfw_value *));
FIELD(bfw_host, number, 72, double (*)(const bfw_value *));
FIELD(bfw_host, text, 80, const char *(*)(const bfw_value *));
FIELD(bfw_host, words, 88, const char *const *(*)(const bfw_value *));
FIELD(bfw_host, to_json, 96, const char *(*)(const bfw_value *, uint32_t));
FIELD(bfw_host, new_map, 104, bfw_value *(*)(void));
FIELD(bfw_host, new_list, 112, bfw_value *(*)(void));
FIELD(bfw_host, new_bool, 120, const bfw_value *(*)(int32_t));
FIELD(bfw_host, new_integer, 128, const bfw_value *(*)(int64_t));
FIELD(bfw_host, new_number, 136, const bfw_value *(*)(double));
FIELD(bfw_host, new_text, 144, const bfw_value *(*)(const char *));
FIELD(bfw_host, put, 152, void (*)(bfw_value *, const char *, const bfw_value *));
FIELD(bfw_host, push, 160, void (*)(bfw_value *, const bfw_value *));
FIELD(bfw_host, parse_json, 168, const bfw_value *(*)(const char *));
FIELD(bfw_host, alloc, 176, void *(*)(size_t));
FIELD(bfw_host, format, 184, const char *(*)(const char *, ...));
FIELD(bfw_host, mark, 192, size_t (*)(void));
FIELD(bfw_host, release, 200, void (*)(size_t));
FIELD(bfw_host, match, 208, const bfw_value *(*)(const char *, const char *));
FIELD(bfw_host, check_regex, 216, const char *(*)(const char *, const bfw_value **));
FIELD(bfw_host, step, 224, double (*)(const char *));
FIELD(bfw_host, stop, 232, int32_t (*)(const bfw_host *, int32_t, const char *));
FIELD(bfw_host, refuse, 240, int32_t (*)(const bfw_host *, const char *, const char *));
FIELD(bfw_host, warn, 248, void (*)(const bfw_host *, const char *));
FIELD(bfw_host, progress, 256,
      int32_t (*)(const bfw_host *, const char *, double, double, const char *));
FIELD(bfw_host, exec, 264,
      int32_t (*)(const bfw_host *, const bfw_command *, const bfw_process **));
FIELD(bfw_host, memo_get, 272, const bfw_value *(*)(const bfw_host *, const char *));
FIELD(bfw_host, memo_put, 280, void (*)(const bfw_host *, const char *, const bfw_value *));
FIELD(bfw_host, lock, 288, int32_t (*)(const bfw_host *, const char *));
FIELD(bfw_host, own, 296,
      void (*)(const bfw_host *, const char *, const char *, int64_t, const char *const *));
FIELD(bfw_host, declare, 304, void (*)(const bfw_host *, const bfw_metric *));
FIELD(bfw_host, fingerprint, 312, void (*)(const bfw_host *, const char *, const char *));
FIELD(bfw_host, fingerprint_file, 320,
      int32_t (*)(const bfw_host *, const char *, const char *, uint32_t));
FIELD(bfw_host, fingerprint_program, 328,
      int32_t (*)(const bfw_host *, const char *const *, const char **));
FIELD(bfw_host, show_command, 336, void (*)(const bfw_host *, const char *const *));
FIELD(bfw_host, detail, 344, void (*)(const bfw_host *, const char *, const bfw_value *));
FIELD(bfw_host, derive, 352, void (*)(const bfw_host *, const char *, const bfw_value *));
FIELD(bfw_host, record, 360, int32_t (*)(const bfw_host *, const bfw_record *));
FIELD(bfw_host, reply, 368, void (*)(const bfw_host *, const bfw_value *));
FIELD(bfw_host, write, 376, int32_t (*)(const bfw_host *, const void *, size_t));
FIELD(bfw_host, output_copy, 384, const char *(*)(const bfw_host *));
FIELD(bfw_host, extension, 392, const void *(*)(const bfw_host *, const char *));
SIZE(bfw_host, 400);

FIELD(bfw_plugin, size, 0, size_t);
FIELD(bfw_plugin, param_size, 8, size_t);
FIELD(bfw_plugin, metric_size, 16, size_t);
FIELD(bfw_plugin, figure_size, 24, size_t);
FIELD(bfw_plugin, host_size, 32, size_t);
FIELD(bfw_plugin, name, 40, const char *);
FIELD(bfw_plugin, version, 48, const char *);
FIELD(bfw_plugin, help, 56, const char *);
FIELD(bfw_plugin, params, 64, const bfw_param *);
FIELD(bfw_plugin, metrics, 72, const bfw_metric *);
FIELD(bfw_plugin, inherit, 80, const char *const *);
FIELD(bfw_plugin, tools, 88, const char *);
FIELD(bfw_plugin, check, 96, int32_t (*)(const bfw_host *));
FIELD(bfw_plugin, describe, 104, int32_t (*)(const bfw_host *));
FIELD(bfw_plugin, prepare, 112, int32_t (*)(const bfw_host *));
FIELD(bfw_plugin, run, 120, int32_t (*)(const bfw_host *));
FIELD(bfw_plugin, report, 128, int32_t (*)(const bfw_host *, const bfw_value *));
FIELD(bfw_plugin, recognise, 136, int32_t (*)(const bfw_host *, const bfw_input *));
FIELD(bfw_plugin, read, 144, int32_t (*)(const bfw_host *, const bfw_input *));
FIELD(bfw_plugin, list_revisions, 152, int32_t (*)(const bfw_host *, const bfw_input *));
FIELD(bfw_plugin, arrange, 160, int32_t (*)(const bfw_host *, const bfw_value *));
FIELD(bfw_plugin, extension, 168, const void *(*)(const char *));
SIZE(bfw_plugin, 176);
