#include "base/buffer.h"
#include "base/log.h"
#include "support/unit.h"

#include <errno.h>
#include <regex.h>
#include <stdlib.h>
#include <unistd.h>

static struct buffer logged;

static void keep(const char *line, size_t length) {
    buffer_append(&logged, line, length);
    errno = ENOSPC;
}

START_TEST(a_log_that_is_off_evaluates_nothing) {
    int evaluations = 0;
    LOG("%d", ++evaluations);
    ck_assert_int_eq(evaluations, 0);
}
END_TEST

START_TEST(a_line_has_time_thread_and_part_and_stays_one_line) {
    log_set_sink(keep);
    errno = EPERM;
    log_write("/src/jloupe/src/agent/gate.c", "thread %s", "a\n\033[2J");
    ck_assert_int_eq(errno, EPERM);
    ck_assert(log_set_sink(NULL) == keep);
    regex_t shape;
    ck_assert_int_eq(regcomp(&shape, "^[0-9-]{10}T[0-9:]{8}\\.[0-9]{6}Z \\[[0-9]+] ", REG_EXTENDED), 0);
    ck_assert_int_eq(regexec(&shape, buffer_string(&logged), 0, NULL, 0), 0);
    regfree(&shape);
    ck_assert_int_eq(atoi(strchr(logged.data, '[') + 1), getpid());
    ck_assert_str_eq(strchr(logged.data, ']'), "] agent/gate: thread a\\n\\u001b[2J\n");
}
END_TEST

START_TEST(the_environment_turns_it_on_or_is_refused) {
    setenv("JLOUPE_LOG", "", 1);
    ck_assert(!log_open_from_environment() && !log_is_on());
    setenv("JLOUPE_LOG", "loud", 1);
    struct error *error = log_open_from_environment();
    ck_assert(error && error->kind == ERROR_USAGE && strstr(error->message, "'loud'") && !log_is_on());
    error_free(error);

    int ends[2];
    char text[256] = "";
    ck_assert(!pipe(ends) && dup2(ends[1], STDERR_FILENO) >= 0);
    setenv("JLOUPE_LOG", "debug", 1);
    ck_assert_ptr_null(log_open_from_environment());
    LOG("%d threads", 3);
    ck_assert(read(ends[0], text, sizeof text - 1) > 0 && strstr(text, "log_test: 3 threads\n"));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_log_that_is_off_evaluates_nothing);
    tcase_add_test(tests, a_line_has_time_thread_and_part_and_stays_one_line);
    tcase_add_test(tests, the_environment_turns_it_on_or_is_refused);
}
