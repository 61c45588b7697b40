#include "target/limits.h"

#include "base/budget/memory_limits.h"
#include "base/cstring.h"
#include "target/facts.h"
#include "target/procfs.h"

#include <fcntl.h>
#include <inttypes.h>

static struct process_limits parse(const char *text) {
    struct process_limits limits;
#define PARSE_LIMIT(name) limits.name = kernel_text_number(text, #name, LIMIT_UNKNOWN);
    PROCESS_LIMITS(PARSE_LIMIT)
    return limits;
}

static void read_kills(void *context, int folder, UNUSED bool is_top) {
    struct process_limits *limits = context;
    char text[KERNEL_TEXT_BYTES];
    if (kernel_text_read(folder, "memory.events", text) || kernel_text_read(folder, "memory.oom_control", text))
        limits->memory_kills = kernel_text_number(text, "oom_kill", LIMIT_UNKNOWN);
}

static void read_cpu(void *context, int folder, UNUSED bool is_top) {
    struct process_limits *limits = context;
    char text[KERNEL_TEXT_BYTES], *rest;
    uint64_t quota, period;
    if (kernel_text_read(folder, "cpu.max", text)) {
        quota = strtoull(text, &rest, 10); /* "max" gives 0. */
        period = strtoull(rest, NULL, 10);
    } else {
        quota = kernel_number_read(folder, "cpu.cfs_quota_us", 0);
        period = kernel_number_read(folder, "cpu.cfs_period_us", 0);
    }
    if (!quota || !period ||
        (limit_is_set(limits->cpu_quota_us) && quota * limits->cpu_period_us > limits->cpu_quota_us * period))
        return;
    kernel_text_read(folder, "cpu.stat", text);
    uint64_t nanoseconds = kernel_text_number(text, "throttled_time", LIMIT_UNKNOWN);
    limits->cpu_quota_us = quota;
    limits->cpu_period_us = period;
    limits->cpu_periods = kernel_text_number(text, "nr_periods", LIMIT_UNKNOWN);
    limits->cpu_throttled_periods = kernel_text_number(text, "nr_throttled", LIMIT_UNKNOWN);
    limits->cpu_throttled_us =
        limit_is_set(nanoseconds) ? nanoseconds / 1000 : kernel_text_number(text, "throttled_usec", LIMIT_UNKNOWN);
}

static void read_tasks(void *context, int folder, UNUSED bool is_top) {
    struct process_limits *limits = context;
    uint64_t most = kernel_number_read(folder, "pids.max", LIMIT_NONE),
             now = kernel_number_read(folder, "pids.current", 0);
    if (!limit_is_set(most) ||
        (limit_is_set(limits->task_limit) && LESS_BY(most, now) > LESS_BY(limits->task_limit, limits->tasks)))
        return;
    char text[KERNEL_TEXT_BYTES];
    kernel_text_read(folder, "pids.events", text);
    limits->task_limit = most;
    limits->tasks = now;
    limits->task_refusals = kernel_text_number(text, "max", LIMIT_UNKNOWN);
}

static void visit_both(const struct cgroups *cgroups, void (*read)(void *, int, bool), struct process_limits *out) {
    cgroup_visit(&cgroups->version_1, read, out);
    cgroup_visit(&cgroups->version_2, read, out);
}

static void read_memory(pid_t pid, struct process_limits *out) {
    struct cgroups cgroups;
    if (cgroups_find(pid, "memory", &cgroups))
        out->memory_limit = LIMIT_NONE;
    visit_both(&cgroups, read_kills, out);
    struct memory_limit all[MOST_MEMORY_LIMITS];
    size_t count = memory_limits_read_in(&cgroups, all);
    uint64_t least_room = UINT64_MAX;
    for (const struct memory_limit *limit = all; limit < all + count; limit++) {
        if (!limit->is_cgroup) {
            out->machine_memory = limit->size;
            out->machine_memory_available = limit->room;
        } else if (limit->room <= least_room) {
            least_room = limit->room;
            out->memory_limit = limit->size;
            out->memory_used = LESS_BY(limit->size, limit->room);
            out->memory_charged = limit->charged;
        }
    }
}

/* From a line such as "Max open files   1024   unlimited   files". */
static uint64_t resource_limit(const char *text, const char *label, bool is_hard) {
    const char *word = strstr(text, label);
    if (!word)
        return LIMIT_UNKNOWN;
    word += strlen(label);
    word += strspn(word, " ");
    if (is_hard)
        word += strcspn(word, " ");
    word += strspn(word, " ");
    return string_starts_with(word, "unlimited") ? LIMIT_NONE : strtoull(word, NULL, 10);
}

static struct process_limits read_process(pid_t pid) {
    struct process_limits limits = parse("");
    read_memory(pid, &limits);
    struct cgroups cgroups;
    if (cgroups_find(pid, "cpu", &cgroups))
        limits.cpu_quota_us = LIMIT_NONE;
    visit_both(&cgroups, read_cpu, &limits);
    if (cgroups_find(pid, "pids", &cgroups))
        limits.task_limit = LIMIT_NONE;
    visit_both(&cgroups, read_tasks, &limits);

    struct buffer file = {0};
    const char *text = procfs_read(pid, "limits", &file) ? buffer_string(&file) : "";
    limits.descriptor_limit = resource_limit(text, "Max open files", false);
    limits.descriptor_hard_limit = resource_limit(text, "Max open files", true);
    limits.user_task_limit = resource_limit(text, "Max processes", false);
    limits.address_space_limit = resource_limit(text, "Max address space", false);
    buffer_free(&file);
    limits.mapping_limit = kernel_number_read(AT_FDCWD, "/proc/sys/vm/max_map_count", LIMIT_UNKNOWN);
    return limits;
}

static void add_line(struct buffer *out, const char *name, uint64_t value) {
    if (value != LIMIT_UNKNOWN)
        buffer_printf(out, "%s %" PRIu64 "\n", name, value);
}

bool limits_describe(const struct target *process, struct buffer *out) {
    struct process_limits limits = read_process(process->pid);
#define DESCRIBE_LIMIT(name) add_line(out, #name, limits.name);
    PROCESS_LIMITS(DESCRIBE_LIMIT)
    return true;
}

struct process_limits target_read_limits(const struct target *target) {
    struct buffer text = {0};
    struct process_limits limits = parse(target_read_fact(target, FACT_LIMITS, &text) ? buffer_string(&text) : "");
    buffer_free(&text);
    return limits;
}
