#include "target/monotonic.h"

#include "base/clock.h"
#include "target/facts.h"
#include "target/procfs.h"

#include <unistd.h>

/* Of its time namespace. A kernel without those lacks the file. */
static double read_offset(pid_t pid) {
    static const char label[] = "monotonic";
    struct buffer text = {0};
    const char *line = procfs_read(pid, "timens_offsets", &text) ? strstr(buffer_string(&text), label) : NULL;
    char *rest = NULL;
    double seconds = line ? strtod(line + strlen(label), &rest) : 0;
    seconds += line ? strtod(rest, NULL) / 1e9 : 0;
    buffer_free(&text);
    return seconds;
}

bool monotonic_describe(const struct target *process, struct buffer *out) {
    buffer_printf(out, "%.0f\n", (clock_seconds() - read_offset(getpid()) + read_offset(process->pid)) * 1e9);
    return true;
}

int64_t target_read_monotonic(const struct target *target) {
    struct buffer text = {0};
    int64_t now = target_read_fact(target, FACT_MONOTONIC, &text) ? strtoll(buffer_string(&text), NULL, 10) : 0;
    buffer_free(&text);
    return now;
}
