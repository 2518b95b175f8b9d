#include "cli/display.h"

#include "base/clock.h"
#include "base/files.h"
#include "base/status.h"
#include "base/waiting.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>
#include <wchar.h>

/* From the second column: tmux files the whole screen in its history when the corner is erased. */
#define ERASE "\r \033[J\r"
#define REDRAW_PERIOD_S 0.25
#define PLAIN_PERIOD_S 15.0
enum { BAR_WIDTH = 20, MOST_FIGURES = 4 };

static struct {
    notice_level level;
    bool live, drawn;
    const progress *running;
    const char *name;
    double began, drawn_at, activity_said;
    char *activity, *unit;
    double done, total;
} screen;

static void emit(const char *text)
{
    files_write_all(STDERR_FILENO, text, strlen(text)); /* a lost terminal stops no campaign */
}

int display_width(int descriptor)
{
    struct winsize size;
    return ioctl(descriptor, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

void display_clear(void)
{
    if (screen.drawn)
        emit(ERASE);
    screen.drawn = false;
}

static void print_line(const char *prefix, const char *text)
{
    AUTO_FREE char *safe = text_printable(text, true), *line = text_format("%s%s\n", prefix, safe);
    display_clear();
    emit(line);
}

static void on_message(notice_level level, const char *text)
{
    if (level >= screen.level)
        print_line(level == NOTICE_ERROR     ? "bfw: "
                   : level == NOTICE_WARNING ? "bfw: warning: "
                                             : "",
                   text);
}

/* Adds a line that is one column short of the window, so that it never wraps. */
static void add_fitted(buffer *frame, size_t *lines, const char *text, int width)
{
    AUTO_FREE char *safe = text_printable(text, false);
    buffer_text(frame, (*lines)++ ? "\r\n" : "");
    mbstate_t state = {0};
    wchar_t character;
    for (const char *at = safe; *at;) {
        size_t length = mbrtowc(&character, at, MB_CUR_MAX, &state);
        width -= abs(wcwidth(character));
        if (length > MB_CUR_MAX || width < 1)
            break;
        buffer_add(frame, at, length);
        at += length;
    }
}

static char *describe_activity(bool with_bar)
{
    buffer line = {0};
    double share = screen.total > 0 ? fmin(fmax(screen.done / screen.total, 0), 1) : NAN;
    if (with_bar && !isnan(share))
        buffer_format(&line, "[%.*s%*s] ", (int)(share * BAR_WIDTH), "####################",
                      BAR_WIDTH - (int)(share * BAR_WIDTH), "");
    if (!isnan(share))
        buffer_format(&line, "%3.0f%% ", 100 * share);
    if (text_equal(screen.unit, "B"))
        buffer_format(&line, "%s of %s ", units_show_size(screen.done).text,
                      screen.total > 0 ? units_show_size(screen.total).text : "?");
    buffer_text(&line, screen.activity);
    return buffer_take(&line);
}

static char *describe_stage(const progress *state)
{
    return state->round ? text_format("round %lld", (long long)state->round)
                        : text_copy(state->stage);
}

static void add_campaign(buffer *frame, size_t *lines, int width)
{
    const progress *state = screen.running;
    double left_s = progress_seconds_left(state);
    AUTO_FREE char *stage = describe_stage(state);
    AUTO_FREE char *current =
        text_format("%s: %s", text_or(stage, "starting"), text_or(state->title, screen.name));
    AUTO_BUFFER buffer counts = {0};
    buffer_format(&counts, "%s elapsed, %zu run%s done",
                  units_show_duration(floor(clock_steady() - screen.began)).text, state->done,
                  text_plural(state->done));
    if (state->left)
        buffer_format(&counts, ", %s%zu left", state->open_ended ? "about " : "", state->left);
    if (state->left && !isnan(left_s))
        buffer_format(&counts, ", about %s to go", units_show_duration(left_s).text);
    add_fitted(frame, lines, current, width);
    add_fitted(frame, lines, counts.data, width);
    if (state->verdicts) {
        AUTO_FREE char *verdicts = text_format("so far: %s", state->verdicts);
        add_fitted(frame, lines, verdicts, width);
    }
}

/* The cursor rests on the first line, which a resize cannot move it from. */
static void draw(void)
{
    int width = display_width(STDERR_FILENO);
    AUTO_BUFFER buffer frame = {0};
    size_t lines = 0;
    width = width ? width : 80;
    buffer_text(&frame, ERASE);
    if (screen.running)
        add_campaign(&frame, &lines, width);
    if (screen.activity) {
        AUTO_FREE char *activity = describe_activity(true);
        add_fitted(&frame, &lines, activity, width);
    }
    if (lines > 1)
        buffer_format(&frame, "\033[%zuA", lines - 1);
    buffer_text(&frame, "\r");
    if (lines || screen.drawn)
        emit(frame.data);
    screen.drawn = lines > 0;
}

static void on_tick(void *unused)
{
    (void)unused;
    double now = clock_steady();
    if (screen.live && now - screen.drawn_at >= REDRAW_PERIOD_S) {
        screen.drawn_at = now;
        /* A job in the background must not draw over the shell. */
        pid_t foreground = tcgetpgrp(STDERR_FILENO);
        if (foreground < 0 || foreground == getpgrp())
            draw();
    }
}

static void on_activity(const char *what, double done, double total, const char *unit)
{
    double now = clock_steady();
    if (!screen.activity)
        screen.activity_said = now;
    text_assign(&screen.activity, what);
    text_assign(&screen.unit, unit);
    screen.done = done;
    screen.total = total;
    bool in_a_run =
        screen.running && screen.running->stage && !text_equal(screen.running->stage, "preparing");
    if (what && !screen.live && !in_a_run && screen.level <= NOTICE_INFO &&
        now - screen.activity_said > PLAIN_PERIOD_S) {
        AUTO_FREE char *line = describe_activity(false);
        screen.activity_said = now;
        print_line("", line);
    }
}

void display_open(notice_level level)
{
    screen.level = level;
    screen.live =
        level <= NOTICE_INFO && isatty(STDERR_FILENO) && !text_equal(getenv("TERM"), "dumb");
    screen.drawn_at = clock_steady();
    notice_listen((notice_listener){on_message, on_activity});
    waiting_remove(&screen);
    waiting_add(on_tick, &screen);
}

void display_follow(const progress *running, const char *name)
{
    screen.name = name;
    screen.running = running;
    screen.began = clock_steady();
    text_assign(&screen.activity, NULL);
    display_clear();
}

static void add_figures(buffer *line, const run *ended, const char *metric)
{
    size_t shown = 0;
    EACH_RECORD (one, ended->records) {
        const figure *own = record_figure(one, metric);
        AUTO_FREE char *labels = value_show_pairs(one->labels);
        if (own && shown++ < MOST_FIGURES)
            buffer_format(line, ", %s%s%s %s", labels, *labels ? " " : "",
                          units_show_figure(own->value).text, text_or(own->unit, metric));
    }
}

void display_run(const progress *state, const run *ended, const char *metric)
{
    /* On a terminal only what went wrong stays on the screen. */
    if (screen.level > NOTICE_INFO ||
        (screen.live && screen.level > NOTICE_DETAIL && ended->status == BFW_OK))
        return;
    AUTO_FREE char *stage = describe_stage(state);
    AUTO_BUFFER buffer line = {0};
    buffer_format(&line, "[%zu/%s%zu] %s, %s: %s in %s", state->done,
                  state->open_ended && state->left ? "~" : "", state->done + state->left,
                  state->title, stage, status_name(ended->status),
                  units_show_duration(ended->wall_s).text);
    add_figures(&line, ended, metric);
    if (ended->reason)
        buffer_format(&line, ": %s", ended->reason);
    if (ended->status != BFW_OK && ended->status != BFW_SKIPPED)
        buffer_format(&line, " (bfw log %.8s)", ended->id.hex);
    AUTO_FREE char *one_line = text_printable(line.data, false);
    print_line("", one_line);
}
