#include "base/signals.h"

#include <errno.h>
#include <signal.h>
#include <stddef.h>
#include <sys/eventfd.h>

static int descriptor = -1;
static volatile sig_atomic_t wants_end, wants_redraw;

static void on_signal(int number) {
    if (number == SIGWINCH || number == SIGCONT) {
        wants_redraw = true;
        return;
    }
    int saved = errno;
    wants_end |= number != SIGINT;
    eventfd_write(descriptor, 1);
    errno = saved;
}

struct error *signals_watch(int *interrupt) {
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGWINCH, SIGCONT};
    if ((*interrupt = descriptor = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) < 0)
        return error_from_errno("cannot watch for signals");
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction before;
        /* What nohup or a shell has turned off stays so. */
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESTART}, NULL);
    }
    return NULL;
}

bool signals_take(void) {
    eventfd_t count;
    return eventfd_read(descriptor, &count) == 0;
}

bool signals_want_end(void) {
    return wants_end;
}

bool signals_take_redraw(void) {
    bool wanted = wants_redraw;
    wants_redraw = false;
    return wanted;
}
