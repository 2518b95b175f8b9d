/* What 1.1 added to the ABI, frozen like the rest: change the header back, never this file. */
#include "abi-1.0.c" /* NOLINT(bugprone-suspicious-include): each release holds the one before */

#define EXTENSION(name, id) _Static_assert(__builtin_strcmp(name, id) == 0, #name " has changed")

EXTENSION(BFW_EXT_BACKGROUND, "bfw.background/1");
EXTENSION(BFW_EXT_PROBE, "bfw.probe/1");
EXTENSION(BFW_EXT_TURNS, "bfw.turns/1");
EXTENSION(BFW_EXT_LINE, "bfw.line/1");

CONSTANT(BFW_WITH_BASELINE, 16);

CONSTANT(BFW_EXACT, 1);
CONSTANT(BFW_DISTANCE, 2);
CONSTANT(BFW_PEAK, 4);
CONSTANT(BFW_SHOWN, 8);

CONSTANT(BFW_AUTOMATIC, 1);

CONSTANT(BFW_BEFORE, 1);
CONSTANT(BFW_DURING, 2);
CONSTANT(BFW_AFTER, 3);

CONSTANT(BFW_COVERS_UNUSED, 0);
CONSTANT(BFW_COVERS_DEVICE, 1);
CONSTANT(BFW_COVERS_CPU, 2);
CONSTANT(BFW_COVERS_MACHINE, 3);

FIELD(bfw_metric, flags, 32, uint64_t);
SIZE(bfw_metric, 40);

FIELD(bfw_figure, note, 64, const char *);
SIZE(bfw_figure, 72);

FIELD(bfw_span, began_s, 0, double);
FIELD(bfw_span, ended_s, 8, double);
SIZE(bfw_span, 16);

FIELD(bfw_record, spans, 72, const bfw_span *);
FIELD(bfw_record, span_count, 80, uint64_t);
FIELD(bfw_record, tokens, 88, double);
FIELD(bfw_record, longer, 96, const char *);
SIZE(bfw_record, 104);

FIELD(bfw_command, container_id_file, 72, const char *);
SIZE(bfw_command, 80);

FIELD(bfw_background, size, 0, size_t);
FIELD(bfw_background, start, 8, int32_t (*)(const bfw_host *, const bfw_command *));
FIELD(bfw_background, poll, 16, int32_t (*)(const bfw_host *, double));
FIELD(bfw_background, stop, 24, int32_t (*)(const bfw_host *, const bfw_process **));
FIELD(bfw_background, processes, 32, const int32_t *(*)(const bfw_host *));
SIZE(bfw_background, 40);

FIELD(bfw_watch, size, 0, size_t);
FIELD(bfw_watch, cpu_s, 8, double);
FIELD(bfw_watch, max_rss_bytes, 16, double);
FIELD(bfw_watch, next, 24, int32_t (*)(const bfw_watch *, double));
FIELD(bfw_watch, processes, 32, const int32_t *(*)(const bfw_watch *));
FIELD(bfw_watch, reading, 40, void (*)(const bfw_watch *, const char *, double));
FIELD(bfw_watch, note, 48, void (*)(const bfw_watch *, const char *, const char *));
FIELD(bfw_watch, energy, 56, void (*)(const bfw_watch *, const char *, uint32_t, double));
SIZE(bfw_watch, 64);

FIELD(bfw_probe, size, 0, size_t);
FIELD(bfw_probe, flags, 8, uint64_t);
FIELD(bfw_probe, watch, 16, int32_t (*)(const bfw_host *, const bfw_watch *));
SIZE(bfw_probe, 24);

FIELD(bfw_turns, size, 0, size_t);
FIELD(bfw_turns, can_share, 8, int32_t (*)(const bfw_host *, const bfw_value *));
FIELD(bfw_turns, run, 16,
      int32_t (*)(const bfw_host *, const bfw_value *, const bfw_value *,
                  void (*)(const bfw_host *, int32_t)));
SIZE(bfw_turns, 24);

FIELD(bfw_line, size, 0, size_t);
FIELD(bfw_line, claim, 8, int32_t (*)(const bfw_host *, const bfw_value *));
SIZE(bfw_line, 16);
