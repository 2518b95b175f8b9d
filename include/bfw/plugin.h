/*
 * bfw plugin ABI 1. Include this file, link nothing, export bfw_plugin_v1().
 *
 * Calls     Hooks run one at a time in a worker process, with numbers in the C locale. The worker
 *           may be replaced between any two calls: hand state on with derive() or memo_put().
 *           Call the host only from the thread that runs the hook.
 * Hangs     A hook that spends a minute without exec(), lock(), progress(), poll(), record() or
 *           write() is taken to hang, and is killed.
 * Memory    Nobody frees the other side's memory. What the host returns lives until the hook
 *           returns (or until release()); the host copies what it is given.
 * Errors    Hooks return a BFW_ status. Give the reason with stop(): the last one counts.
 * Text      Strings are UTF-8; the host replaces invalid bytes. String lists end with NULL.
 * Growth    Structs grow at the end only, and zero always means "the default".
 * Values    The end of this file lists the keys of the maps that calls carry. Later releases may
 *           add keys to any of them.
 */
#ifndef BFW_PLUGIN_H
#define BFW_PLUGIN_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define BFW_ABI 1

/* Statuses. */
enum {
    BFW_OK = 0,
    BFW_FAILED = 1,    /* crashed, or printed no result */
    BFW_SKIPPED = 2,   /* cannot run here: too big, no such backend */
    BFW_CANCELLED = 3, /* the user interrupted bfw: return at once */
    BFW_OOM = 4,       /* out of memory: a finding, not a fault */
    BFW_INVALID = 5,   /* ran, but not as asked; say how to mend it */
    BFW_TIMEOUT = 6,   /* killed at the limit */
    BFW_PENDING = 7    /* from describe: the fingerprint is not known before prepare */
};

/* Types. A value has one of the first seven; a parameter accepts any mask. */
enum {
    BFW_NONE = 0,
    BFW_BOOL = 1,
    BFW_INT = 2,
    BFW_REAL = 4,
    BFW_STRING = 8,
    BFW_LIST = 16, /* a parameter that accepts only lists wraps a lone value in one */
    BFW_MAP = 32,
    BFW_COMMAND = 64,  /* words or a string to split; arrives as a list of strings */
    BFW_SIZE = 128,    /* "24G"; arrives as an integer of bytes */
    BFW_DURATION = 256 /* "90s"; arrives as a number of seconds */
};

/* Parameter flags. */
enum {
    BFW_REQUIRED = 1,
    BFW_PATH = 2,          /* a leading "~/" becomes the home directory */
    BFW_NOT_IDENTITY = 4,  /* changing it keeps stored results */
    BFW_SECRET = 8,        /* never stored or shown */
    BFW_WITH_BASELINE = 16 /* unless it is absent or false, hooks get context.baseline */
};

/* Which way a metric is better. */
enum { BFW_NEUTRAL = 0, BFW_HIGHER = 1, BFW_LOWER = 2 };

/* Metric flags. */
enum {
    /* Equal on every run, and possibly zero. A case compared on it runs once, without a warm-up,
     * and reports give its difference from the baseline. */
    BFW_EXACT = 1,
    /* With BFW_EXACT: a distance from a reference output. Its samples are parts of one input, the
     * same parts in every case, and pairing them gives a comparison its `quality`. */
    BFW_DISTANCE = 2,
    /* For probes: the figure is the run's largest reading, not the mean of the measured phase. */
    BFW_PEAK = 4,
    /* Reports show it in the same row as the compared metric. */
    BFW_SHOWN = 8
};

/* Command flags. A helper such as git takes both. */
enum {
    BFW_UNMEASURED = 1,     /* not the run itself: no `wrap`, no measure.timeout, no timing */
    BFW_OWN_ENVIRONMENT = 2 /* bfw's environment and directory; env, cwd and wrap are up to you */
};

enum { BFW_STDOUT = 1, BFW_STDERR = 2 };

/* How a file enters the fingerprint. */
enum {
    BFW_BY_CONTENT = 0, /* SHA-256: programs, libraries, scripts */
    BFW_BY_STAT = 1     /* size and modification time: models; a directory is walked */
};

enum { BFW_JSON_PRETTY = 1 };

/* A JSON-like value. Accessors take NULL or a wrong type, and then return NULL, 0 or NaN. */
typedef struct bfw_value bfw_value;
typedef struct bfw_host bfw_host;

typedef struct bfw_param {
    const char *name;     /* NULL ends the table */
    uint32_t type, flags; /* a mask of BFW_STRING..., and of BFW_REQUIRED... */
    const char *fallback; /* the default, as JSON text; NULL leaves the parameter out */
    const char *help;
} bfw_param;

typedef struct bfw_metric {
    const char *name; /* NULL ends the table; "profile_s.*" declares a family */
    const char *unit;
    uint64_t better; /* BFW_HIGHER... */
    const char *help;
    uint64_t flags; /* BFW_EXACT... */
} bfw_metric;

/* One number of a record. */
typedef struct bfw_figure {
    const char *metric; /* NULL ends the list */
    double value;       /* NaN where the engine cannot say: reported as null */
    double step;        /* it was printed in multiples of this; 0 if exact */
    const char *unit;   /* NULL, and BFW_NEUTRAL: as the metric is declared */
    uint64_t better;
    uint64_t n;            /* repetitions inside the process behind `value`; 0 if unknown */
    double stddev;         /* their deviation; worked out by the host if there are samples */
    const double *samples; /* n of them, or NULL */
    const char *note;      /* a sentence for the report: why there is no value, or how to read it */
} bfw_figure;

/* A stretch of time, in seconds on CLOCK_MONOTONIC. */
typedef struct bfw_span {
    double began_s, ended_s;
} bfw_span;

/* One result of a run. Figures of one run with equal labels and metric are averaged. */
typedef struct bfw_record {
    size_t size;
    const bfw_figure *figures;
    const bfw_value *labels;   /* a map that tells it from the run's other records, or NULL */
    const bfw_value *settings; /* a map of scalars: what the engine says that it used, or NULL */
    const bfw_value *row;      /* the engine's own row, as a map, or NULL */
    const char *tool;          /* whose row that is; default: the plugin's name */

    /* For importers only, where each record is a run of its own. */
    const char *time;   /* when it was measured, as 2026-01-31T12:00:00Z, or NULL */
    const char *reason; /* why `status` is not BFW_OK */
    int64_t status;

    /* For runners: when this result was measured, in order and without overlap. The probes'
     * figures for that time join the record. Default: the run's measured commands, whole. */
    const bfw_span *spans;
    uint64_t span_count;
    double tokens;      /* handled in that time, for `tok_j`; 0 if unknown */
    const char *longer; /* how to lengthen a time that is too short for energy: "use -r 40" */
} bfw_record;

typedef struct bfw_command {
    size_t size;
    const char *const *argv;    /* no shell; argv[0] is looked up in the command's PATH */
    const char *const *env;     /* "K=V" sets and "K" unsets, over the case's environment */
    const char *cwd;            /* default: the case's */
    const char *const *cleanup; /* a helper that runs afterwards, even if bfw is killed */
    uint64_t flags;             /* BFW_UNMEASURED... */
    double timeout_s;           /* a limit of its own; 0 for none */
    /* Called for each line as it arrives, without its line end; cut at 1 MiB. May call anything
     * but exec(). A last line that a crash cut short is not delivered. */
    void (*on_line)(const bfw_host *, void *user, int32_t stream, const char *line);
    void *user;
    /* For an engine in a container: a file that will hold the container's id, as --cidfile
     * writes it. Probes find the engine's processes by it. */
    const char *container_id_file;
} bfw_command;

typedef struct bfw_process { /* allocated by the host */
    size_t size;
    const char *out, *err;     /* the first and last 4 MiB of each stream */
    int32_t exit_code, signal; /* 127 and 0 where it could not start; -1 after a signal */
    int32_t timed_out, truncated;
    double wall_s, user_s, system_s;
    int64_t max_rss_bytes;
} bfw_process;

/* A file offered to an importer. */
typedef struct bfw_input { /* allocated by the host */
    size_t size;
    const char *name; /* for messages */
    const char *path; /* a regular file, to be opened read-only; text is UTF-8 without a BOM */
    const char *head; /* its first 64 KiB, followed by a NUL */
    size_t head_length;
    /* For read: if not NULL, a list of strings. Only records whose revision (see `tools`) is one
     * of them are wanted; the host drops any others. */
    const bfw_value *revisions;
} bfw_input;

struct bfw_host {
    size_t size;
    const bfw_value *params;  /* checked against the table, defaults filled in */
    const bfw_value *context; /* see "Context" below */

    /* Reading values. */
    uint32_t (*type)(const bfw_value *);
    const bfw_value *(*get)(const bfw_value *map, const char *key); /* NULL for null too */
    size_t (*count)(const bfw_value *);
    const bfw_value *(*at)(const bfw_value *list, size_t index);
    /* Keys in order. `previous` is NULL for the first, then the pointer last returned. */
    const char *(*next_key)(const bfw_value *map, const char *previous);
    int64_t (*integer)(const bfw_value *);  /* also reads booleans and numeric strings */
    double (*number)(const bfw_value *);    /* the same; "50,39" is NaN */
    const char *(*text)(const bfw_value *); /* any scalar, ready for argv */
    const char *const *(*words)(const bfw_value *list); /* never NULL */
    const char *(*to_json)(const bfw_value *, uint32_t flags);

    /* Making values. put() and push() share `value`, and store NULL as null. */
    bfw_value *(*new_map)(void);
    bfw_value *(*new_list)(void);
    const bfw_value *(*new_bool)(int32_t);
    const bfw_value *(*new_integer)(int64_t);
    const bfw_value *(*new_number)(double);     /* NULL unless finite */
    const bfw_value *(*new_text)(const char *); /* NULL for NULL */
    void (*put)(bfw_value *map, const char *key, const bfw_value *value);
    void (*push)(bfw_value *list, const bfw_value *value);
    const bfw_value *(*parse_json)(const char *text); /* NULL unless all of it is JSON */

    /* Memory and text. A loop over a large input brackets each turn with mark() and release(). */
    void *(*alloc)(size_t bytes); /* zeroed; never NULL */
    const char *(*format)(const char *format, ...)
#ifdef __GNUC__
        __attribute__((format(printf, 1, 2)))
#endif
        ;
    size_t (*mark)(void);
    void (*release)(size_t mark); /* frees what the host returned since, unless a value holds it */
    /* The first PCRE2 match as a map of the groups that took part, by name, or else by number
     * ("1"); NULL if there is none. `^` and `$` match at line ends. */
    const bfw_value *(*match)(const char *regex, const char *text);
    /* NULL if `regex` compiles, else why not. `groups`, if given, gets the list of its keys. */
    const char *(*check_regex)(const char *regex, const bfw_value **groups);
    double (*step)(const char *printed); /* 0.01 for "50.39" */

    /* Any hook. */
    int32_t (*stop)(const bfw_host *, int32_t status, const char *why); /* returns status */
    /* A wrong parameter. From check or describe it ends bfw before anything runs, with the file
     * and line of `param`. Returns BFW_FAILED. */
    int32_t (*refuse)(const bfw_host *, const char *param, const char *why);
    void (*warn)(const bfw_host *, const char *message); /* stored with the run or case */
    /* Shows what a long hook is doing; total is 0 if unknown, and `unit` "B" means bytes.
     * Cheap enough to call often. Returns BFW_CANCELLED once the user has interrupted. */
    int32_t (*progress)(const bfw_host *, const char *what, double done, double total,
                        const char *unit);
    /* BFW_OK only for exit code 0; else BFW_FAILED, BFW_TIMEOUT or BFW_CANCELLED, with a reason
     * recorded. *out is always set, unless `out` is NULL. */
    int32_t (*exec)(const bfw_host *, const bfw_command *, const bfw_process **out);
    /* Values shared by all of this plugin's hooks until bfw exits. */
    const bfw_value *(*memo_get)(const bfw_host *, const char *key);
    void (*memo_put)(const bfw_host *, const char *key, const bfw_value *value);
    /* Waits until no other bfw with this cache holds `name`. Held until the hook ends or dies. */
    int32_t (*lock)(const bfw_host *, const char *name);
    /* Lists something that the plugin made or fetched under `bfw cache`. --prune runs `remove`,
     * or if that is NULL deletes the file `name`. */
    void (*own)(const bfw_host *, const char *kind, const char *name, int64_t bytes,
                const char *const *remove);

    /* Runners: from check. Declared metrics come before the table's; the first is the default. */
    void (*declare)(const bfw_host *, const bfw_metric *);
    /* Runners: from describe. A stored result is reused only while every part is the same;
     * `bfw plan` names the parts that changed, so call them "model" or "image". */
    void (*fingerprint)(const bfw_host *, const char *part, const char *value);
    int32_t (*fingerprint_file)(const bfw_host *, const char *part, const char *path, uint32_t how);
    /* The program argv[0], its shared libraries or interpreter, and scripts among its arguments.
     * `found`, if given, gets its path. BFW_PENDING while the case's `build` is still to do. */
    int32_t (*fingerprint_program)(const bfw_host *, const char *const *argv, const char **found);
    void (*show_command)(const bfw_host *, const char *const *argv); /* what run will execute */
    /* Runners: from describe, prepare or run. Adds to the case's `details` in reports. */
    void (*detail)(const bfw_host *, const char *key, const bfw_value *value);
    /* Runners: from prepare. Later hooks of the case find it in context.derived. */
    void (*derive)(const bfw_host *, const char *key, const bfw_value *value);
    /* From run or read. A record counts from this moment, even if the run then fails; those of a
     * BFW_INVALID run are kept and never count. */
    int32_t (*record)(const bfw_host *, const bfw_record *);
    /* From list_revisions, arrange or a reporter's check: the answer. */
    void (*reply)(const bfw_host *, const bfw_value *value);

    /* Reporters. The host puts the output in place, whole, once the hook has returned BFW_OK. */
    int32_t (*write)(const bfw_host *, const void *data, size_t length);
    /* In place of write(): the path of a temporary copy of the output file (empty if there is
     * none yet), to be changed at will. NULL, with a reason recorded, on failure. */
    const char *(*output_copy)(const bfw_host *);

    const void *(*extension)(const bfw_host *, const char *id); /* "bfw.name/1"; NULL if unknown */
};

/* A runner has `run`, a reporter `report`, an importer `recognise` and `read`. The rest is
 * optional. */
typedef struct bfw_plugin {
    size_t size, param_size, metric_size, figure_size; /* BFW_PLUGIN_INIT */
    size_t host_size;    /* the smallest bfw_host that this plugin accepts; 0 for ABI 1.0 */
    const char *name;    /* lower-case letters, digits, "-" and "_" */
    const char *version; /* changing a runner's makes its stored results stale */
    const char *help;
    const bfw_param *params;
    const bfw_metric *metrics;
    const char *const *inherit; /* patterns of the variables that its engine inherits */
    const char *tools;          /* JSON text about the rows it emits; see "Tools" below */

    /* Every case or report, before anything runs. Looks at the parameters alone. */
    int32_t (*check)(const bfw_host *);
    /* Gives the fingerprint, command and details. It may probe and read, but changes nothing:
     * `bfw plan` calls it. Called again after prepare, when it must not be BFW_PENDING. */
    int32_t (*describe)(const bfw_host *);
    /* Once per case and sitting, untimed, and only if there is something to run or describe was
     * not BFW_OK or BFW_SKIPPED. May download and convert. */
    int32_t (*prepare)(const bfw_host *);
    int32_t (*run)(const bfw_host *);

    /* BFW_SKIPPED leaves the output file as it was, with a warning. */
    int32_t (*report)(const bfw_host *, const bfw_value *results);

    /* BFW_OK if the file is one that `read` takes, else BFW_SKIPPED. */
    int32_t (*recognise)(const bfw_host *, const bfw_input *);
    /* Emits records. A bad row gets a warn() that names its line, and costs that row only. */
    int32_t (*read)(const bfw_host *, const bfw_input *);
    /* A quick way to reply() with [{tool, revision, time}]: each revision in order of appearance,
     * with its newest time. BFW_SKIPPED makes the host work that out from `read`. */
    int32_t (*list_revisions)(const bfw_host *, const bfw_input *);
    /* Chooses columns and order for `bfw compare`, for one of its `tools`, with reply(). */
    int32_t (*arrange)(const bfw_host *, const bfw_value *request);

    const void *(*extension)(const char *id);
} bfw_plugin;

/*
 * Work beside a process, such as a server: host->extension(host, BFW_EXT_BACKGROUND).
 *
 * The process is a command as for exec(), with the same environment, limits and log. A hook has one
 * at a time. It ends, with all that it started, at stop(), with the hook, or when bfw is killed.
 */
#define BFW_EXT_BACKGROUND "bfw.background/1"

typedef struct bfw_background {
    size_t size;
    /* Returns at once. BFW_FAILED, with a reason recorded, if there is no such program. */
    int32_t (*start)(const bfw_host *, const bfw_command *);
    /* Takes in what the process has printed, calls `on_line`, and waits up to `wait_s` for more.
     * Call it ten times a second, even without a process: it is the hook's sign of life. BFW_OK
     * means go on. BFW_FAILED (the process has ended), BFW_TIMEOUT (measure.timeout has passed) and
     * BFW_CANCELLED come with a reason recorded. */
    int32_t (*poll)(const bfw_host *, double wait_s);
    /* Sends SIGTERM, and SIGKILL after two seconds. BFW_OK if the process was still running, or
     * had exited with 0; else as exec(). *out is always set, unless `out` is NULL. */
    int32_t (*stop)(const bfw_host *, const bfw_process **out);
    /* The ids of the process and its descendants, or of those in its container; ends with 0. */
    const int32_t *(*processes)(const bfw_host *);
} bfw_background;

/*
 * Probes sample beside any runner's runs. A plugin is one if its extension(BFW_EXT_PROBE) gives a
 * bfw_probe; `params`, `metrics` and `check` serve as for a runner. Its faults cost only its own
 * figures, and it is no part of any fingerprint.
 */
#define BFW_EXT_PROBE "bfw.probe/1"

/* Probe flags. */
enum { BFW_AUTOMATIC = 1 /* among those of measure.probes = "auto" */ };

/* Why a probe is asked for a reading. Between BEFORE and AFTER lies one run, or several short ones
 * in a row, and bfw waits for these two readings. A BEFORE may also follow a DURING. */
enum { BFW_BEFORE = 1, BFW_DURING = 2, BFW_AFTER = 3 };

/* What a source of energy covers. Sources that may overlap are never added. */
enum {
    BFW_COVERS_UNUSED = 0, /* a device that the engine has not used */
    BFW_COVERS_DEVICE = 1, /* a card that only this source and a meter at the wall see */
    BFW_COVERS_CPU = 2,    /* all processors, with any integrated GPU; the first such one counts */
    BFW_COVERS_MACHINE = 3 /* everything; the first such one counts alone */
};

typedef struct bfw_watch bfw_watch;

struct bfw_watch { /* allocated by the host */
    size_t size;
    /* As of BFW_AFTER, for the measured commands since BFW_BEFORE: their CPU time, and the peak
     * memory of the last one's largest process. NaN for an engine in a container or behind a URL.
     */
    double cpu_s, max_rss_bytes;
    /* Waits until a reading is due, which is every `period_s` during a run and never between runs.
     * Returns BFW_BEFORE, BFW_DURING or BFW_AFTER, or 0 when the probe is to end. Frees what the
     * host has returned since the call before. */
    int32_t (*next)(const bfw_watch *, double period_s);
    /* The engine's processes now, ending with 0. There are none if it runs behind a URL. */
    const int32_t *(*processes)(const bfw_watch *);
    /* A reading of one of the plugin's metrics, taken now. NaN: the run can have no figure. */
    void (*reading)(const bfw_watch *, const char *metric, double value);
    /* A sentence for the report about this run's figure of `metric`, as in bfw_figure.note. */
    void (*note)(const bfw_watch *, const char *metric, const char *sentence);
    /* What `source` has counted so far, from any origin; NaN where its count has a gap. From these
     * the host makes `energy_j`, `power_w` and `tok_j`. The last `covers` of a run holds for it. */
    void (*energy)(const bfw_watch *, const char *source, uint32_t covers, double joules);
};

typedef struct bfw_probe {
    size_t size;
    uint64_t flags; /* BFW_AUTOMATIC */
    /* One call spans a sitting, in the probe's own worker; under --no-fork there is none. What it
     * gives to warn() is stored with the current run. BFW_SKIPPED ends it in silence, for a machine
     * with nothing to read. Any other status is mentioned once, with its reason. */
    int32_t (*watch)(const bfw_host *, const bfw_watch *);
} bfw_probe;

/*
 * Rounds in one process. A runner whose engine can measure several cases without starting again
 * gives a bfw_turns from its extension(BFW_EXT_TURNS). In both hooks `cases` is a list of
 * {params, context}, each as `run` would get them; the host's own are those of the first case.
 */
#define BFW_EXT_TURNS "bfw.turns/1"

/* Ends the current turn: its records and warnings become a run of its case, with this status. */
typedef void (*bfw_end_turn)(const bfw_host *, int32_t status);

typedef struct bfw_turns {
    size_t size;
    /* BFW_OK if one process can measure these prepared cases in any order, else BFW_SKIPPED. */
    int32_t (*can_share)(const bfw_host *, const bfw_value *cases);
    /* Measures the cases that `order` lists by index, beside a BFW_EXT_BACKGROUND process. Its
     * poll() applies measure.timeout to each turn, and gives BFW_CANCELLED once bfw has all the
     * turns that it needs. Any other status that the hook returns is that of the current turn. */
    int32_t (*run)(const bfw_host *, const bfw_value *cases, const bfw_value *order, bfw_end_turn);
} bfw_turns;

/*
 * One line in place of a file. When the first word of a command line is none of bfw's commands,
 * bfw offers the line to each plugin whose extension(BFW_EXT_LINE) gives a bfw_line.
 */
#define BFW_EXT_LINE "bfw.line/1"

typedef struct bfw_line {
    size_t size;
    /* BFW_SKIPPED for words that are not this plugin's. Otherwise it reply()s with the
     * configuration that they stand for, as "Claim" below describes. */
    int32_t (*claim)(const bfw_host *, const bfw_value *words);
} bfw_line;

#define BFW_PLUGIN_INIT                                                                            \
    .size = sizeof(bfw_plugin), .param_size = sizeof(bfw_param),                                   \
    .metric_size = sizeof(bfw_metric), .figure_size = sizeof(bfw_figure)

/* Whether the struct at `p`, perhaps from an older release, has `field`. */
#define BFW_HAS(p, type, field) ((p)->size >= offsetof(type, field) + sizeof((p)->field))

/* The only exported symbol. It returns static data and does nothing else. */
#ifdef __GNUC__
__attribute__((visibility("default")))
#endif
const bfw_plugin *
bfw_plugin_v1(void);

/*
 * Context: host->context. Every hook gets `version` (bfw's) and `cache`, a directory for the
 * plugin's own files, which may not exist yet.
 *
 * A runner's check also gets `axes`. Its describe, prepare and run get:
 *   axes         the case's axis values
 *   machine      see "Machine"
 *   env          the engine's whole environment, as a map
 *   case_env     the part of it that the case asks for with `env`, `pass_env` and the plugin's
 *                `inherit`; this is what belongs in a container
 *   work         the group's directory; it exists by run if the configuration names ${work}
 *   build        with a `build`: {source, dir, commit, ready, suffix}. `ready` is false until it
 *                is built, and `suffix` is empty or "-dirty.HASH"
 *   derived      what prepare gave to derive()
 *   baseline     under a BFW_WITH_BASELINE parameter: {runner, params, fingerprint, details,
 *                derived, status, is_self, compared}. The baseline is described and prepared
 *                first. Without a compared axis it is the first case
 *   kept         prepare and run: the `details` of the take that the case continues, if that has
 *                a good run
 *   fingerprint  prepare: the case's parts so far
 *   role         run: "measured", "warmup", "lead_in" or "setup". A setup run is judged by the
 *                exit code of its measured command alone
 *   run_id       run: 16 hexadecimal digits
 *   round_id     run: the same for the variants of one round, and new for each round and warm-up
 * host->params also holds what every runner takes: env, pass_env, cwd, wrap, before, inputs, build
 * and verify. The host applies these, so a plugin cannot declare their names.
 *
 * A reporter's check gets `path`, and may reply() with {"without_data": true} to spare bfw the
 * making of results.data. With {"without_notes": true} it says that its output has no place for
 * the notes, which bfw then prints. Its report gets:
 *   path         the output file; absent for standard output
 *   terminal     whether the output goes to a terminal
 *   color        whether it may be coloured
 *   width        the terminal's columns; absent elsewhere
 *
 * An importer gets two hints that let it do less:
 *   without_rows   read: bfw_record.row is not wanted
 *   without_times  list_revisions: `time` is not wanted
 * A read that had to leave measurements out must reply() with {"partial": true}, so that no gate
 * passes on the rest. Files are offered to the user's plugins first, and then to the bundled ones.
 */

/*
 * Machine: context.machine, and each of the `machines` of a report. What is unknown is null.
 *   id, host, os, kernel, ram_bytes
 *   summary  all of it in one line
 *   cpu      {model, architecture, vendor, sockets, cores, cpus, numa_nodes, max_mhz, caches,
 *            flags}. `cores` and `cpus` honour the affinity mask, `caches` is a map such as
 *            {"L2": "512K"}, and `flags` is one text
 *   gpus     [{vendor, index, name, memory_bytes, driver, nodes}]. `vendor` is "nvidia", "amd" or
 *            "intel", `index` counts within it, and `nodes` lists its files in /dev/dri
 */

/*
 * Details: the keys of detail() that bfw itself reads.
 *   download               what would be fetched, as a text for `bfw plan`
 *   download_bytes         `bfw plan` adds it up, once for each distinct `download`
 *   note                   any other text for `bfw plan`, such as how the case fits
 *   use                    {title, command}: words that `bfw tune` prints beside the winner's
 * And for the report's heading:
 *   model, weights_bytes   the model's name and size
 *   engine, build, device  the program, its version, and the GPUs that it used
 *   settings, load         lists of short texts, such as "-t 8" and "prompts of 128 tokens"; the
 *                          heading gives those that all measured cases have
 */

/*
 * Results: what a reporter gets. All texts are plain, and escaping them is the reporter's job.
 *   view         "report", "plan", "compare", "history", or "classic" (print only the tables)
 *   title        one line
 *   heading      lines about the models, engines, shared settings, machines and dates
 *   conclusions  plain sentences
 *   notes        warnings and assumptions, each with its remedy
 *   tables       tables for people, in order
 *   data         one table for spreadsheets, with nothing hoisted or rounded
 *   report       the bfw-report/1 document, as docs/reference/reports.md describes it
 *   rows         [{case, run, tool, row}]: the engines' own rows that count, oldest first within
 *                a case; `case` indexes report.cases
 *   logs         [{case, run, text}]: the end of the output of each case that went wrong
 *
 * A table:
 *   id       "results", "quality", "breakdown", "problems", "plan", "unmatched", "confirmation",
 *            "finalists", "tried", "probes" or "history"
 *   title    may be empty
 *   shared   what all rows have in common, as in ["threads = 8"]; may be empty
 *   columns  [{title, align, priority}]; `align` is "left" or "right". A narrow window drops the
 *            highest `priority` first, and never 0, the default
 *   rows     lists of texts
 *   tones    optional, shaped like `rows`: "good", "bad", "warn", "dim" or ""
 */

/*
 * Tools: bfw_plugin.tools is a JSON object with a member for each bfw_record.tool. The store keeps
 * a copy, so that results can be compared where the plugin is missing. A member may have:
 *   metrics       a list; `bfw compare` takes the first of them that a record has
 *   compare_each  if true, it gives a record a row for each of `metrics`, with the label `metric`
 *   revision      the setting that it compares on by default
 *   follows       settings that change with the revision, and so never keep its rows apart
 *   sides         settings to compare on where the rows have fewer than two revisions; the first
 *                 that a row has
 *   headline      settings that a report of imported rows shows even where all rows share them
 *   defaults      a map: the value of a setting for rows that lack it
 *   about         a map from model, weights_bytes, engine, build and device to a list of settings;
 *                 the report's heading takes the first that a row has
 *   titles        a map: headings for settings, labels and metrics
 *   database      a file that `bfw compare` reads where there is no input and no store
 *   notes         sentences to print under a comparison of imported rows, except with --classic
 *   rerun         a command that measures {baseline} and {variant} in paired rounds
 * Rows are matched on all of their `settings` and `labels`. So keep times and figures out of
 * `settings`, and give a setting one type and spelling whichever format it came from.
 */

/*
 * Arrange: the request has:
 *   tool, classic      whose rows they are, and whether --classic was given
 *   show               the list given to -s, or null
 *   by                 the compared setting
 *   baseline, variant  the names of the two sides
 *   rows               [{settings, labels, metric, baseline, variant}]. `settings` holds the
 *                      columns on which the sides were matched, axes and `host` among them. Each
 *                      side is {mean, n}, where `n` counts rows
 * The reply is {columns, rows}, as in a table. With `classic` that is the whole table. Otherwise it
 * has only the columns that say what a row is, one row for each of the request's, and `order`, the
 * request's index of each. bfw adds the figures, and any column still needed to tell rows apart.
 */

/*
 * Claim: a line is offered to the user's plugins first, and then to the bundled ones. `words`
 * starts with its first word. The context has `machine`, `env` and `options`: bfw's options by
 * their long names, with `set` as a list. The reply is one of:
 *   {config, command, intro}
 *       bfw runs `config`, a configuration as a map, in whose strings a literal "${" is "$${".
 *       `command` is "run" (the default) or "tune". `intro` lists sentences to print first.
 *   the same with `state`
 *       bfw runs it without a report, and calls again, up to 16 times.
 *   {answer}
 *       bfw reports all steps. The answer's `conclusions`, `notes`, `tables`, `best` and `cases`
 *       replace bfw's own, and `failed` gives exit code 1.
 *   {usage: {operands, summary, options, options_first}}
 *       bfw reads options anywhere in the line, or prints the help, and calls again with the
 *       operands alone. `options` lists the plugin's own as {name, value, help}. With
 *       `options_first`, bfw only prints the help or the usage.
 * Every call after the first has context.parsed. Its `params` then take what --set and the plugin's
 * own options give to the names in its table. After a step with a `state`, the context also has:
 *   report     the report of all steps so far
 *   steps      [{state, first_case}], where `first_case` indexes report.cases
 *   elapsed_s  the time since bfw started
 * A line that resumes is asked from its first step again, and the finished steps run nothing.
 */

#ifdef __cplusplus
}
#endif
#endif
