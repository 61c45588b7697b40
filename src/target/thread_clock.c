#include "target/thread_clock.h"

#include "base/cstring.h"
#include "target/procfs.h"

#include <fcntl.h>
#include <unistd.h>

enum file {
    FILE_SCHEDSTAT,
    FILE_STAT,
    FILE_SCHED
};

enum {
    TEXT_BYTES = 4096,
    FIELDS_BEFORE_USER_TICKS = 11 /* From the state on. */
};

static const char NO_COUNTS[] = "0 0 0\n";

struct thread_clock thread_clock_of(pid_t id) {
    return (struct thread_clock){.id = id, .files = {-1, -1, -1}};
}

void thread_clock_close(struct thread_clock *clock) {
    for (size_t i = 0; i < COUNT_OF(clock->files); i++) {
        if (clock->files[i] >= 0)
            close(clock->files[i]);
        clock->files[i] = -1;
    }
}

static bool read_file(int folder, struct thread_clock *clock, enum file file, char text[TEXT_BYTES]) {
    static const char *const names[] = {[FILE_SCHEDSTAT] = "schedstat", [FILE_STAT] = "stat", [FILE_SCHED] = "sched"};
    return procfs_read_thread(folder, clock->id, names[file], &clock->files[file], text, TEXT_BYTES);
}

/* A line of the sched file, such as "se.exec_start : 125.901198". Its point is dropped. 0 if there is none. */
static uint64_t sched_value(const char *text, const char *name) {
    const char *line = strstr(text, name), *colon = line ? strchr(line, ':') : NULL;
    uint64_t value = 0;
    for (const char *next = colon; next && *next && *next != '\n'; next++)
        value = *next >= '0' && *next <= '9' ? value * 10 + (uint64_t)(*next - '0') : value;
    return value;
}

/* The scheduler stamps the thread that leaves a CPU and the one that gets it with the same nanosecond. */
uint64_t thread_clocks_arrival(void) {
    static int file = -1;
    static pid_t opener; /* A child has its parent's descriptor. */
    char text[TEXT_BYTES];
    if (opener != gettid()) {
        opener = gettid();
        if (file >= 0)
            close(file);
        file = open("/proc/thread-self/sched", O_RDONLY | O_CLOEXEC);
    }
    ssize_t length = pread(file, text, sizeof text - 1, 0);
    text[MAX_OF(length, 0)] = '\0';
    return sched_value(text, "\nse.exec_start");
}

bool thread_clocks_are_exact(void) {
    struct buffer counts = {0};
    bool has_turns = procfs_read(getpid(), "schedstat", &counts) && !string_equals(buffer_string(&counts), NO_COUNTS);
    buffer_free(&counts);
    return has_turns && thread_clocks_arrival();
}

/* The name may hold spaces and brackets. NULL if the thread has ended; else it starts with the state. */
static char *read_stat(int folder, struct thread_clock *clock, char text[TEXT_BYTES]) {
    char *name_end = read_file(folder, clock, FILE_STAT, text) ? strrchr(text, ')') : NULL;
    return name_end && name_end[1] ? name_end + 2 : NULL;
}

/* Of user and system time. */
static bool read_ticks(int folder, struct thread_clock *clock, uint64_t nanoseconds[2]) {
    char text[TEXT_BYTES];
    char *field = read_stat(folder, clock, text);
    for (int i = 0; field && i < FIELDS_BEFORE_USER_TICKS; i++)
        field = strchr(field + 1, ' ');
    for (int i = 0; field && i < 2; i++)
        nanoseconds[i] = strtoull(field, &field, 10) * (1000000000 / (uint64_t)sysconf(_SC_CLK_TCK));
    return field;
}

bool thread_clock_read(int folder, struct thread_clock *clock) {
    char text[TEXT_BYTES], *rest;
    if (read_file(folder, clock, FILE_SCHEDSTAT, text) && !string_equals(text, NO_COUNTS)) {
        clock->nanoseconds = strtoull(text, &rest, 10);
        clock->turns = strtoull(strrchr(rest, ' ') ?: "", NULL, 10);
        return true;
    }
    /* Kernels that are built without those counts still count ticks. */
    uint64_t ticks[2];
    if (clock->turns || !read_ticks(folder, clock, ticks))
        return false;
    clock->nanoseconds = ticks[0] + ticks[1];
    return true;
}

uint64_t thread_clock_user_nanoseconds(int folder, const struct thread_clock *clock) {
    struct thread_clock passing = thread_clock_of(clock->id);
    uint64_t ticks[2] = {0};
    read_ticks(folder, &passing, ticks);
    thread_clock_close(&passing);
    return ticks[0];
}

/* A thread is on a CPU if it has come to one more often than it has left one. */
enum thread_place thread_clock_place(int folder, struct thread_clock *clock, const uint64_t arrivals[2]) {
    char text[TEXT_BYTES];
    const char *state = read_stat(folder, clock, text);
    if (!state || *state != 'R')
        return PLACE_ASLEEP;
    if (!clock->turns || !arrivals[0])
        return PLACE_ON_CPU;
    if (!read_file(folder, clock, FILE_SCHED, text))
        return PLACE_ASLEEP;
    if (sched_value(text, "\nnr_switches") < clock->turns)
        return PLACE_ON_CPU;
    uint64_t left = sched_value(text, "\nse.exec_start");
    return left && (left == arrivals[0] || left == arrivals[1]) ? PLACE_DISPLACED : PLACE_QUEUED;
}
