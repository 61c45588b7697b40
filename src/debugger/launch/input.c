/* Passing what is typed to a launched program. */
#include "debugger/launch/family.h"
#include "debugger/launch/launch.h"

#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static bool reads_input(pid_t pid) {
    char pattern[64], wanted[32];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/syscall", pid);
    int length = snprintf(wanted, sizeof wanted, "%d 0x0 ", SYS_read);
    glob_t threads;
    if (glob(pattern, GLOB_NOSORT, NULL, &threads))
        return false;
    bool is_reading = false;
    for (size_t i = 0; i < threads.gl_pathc && !is_reading; i++) {
        struct buffer call = {0};
        is_reading = buffer_add_file(&call, threads.gl_pathv[i]) && !strncmp(buffer_string(&call), wanted, length);
        buffer_free(&call);
    }
    globfree(&threads);
    return is_reading;
}

bool launched_awaits_input(const struct launched *jvm) {
    bool is_reading = reads_input(jvm->pid);
    for (size_t i = 0; jvm->family && !is_reading && family_pid(jvm->family, i); i++)
        is_reading = reads_input(family_pid(jvm->family, i));
    return is_reading;
}

void launched_pass_input(struct launched *jvm, int from) {
    char line[PIPE_BUF];
    ssize_t got = read(from, line, sizeof line);
    if (!got || (got > 0 && send(jvm->input, line, got, MSG_NOSIGNAL) < 0)) {
        close(jvm->input);
        jvm->input = -1;
    }
}
