#include "system/interrupt.h"

#include "base/clock.h"
#include "base/waiting.h"

#include <math.h>
#include <signal.h>
#include <unistd.h>

static const int stopping_signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t unshared, pauses;
static volatile sig_atomic_t *received = &unshared;
static volatile double received_at;

void interrupt_init(void)
{
    received = memory_shared(sizeof *received);
    /* Failed writes are reported where they happen. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
}

static void on_signal(int number)
{
    if (number == SIGCONT) {
        pauses++;
    } else if (!*received) {
        *received = number;
        received_at = clock_steady();
    } else if (number == SIGINT && clock_steady() - received_at > 0.1) {
        /* The pause tells a second key press from timeout(1), which signals twice. */
        _exit(128 + number);
    }
}

void interrupt_catch(void)
{
    struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_RESTART}, previous;
    for (size_t i = 0; i < LENGTH(stopping_signals); i++) {
        sigaction(stopping_signals[i], NULL, &previous);
        bool under_nohup = stopping_signals[i] == SIGHUP && previous.sa_handler == SIG_IGN;
        if (!under_nohup)
            sigaction(stopping_signals[i], &action, NULL);
    }
    sigaction(SIGCONT, &action, NULL);
}

void interrupt_ignore(void)
{
    for (size_t i = 0; i < LENGTH(stopping_signals); i++)
        signal(stopping_signals[i], SIG_IGN);
    signal(SIGCONT, SIG_DFL);
}

int interrupt_signal(void)
{
    return *received > 0 ? *received : 0;
}

void interrupt_set_aside(bool aside)
{
    *received = aside ? -abs(*received) : abs(*received);
}

int interrupt_pauses(void)
{
    return pauses;
}

bool interrupt_sleep(double seconds)
{
    double end = clock_steady() + seconds;
    for (double left = seconds; left > 0 && !interrupt_signal(); left = end - clock_steady()) {
        usleep((useconds_t)(fmin(left, 0.1) * 1e6));
        waiting_tick();
    }
    return !interrupt_signal();
}
