#include "base/output/progress.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "base/macros.h"

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum {
    QUIET_MILLISECONDS = 400,
    REDRAW_MILLISECONDS = 100,
    BAR_WIDTH = 24,
    LONGEST_LINE = 120
};

static struct {
    const char *label;
    uint64_t total;
    double started;
    bool is_running;
    pthread_t thread;
    int terminal, end_event;
    atomic_uint_fast64_t done;
} progress;

/* Opened anew, since O_NONBLOCK on standard error itself would reach the shell that shares it. */
static int open_terminal(void) {
    const char *kind = getenv("TERM");
    if (!isatty(STDERR_FILENO) || (kind && string_equals(kind, "dumb")))
        return -1;
    int flags = O_WRONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;
    int terminal = open("/proc/self/fd/2", flags);
    /* After `su`, the device belongs to another user. */
    return terminal < 0 && tcgetpgrp(STDERR_FILENO) >= 0 ? open("/dev/tty", flags) : terminal;
}

static bool is_in_background(void) {
    pid_t foreground = tcgetpgrp(progress.terminal);
    return foreground > 0 && foreground != getpgrp();
}

/* The cursor is left at the start of the line, so that other text overwrites a bar that could not be erased. */
static bool show(const char *text) {
    struct winsize window = {0};
    ioctl(progress.terminal, TIOCGWINSZ, &window);
    char line[LONGEST_LINE + 8];
    int length = snprintf(line, sizeof line, "\r%.*s\033[K\r", window.ws_col ? window.ws_col - 1 : LONGEST_LINE, text);
    return write(progress.terminal, line, length) > 0;
}

static bool draw(void) {
    char text[LONGEST_LINE], bar[BAR_WIDTH + 1] = {0};
    double seconds = clock_seconds() - progress.started;
    if (progress.total) {
        uint64_t done = atomic_load_explicit(&progress.done, memory_order_relaxed);
        double share = (double)MIN_OF(done, progress.total) / (double)progress.total;
        for (int i = 0; i < BAR_WIDTH; i++)
            bar[i] = i + 1 <= share * BAR_WIDTH ? '#' : '.';
        snprintf(text, sizeof text, "%s [%s] %3d%% %.0f s", progress.label, bar, (int)(share * 100), seconds);
    } else {
        snprintf(text, sizeof text, "%s... %.0f s", progress.label, seconds);
    }
    return show(text);
}

static void *keep_drawing(UNUSED void *argument) {
    struct pollfd end = {.fd = progress.end_event, .events = POLLIN};
    bool was_drawn = false;
    for (int wait = QUIET_MILLISECONDS; poll(&end, 1, wait) <= 0; wait = REDRAW_MILLISECONDS)
        was_drawn |= !is_in_background() && draw();
    if (was_drawn && !is_in_background())
        show("");
    return NULL;
}

void progress_begin(const char *label, uint64_t total) {
    progress_end();
    progress.label = label;
    progress.total = total;
    progress.started = clock_seconds();
    atomic_store(&progress.done, 0);
    progress.terminal = open_terminal();
    if (progress.terminal < 0)
        return;
    progress.end_event = eventfd(0, EFD_CLOEXEC);
    /* The thread must not take a Ctrl-Z that the caller blocks while a JVM is paused. */
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    progress.is_running = progress.end_event >= 0 && pthread_create(&progress.thread, NULL, keep_drawing, NULL) == 0;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    if (!progress.is_running) {
        close(progress.terminal);
        close(progress.end_event);
    }
}

void progress_advance(uint64_t amount) {
    atomic_fetch_add_explicit(&progress.done, amount, memory_order_relaxed);
}

void progress_end(void) {
    if (!progress.is_running)
        return;
    eventfd_write(progress.end_event, 1);
    pthread_join(progress.thread, NULL);
    close(progress.terminal);
    close(progress.end_event);
    progress.is_running = false;
}
