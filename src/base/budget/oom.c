#include "base/budget/oom.h"

#include "base/budget/budget.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SMALLEST_WORTH_LEAVING = 4 << 20,
    FASTEST_BYTES_PER_MICROSECOND = 4000,
    SHORTEST_WAIT_MICROSECONDS = 4000,
    LONGEST_WAIT_MICROSECONDS = 500000,
    WATCHER_STACK_BYTES = 256 << 10
};

static const char SCORE_FILE[] = "/proc/self/oom_score_adj";
static char first_score[16];
static bool has_volunteered;

static bool write_score(const char *score) {
    int file = open(SCORE_FILE, O_WRONLY | O_CLOEXEC);
    bool is_written = file >= 0 && write(file, score, strlen(score)) > 0;
    if (file >= 0)
        close(file);
    return is_written;
}

/* Where /proc is missing or read-only, the budget is all the protection there is. */
void oom_volunteer(void) {
    int file = *first_score ? -1 : open(SCORE_FILE, O_RDONLY | O_CLOEXEC);
    if (file >= 0 && read(file, first_score, sizeof first_score - 1) <= 0)
        *first_score = '\0';
    if (file >= 0)
        close(file);
    has_volunteered = *first_score && write_score("1000");
}

/* The kernel lets any process go back to the score that it started with. */
bool oom_withdraw(void) {
    bool is_withdrawn = has_volunteered && write_score(first_score);
    has_volunteered &= !is_withdrawn;
    return is_withdrawn;
}

void oom_give_up(const char *format, ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    fprintf(stderr, "%sjloupe: %s\n", isatty(STDERR_FILENO) ? "\r\033[K" : "", text);
    quick_exit(1);
}

static bool must_leave(const struct budget *budget) {
    return budget->is_used_up && budget->held >= SMALLEST_WORTH_LEAVING;
}

static void *watch(UNUSED void *nothing) {
    for (;;) {
        struct budget budget = budget_read();
        /* The kernel's figures are not of one instant, so one reading proves nothing. */
        if (must_leave(&budget)) {
            usleep(SHORTEST_WAIT_MICROSECONDS / 4);
            budget = budget_read();
        }
        if (must_leave(&budget))
            oom_give_up("stopped to give back %llu MiB, as only %llu MiB of memory are left for the JVM; raise the "
                        "limit, or set TMPDIR to a folder on a disk, or analyse a `jloupe capture` elsewhere",
                        mebibytes(budget.held), mebibytes(budget.room));
        uint64_t wait = budget.room / FASTEST_BYTES_PER_MICROSECOND;
        usleep(MIN_OF(MAX_OF(wait, SHORTEST_WAIT_MICROSECONDS), LONGEST_WAIT_MICROSECONDS));
    }
    return NULL;
}

static void start_watcher(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, WATCHER_STACK_BYTES);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    pthread_t thread;
    /* Without the thread, the budget still holds at each allocation and write. */
    pthread_create(&thread, &attributes, watch, NULL);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
}

void oom_watch(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_watcher);
}
