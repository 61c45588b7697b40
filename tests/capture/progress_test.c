#include "base/buffer.h"
#include "base/output/progress.h"
#include "support/unit.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <termios.h>
#include <unistd.h>

enum {
    LONGER_THAN_QUIET_MILLISECONDS = 700
};

static int make_errors_a_terminal(void) {
    int screen = posix_openpt(O_RDWR | O_NOCTTY);
    ck_assert(screen >= 0 && unlockpt(screen) == 0);
    ck_assert_int_ge(dup2(open(ptsname(screen), O_RDWR | O_NOCTTY), STDERR_FILENO), 0);
    setenv("TERM", "xterm", 1);
    return screen;
}

static void await_text(int screen, const char *text) {
    struct buffer seen = {0};
    while (!strstr(buffer_string(&seen), text))
        ck_assert_int_eq(read(screen, buffer_extend(&seen, 1), 1), 1);
    buffer_free(&seen);
}

START_TEST(is_drawn_and_erased_on_a_terminal) {
    int screen = make_errors_a_terminal();
    progress_begin("Working", 200);
    progress_advance(100);
    await_text(screen, "\rWorking [############............]  50%");
    progress_end();
    await_text(screen, "\r\033[K\r");
}
END_TEST

START_TEST(does_not_wait_for_a_stopped_terminal) {
    make_errors_a_terminal();
    ck_assert_int_eq(tcflow(STDERR_FILENO, TCOOFF), 0);
    progress_begin("Working", 0);
    poll(NULL, 0, LONGER_THAN_QUIET_MILLISECONDS);
    progress_advance(1);
    progress_end();
    ck_assert(!(fcntl(STDERR_FILENO, F_GETFL) & O_NONBLOCK));
}
END_TEST

START_TEST(stays_out_of_a_pipe) {
    int ends[2];
    ck_assert(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0);
    progress_begin("Working", 1);
    ck_assert_int_eq(poll(&(struct pollfd){.fd = ends[0], .events = POLLIN}, 1, LONGER_THAN_QUIET_MILLISECONDS), 0);
    progress_end();
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, is_drawn_and_erased_on_a_terminal);
    tcase_add_test(tests, does_not_wait_for_a_stopped_terminal);
    tcase_add_test(tests, stays_out_of_a_pipe);
}
