#include "target/procfs.h"

#include "base/cstring.h"
#include "base/parallel.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

struct error *procfs_check(void) {
    char own_id[16] = {0};
    if (readlink("/proc/self", own_id, sizeof own_id - 1) > 0 && atoi(own_id) == getpid())
        return NULL;
    return error_new(ERROR_FAILED, "/proc is missing or belongs to another pid namespace; mount it with `mount -t proc "
                                   "proc /proc`, or use `unshare --mount-proc` or `nsenter --mount`");
}

bool procfs_read(pid_t pid, const char *name, struct buffer *out) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    out->length = 0;
    return buffer_add_file(out, path);
}

static const char *status_value(const char *text, const char *label) {
    const char *line = strstr(text, label);
    return line ? line + strlen(label) : "";
}

bool procfs_status(pid_t pid, struct process_status *out) {
    struct buffer file = {0};
    bool found = procfs_read(pid, "status", &file);
    const char *text = buffer_string(&file);
    *out = (struct process_status){
        .state = *status_value(text, "\nState:\t"),
        .process_id = atoi(status_value(text, "\nTgid:\t")),
        .inner_id = pid,
        .tracer = atoi(status_value(text, "\nTracerPid:\t")),
        .user = strtoul(status_value(text, "\nUid:\t"), NULL, 10),
        .thread_count = atoi(status_value(text, "\nThreads:\t")),
        .catches_faults = strtoull(status_value(text, "\nSigCgt:\t"), NULL, 16) >> (SIGSEGV - 1) & 1,
    };
    for (char *id = (char *)status_value(text, "\nNSpid:"); *id == '\t';)
        out->inner_id = (pid_t)strtol(id + 1, &id, 10);
    buffer_free(&file);
    return found;
}

static double read_age(pid_t pid, const char *stat_file) {
    enum {
        NAME_FIELD = 2,
        START_TIME_FIELD = 22
    };
    struct buffer file = {0};
    /* The name may hold spaces and brackets, so count from its end. */
    const char *field = procfs_read(pid, stat_file, &file) ? strrchr(buffer_string(&file), ')') : NULL;
    for (int number = NAME_FIELD; field && number < START_TIME_FIELD; number++)
        field = strchr(field + 1, ' ');
    struct timespec now;
    clock_gettime(CLOCK_BOOTTIME, &now);
    double started = field ? strtod(field, NULL) / (double)sysconf(_SC_CLK_TCK) : 0;
    double age = field ? MAX_OF((double)now.tv_sec + (double)now.tv_nsec / 1e9 - started, 0) : -1;
    buffer_free(&file);
    return age;
}

double procfs_age_seconds(pid_t pid) {
    return read_age(pid, "stat");
}

double procfs_thread_age_seconds(pid_t pid, pid_t thread) {
    char name[48];
    snprintf(name, sizeof name, "task/%d/stat", thread);
    return read_age(pid, name);
}

static void list_numbers(const char *path, word_list *out) {
    DIR *folder = opendir(path);
    if (!folder)
        return;
    for (struct dirent *entry; (entry = readdir(folder));) {
        if (string_is_number(entry->d_name))
            VECTOR_PUSH(out, strtoull(entry->d_name, NULL, 10));
    }
    closedir(folder);
}

void procfs_list_processes(word_list *out) {
    list_numbers("/proc", out);
}

void procfs_list_threads(pid_t pid, word_list *out) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    list_numbers(path, out);
}

static bool is_alive(pid_t thread) {
    struct process_status status;
    return procfs_status(thread, &status) && status.state != 'Z' && status.state != 'X';
}

pid_t procfs_live_thread(pid_t pid) {
    if (is_alive(pid))
        return pid;
    word_list threads = {0};
    procfs_list_threads(pid, &threads);
    pid_t found = 0;
    for (size_t i = 0; i < threads.count && !found; i++)
        found = is_alive((pid_t)threads.items[i]) ? (pid_t)threads.items[i] : 0;
    VECTOR_FREE(&threads);
    return found;
}

uint64_t procfs_resident_bytes(pid_t pid) {
    struct buffer pages = {0};
    const char *second = procfs_read(pid, "statm", &pages) ? strchr(buffer_string(&pages), ' ') : NULL;
    uint64_t bytes = second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
    buffer_free(&pages);
    return bytes;
}

pid_t procfs_newest_id(void) {
    static int file = -1;
    char line[128];
    if (file < 0)
        file = open("/proc/loadavg", O_RDONLY | O_CLOEXEC);
    ssize_t length = pread(file, line, sizeof line - 1, 0);
    line[MAX_OF(length, 0)] = '\0';
    return atoi(strrchr(line, ' ') ?: "");
}

static uint64_t descriptor_limit;

void procfs_allow_descriptors(void) {
    enum {
        EXPECTED_DESCRIPTORS = 8192
    };
    struct rlimit limit;
    if (descriptor_limit || getrlimit(RLIMIT_NOFILE, &limit) != 0)
        return;
    bool is_raised = setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max}) == 0;
    descriptor_limit = is_raised ? limit.rlim_max : limit.rlim_cur;
    /* Once there is a second thread, each doubling of the kernel's table waits some milliseconds for RCU. */
    int highest = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, (int)MIN_OF(descriptor_limit, EXPECTED_DESCRIPTORS) - 1);
    if (highest >= 0)
        close(highest);
}

int procfs_open_threads(pid_t pid) {
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    return open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
}

size_t procfs_workers(size_t thread_count) {
    enum {
        THREADS_PER_WORKER = 250
    };
    size_t wanted = thread_count / THREADS_PER_WORKER;
    return wanted > 1 ? MIN_OF(parallel_workers(), wanted) : 1;
}

bool procfs_read_thread(int folder, pid_t id, const char *name, int *kept, char *text, size_t size) {
    enum {
        SPARE_DESCRIPTORS = 128
    };
    int file = kept ? *kept : -1;
    if (file < 0) {
        snprintf(text, size, "%d/%s", id, name);
        file = openat(folder, text, O_RDONLY | O_CLOEXEC);
    }
    ssize_t length = file < 0 ? 0 : pread(file, text, size - 1, 0);
    text[MAX_OF(length, 0)] = '\0';
    /* The kernel gives out the lowest number that is free. */
    if (kept && (*kept >= 0 || (uint64_t)file + SPARE_DESCRIPTORS < descriptor_limit))
        *kept = file;
    else if (file >= 0)
        close(file);
    return length > 0;
}
