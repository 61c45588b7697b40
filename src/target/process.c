/* The memory and mappings of a live process. */
#include "base/budget/budget.h"
#include "base/clock.h"
#include "target/backend.h"
#include "target/ending.h"
#include "target/kept.h"
#include "target/procfs.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

enum {
    READ_AHEAD_PAGES = 32,
    SEQUENTIAL_RUN = 4,
    FEWEST_COPIES = 128
};

static const double LONGEST_TRACE_SECONDS = 0.5;

static ssize_t read_memory(const struct target *target, uint64_t address, void *out, size_t size) {
    if (target_pause_has_lapsed(target))
        return 0;
    return process_vm_readv(target->pid, &(struct iovec){out, size}, 1, &(struct iovec){(void *)address, size}, 1, 0);
}

static bool is_cached(const struct target *target, uint64_t number) {
    return target->pages[number % CACHED_PAGES].number_plus_one == number + 1 + target->page_tag;
}

static bool load_page(struct target *target, uint64_t number) {
    struct process *process = target->state;
    size_t slot = number % CACHED_PAGES, place = slot % process->copy_count;
    size_t run = 0;
    while (run < SEQUENTIAL_RUN && is_cached(target, number - run - 1))
        run++;
    size_t wanted = run == SEQUENTIAL_RUN ? MIN_OF(READ_AHEAD_PAGES, process->copy_count - place) : 1;
    uint8_t *copy = process->page_copies + place * PAGE_BYTES;
    ssize_t got =
        kept_covers(target, number) ? PAGE_BYTES : read_memory(target, number << PAGE_SHIFT, copy, wanted * PAGE_BYTES);
    process->loads++;
    for (ssize_t i = 0; i < got / PAGE_BYTES; i++) {
        for (size_t sharer = place + i; sharer < CACHED_PAGES; sharer += process->copy_count)
            target->pages[sharer].number_plus_one = 0;
        target->pages[slot + i] = (struct cached_page){number + i + 1 + target->page_tag, copy + i * PAGE_BYTES};
        process->load_of_page[slot + i] = process->loads;
        kept_lay_over(target, number + i, copy + i * PAGE_BYTES);
    }
    return got >= PAGE_BYTES;
}

void target_order_reads(struct target *target, uint64_t earlier, uint64_t address, uint64_t size) {
    const struct process *process = target->state;
    uint64_t source = earlier >> PAGE_SHIFT, first = address >> PAGE_SHIFT;
    uint64_t since = is_cached(target, source) ? process->load_of_page[source % CACHED_PAGES] : process->loads + 1;
    uint64_t last = MIN_OF((address + size) >> PAGE_SHIFT, first + CACHED_PAGES);
    for (uint64_t number = first; number <= last; number++) {
        /* One load goes from low addresses to high ones. */
        uint64_t load = process->load_of_page[number % CACHED_PAGES];
        if (is_cached(target, number) && (load < since || (load == since && number < source)))
            target->pages[number % CACHED_PAGES].number_plus_one = 0;
    }
}

static const uint8_t *span(const struct target *target, uint64_t address, size_t *size, struct buffer *scratch) {
    scratch->length = 0;
    char *copy = buffer_extend(scratch, *size);
    ssize_t got = read_memory(target, address, copy, *size);
    *size = MAX_OF(got, 0);
    return (const uint8_t *)copy;
}

static void close_process(struct target *target) {
    struct process *process = target->state;
    target_dismiss_tracer(target);
    free(process->page_copies);
    arena_free(&process->paths);
}

static const struct target_backend process_backend = {load_page, span, close_process};

struct error *process_permission_error(pid_t pid) {
    struct process_status status;
    procfs_status(pid, &status);
    struct buffer scope = {0};
    int yama = buffer_add_file(&scope, "/proc/sys/kernel/yama/ptrace_scope") ? atoi(buffer_string(&scope)) : 0;
    buffer_free(&scope);
    if (geteuid() != 0 && geteuid() != status.user)
        return error_new(
            ERROR_PERMISSION,
            "no permission to read process %d, which belongs to user %u; run jloupe as that user or with sudo", pid,
            status.user);
    /* The folder has the ids of the process. */
    char path[32];
    snprintf(path, sizeof path, "/proc/%d", pid);
    struct stat folder;
    if (geteuid() != 0 && stat(path, &folder) == 0 && folder.st_uid == geteuid() && folder.st_gid != getegid())
        return error_new(ERROR_PERMISSION,
                         "no permission to read process %d, which runs with group %u; run jloupe with that group too "
                         "(in a pod, runAsGroup), or with sudo",
                         pid, folder.st_gid);
    if (yama >= 3)
        return error_new(ERROR_PERMISSION,
                         "no permission to read process %d: kernel.yama.ptrace_scope is 3, which forbids it until a "
                         "reboot; a core file can still be read",
                         pid);
    if (geteuid() != 0 && yama)
        return error_new(ERROR_PERMISSION,
                         "no permission to read process %d: kernel.yama.ptrace_scope is %d; run jloupe with sudo, or "
                         "`sudo sysctl kernel.yama.ptrace_scope=0`",
                         pid, yama);
    return error_new(ERROR_PERMISSION,
                     "no permission to read process %d; run jloupe as root with CAP_SYS_PTRACE (for docker, "
                     "--cap-add=SYS_PTRACE; for kubectl debug, --profile=general)",
                     pid);
}

static void add_mapping(struct target *target, char *line) {
    struct mapping mapping = {.start = strtoull(line, &line, 16)};
    mapping.end = strtoull(line + 1, &line, 16);
    if (strlen(line) < sizeof " rwxp")
        return;
    mapping.protection =
        (line[1] == 'r' ? PROT_READ : 0) | (line[2] == 'w' ? PROT_WRITE : 0) | (line[3] == 'x' ? PROT_EXEC : 0);
    mapping.is_shared = line[4] == 's';
    mapping.file_offset = strtoull(line + 5, &line, 16);
    line += strspn(line, " ");
    line += strcspn(line, " "); /* The device. */
    mapping.inode = strtoull(line, &line, 10);
    line += strspn(line, " ");
    mapping.path = *line ? arena_copy_string(&((struct process *)target->state)->paths, line) : "";
    VECTOR_PUSH(&target->mappings, mapping);
}

static void replace_mappings(struct target *target, struct buffer *maps) {
    target->mappings.count = 0;
    arena_free(&((struct process *)target->state)->paths);
    char *rest = buffer_string(maps);
    for (char *line; (line = strsep(&rest, "\n")) && *line;)
        add_mapping(target, line);
    modules_assign(target);
}

static struct error *read_mappings(struct target *target) {
    struct buffer maps = {0};
    struct error *error = NULL;
    if (!procfs_read(target->pid, "maps", &maps))
        error = errno == EACCES ? process_permission_error(target->pid)
                                : error_from_errno("cannot read the mappings of %s", target->name);
    else if (maps.length) /* A process that has ended has none. */
        replace_mappings(target, &maps);
    buffer_free(&maps);
    return error;
}

void target_refresh_mappings(struct target *target) {
    if (target->is_live)
        error_free(read_mappings(target)); /* The pause that follows meets the same cause, and explains it better. */
}

static struct error *has_exited(pid_t pid) {
    return error_new(ERROR_NOT_FOUND, "process %d has exited and left no memory to read; look for its core file", pid);
}

struct error *process_open(struct target *target, pid_t pid) {
    struct process_status status;
    TRY(procfs_check());
    if (!procfs_status(pid, &status)) {
        char path[16];
        snprintf(path, sizeof path, "%d", pid);
        if (access(path, F_OK) == 0)
            return error_new(ERROR_NOT_FOUND, "there is no process %d; for the file of that name, write ./%d", pid,
                             pid);
        return error_new(ERROR_NOT_FOUND, "there is no process %d; `jloupe ps` lists the JVMs here", pid);
    }
    pid_t live_thread = procfs_live_thread(status.process_id);
    if (!live_thread)
        return has_exited(pid);
    procfs_allow_descriptors();
    target->arch = arch_of_host();
    if (!target->arch)
        return error_new(ERROR_UNSUPPORTED, "processes on this CPU cannot be read; jloupe supports " ARCH_NAMES);

    struct process *process = ARENA_NEW(&target->arena, struct process);
    /* The copies are written during a pause, which should not wait for a disk. */
    uint64_t affordable = budget_read().spare / 4 / PAGE_BYTES;
    for (process->copy_count = CACHED_PAGES; process->copy_count > MAX_OF(affordable, FEWEST_COPIES);)
        process->copy_count /= 2;
    process->page_copies = memory_allocate(process->copy_count, PAGE_BYTES);
    target->state = process;
    target->backend = &process_backend;
    target->pid = live_thread;
    target->process_id = status.process_id; /* top -H shows thread ids, and they are accepted. */
    if (status.process_id != pid)
        procfs_status(status.process_id, &status);
    target->inner_id = status.inner_id;
    target->name = target->inner_id == target->process_id
                       ? arena_printf(&target->arena, "process %d", target->process_id)
                       : arena_printf(&target->arena, "process %d (pid %d in its container)", target->process_id,
                                      target->inner_id);
    target->is_live = true;
    target->time = time(NULL);

    char probe;
    if (read_memory(target, 0, &probe, 1) < 0 && errno == EPERM)
        return process_permission_error(target->pid);
    struct error *error = read_mappings(target);
    if (!target_has_ended(target))
        return error;
    error_free(error);
    return has_exited(pid);
}

bool target_can_run(const struct target *target) {
    struct process_status status;
    /* Threads that a debugger holds would pass for sleepers, and the JVM for an idle one. Other tracers let go soon. */
    for (double end = clock_seconds() + LONGEST_TRACE_SECONDS;
         target->is_live && procfs_status(target->pid, &status);) {
        if (status.state != 't' || clock_seconds() >= end)
            return !strchr("tTZ", status.state);
        usleep(1000);
    }
    return false;
}

const char *target_thread_name(const struct target *target, pid_t thread_id, struct arena *arena) {
    struct buffer file = {0};
    const char *name = NULL;
    if (target->is_live && procfs_read(thread_id, "comm", &file) && file.length)
        name = arena_copy_text(arena, file.data, file.length - 1);
    buffer_free(&file);
    return name;
}
