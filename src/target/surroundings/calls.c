/* The system calls in which threads sleep, from /proc/ID/syscall. */
#include "base/budget/cgroups.h"
#include "base/cstring.h"
#include "target/procfs.h"
#include "target/surroundings/private.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum {
    RUNNING_NANOSECONDS = 2000000, /* The way back takes far less, but a thread is charged for interrupts too. */
    /* Together they outlast a period of a CPU quota. */
    FIRST_REST_MICROSECONDS = 2000,
    LAST_REST_MICROSECONDS = 64000
};

/* Of glibc's pthread_mutex_t, whose first words are the same on all 64-bit CPUs. */
enum {
    CONTENDED_MUTEX = 2,
    MUTEX_TYPE_MASK = 3,
    MUTEX_KIND_BITS = 0x303, /* With the two for lock elision. */
    HIGHEST_THREAD_ID = 1 << 22
};

static const struct {
    long number;
    enum call_kind kind;
    bool has_descriptor; /* As its first argument. */
} CALLS[] = {
    {SYS_read, CALL_READ, true},         {SYS_readv, CALL_READ, true},         {SYS_pread64, CALL_READ, true},
    {SYS_recvfrom, CALL_READ, true},     {SYS_recvmsg, CALL_READ, true},       {SYS_write, CALL_WRITE, true},
    {SYS_writev, CALL_WRITE, true},      {SYS_pwrite64, CALL_WRITE, true},     {SYS_sendto, CALL_WRITE, true},
    {SYS_sendmsg, CALL_WRITE, true},     {SYS_sendfile, CALL_WRITE, true},     {SYS_fsync, CALL_WRITE, true},
    {SYS_fdatasync, CALL_WRITE, true},   {SYS_connect, CALL_CONNECT, true},    {SYS_accept, CALL_ACCEPT, true},
    {SYS_accept4, CALL_ACCEPT, true},    {SYS_epoll_pwait, CALL_EVENTS, true}, {SYS_pselect6, CALL_EVENTS, false},
    {SYS_fcntl, CALL_LOCK, true},        {SYS_flock, CALL_LOCK, true},         {SYS_wait4, CALL_CHILD, false},
    {SYS_waitid, CALL_CHILD, false},     {SYS_nanosleep, CALL_SLEEP, false},   {SYS_clock_nanosleep, CALL_SLEEP, false},
    {SYS_openat, CALL_OPEN, false},
#ifdef SYS_epoll_wait
    {SYS_epoll_wait, CALL_EVENTS, true}, {SYS_select, CALL_EVENTS, false},     {SYS_open, CALL_OPEN, false},
#endif
#ifdef SYS_recv
    {SYS_recv, CALL_READ, true},         {SYS_send, CALL_WRITE, true},
#endif
};

static const char *read_of_thread(const struct blocked_call *call, const char *name, struct buffer *text) {
    char path[48];
    snprintf(path, sizeof path, "task/%d/%s", (pid_t)call->thread, name);
    return procfs_read((pid_t)call->process, path, text) ? buffer_string(text) : "";
}

static bool read_memory(const struct blocked_call *call, uint64_t address, void *out, size_t size) {
    return process_vm_readv((pid_t)call->thread, &(struct iovec){out, size}, 1, &(struct iovec){(void *)address, size},
                            1, 0) == (ssize_t)size;
}

/* Polling one descriptor is how a read or a write gets a time limit. */
static void decode_poll(struct blocked_call *call, const uint64_t *arguments, bool has_timespec) {
    struct pollfd polled;
    struct timespec left;
    call->kind = CALL_EVENTS;
    if ((unsigned)arguments[1] == 1 && read_memory(call, arguments[0], &polled, sizeof polled)) {
        call->kind = polled.events & POLLOUT ? CALL_WRITE : CALL_READ;
        call->descriptor = polled.fd;
    }
    if (!has_timespec)
        call->timeout_ms = MAX_OF((int)arguments[2], 0);
    else if (arguments[2] && read_memory(call, arguments[2], &left, sizeof left))
        call->timeout_ms = MIN_OF(MAX_OF(left.tv_sec, 0), INT32_MAX) * 1000 + left.tv_nsec / 1000000 + 1;
}

/* Other locks sleep on the same value, so the words after it must fit too. musl's usual mutex notes no owner. */
static void decode_futex(struct blocked_call *call, const uint64_t *arguments) {
    struct {
        uint32_t lock, count, owner, users, kind;
    } mutex;
    if ((arguments[1] & FUTEX_CMD_MASK) != FUTEX_WAIT || (uint32_t)arguments[2] != CONTENDED_MUTEX ||
        !read_memory(call, arguments[0], &mutex, sizeof mutex))
        return;
    bool is_recursive = (mutex.kind & MUTEX_TYPE_MASK) == PTHREAD_MUTEX_RECURSIVE;
    if (mutex.lock != CONTENDED_MUTEX || !mutex.owner || mutex.owner > HIGHEST_THREAD_ID || !mutex.users ||
        mutex.users > HIGHEST_THREAD_ID || mutex.kind & ~MUTEX_KIND_BITS || is_recursive != (mutex.count != 0))
        return;
    call->kind = CALL_MUTEX;
    call->mutex_owner = mutex.owner;
    call->mutex = (int64_t)arguments[0];
}

/* Returns false for a thread that runs, or whose call is kept from us. */
static bool decode(struct blocked_call *call, bool is_own, struct buffer *text) {
    char *rest;
    const char *line = read_of_thread(call, "syscall", text);
    long number = strtol(line, &rest, 10);
    if (rest == line || number < 0)
        return false;
    uint64_t arguments[3];
    for (size_t i = 0; i < COUNT_OF(arguments); i++)
        arguments[i] = strtoull(rest, &rest, 16);
    /* After any stop, poll() goes on under this number with the arguments that it had. */
    bool is_poll = number == SYS_restart_syscall && strstr(read_of_thread(call, "wchan", text), "poll");
#ifdef SYS_poll
    is_poll |= number == SYS_poll;
#endif
    if (is_poll || number == SYS_ppoll)
        decode_poll(call, arguments, !is_poll);
    if (number == SYS_futex && is_own)
        decode_futex(call, arguments);
    for (size_t i = 0; i < COUNT_OF(CALLS); i++) {
        if (CALLS[i].number == number) {
            call->kind = CALLS[i].kind;
            call->descriptor = CALLS[i].has_descriptor ? (int)arguments[0] : NOT_TOLD;
        }
    }
    return true;
}

int64_t io_bytes_read(pid_t process, const char *name) {
    struct buffer file = {0};
    const char *text = procfs_read(process, name, &file) ? buffer_string(&file) : "";
    int64_t bytes =
        *text ? (int64_t)(kernel_text_number(text, "rchar", 0) + kernel_text_number(text, "wchar", 0)) : NOT_TOLD;
    buffer_free(&file);
    return bytes;
}

static void add_call(struct blocked_call call, struct buffer *text, struct surroundings *out) {
    const char *status = read_of_thread(&call, "status", text);
    call.is_uninterruptible = strstr(status, "\nState:\tD") != NULL;
    call.wakeups = (int64_t)kernel_text_number(status, "voluntary_ctxt_switches", NOT_TOLD);
    char name[32];
    snprintf(name, sizeof name, "task/%d/io", (pid_t)call.thread);
    call.bytes = io_bytes_read((pid_t)call.process, name);
    VECTOR_PUSH(&out->calls, call);
}

/* A thread that is not asleep. */
struct waking {
    struct blocked_call call;
    uint64_t nanoseconds; /* For which it had run when first seen. */
};

/* Returns false for a thread that has yet to show whether it runs on or goes back to sleep. */
static bool settle(struct waking *waking, bool lists_any, struct buffer *text, struct surroundings *out) {
    struct blocked_call call = waking->call;
    if (decode(&call, !lists_any, text)) {
        if ((call.kind != CALL_OTHER && call.kind != CALL_SLEEP) || (lists_any && call.thread == call.process))
            add_call(call, text, out);
        return true;
    }
    if (lists_any || !string_starts_with(buffer_string(text), "running"))
        return true;
    uint64_t nanoseconds = strtoull(read_of_thread(&call, "schedstat", text), NULL, 10);
    waking->nanoseconds = waking->nanoseconds ?: nanoseconds;
    return !nanoseconds || nanoseconds - waking->nanoseconds >= RUNNING_NANOSECONDS;
}

/* After a stop or a signal, a thread leaves its call until it gets a CPU, and then makes the same call again. */
void calls_read(pid_t process, bool lists_any, struct surroundings *out) {
    word_list threads = {0};
    VECTOR(struct waking) open = {0};
    struct buffer text = {0};
    procfs_list_threads(process, &threads);
    VECTOR_EACH (thread, &threads)
        VECTOR_PUSH(&open, {.call = {(int64_t)*thread, process, CALL_OTHER, .descriptor = NOT_TOLD,
                                     .lock_holder = NOT_TOLD, .mutex = NOT_TOLD, .mutex_owner = NOT_TOLD}});
    for (useconds_t rest = FIRST_REST_MICROSECONDS;; rest *= 2) {
        size_t kept = 0;
        VECTOR_EACH (each, &open) {
            if (!settle(each, lists_any, &text, out))
                open.items[kept++] = *each;
        }
        if (!(open.count = kept) || rest > LAST_REST_MICROSECONDS)
            break;
        usleep(rest);
    }
    VECTOR_EACH (each, &open)
        add_call(each->call, &text, out);
    buffer_free(&text);
    VECTOR_FREE(&open);
    VECTOR_FREE(&threads);
}

/* A lock's line, "3: POSIX ADVISORY WRITE 77 fe:00:1234 0 EOF", is followed by those of its waiters, with "->". */
static int64_t find_lock_holder(const char *locks, const struct blocked_call *call) {
    struct buffer text = {0};
    char name[32];
    snprintf(name, sizeof name, "fdinfo/%d", (int)call->descriptor);
    /* Linux tells the inode from 5.14 on. */
    uint64_t wanted =
        procfs_read((pid_t)call->thread, name, &text) ? kernel_text_number(buffer_string(&text), "ino", 0) : 0;
    buffer_free(&text);
    int64_t holder = NOT_TOLD;
    for (const char *next = locks, *end; (end = strchr(next, '\n')); next = end + 1) {
        char line[128], process[16], file[48];
        snprintf(line, sizeof line, "%.*s", (int)(end - next), next);
        const char *arrow = strstr(line, "->");
        if (sscanf(arrow ? arrow : line, "%*s %*s %*s %*s %15s %47s", process, file) != 2 || !strchr(file, ':'))
            continue;
        if (!arrow)
            holder = atoi(process) > 0 ? atoi(process) : NOT_TOLD;
        else if (atoi(process) == call->process && (!wanted || strtoull(strrchr(file, ':') + 1, NULL, 10) == wanted))
            return holder;
    }
    return NOT_TOLD;
}

void calls_read_lock_holders(struct surroundings *out) {
    struct buffer locks = {0};
    VECTOR_EACH (call, &out->calls) {
        if (call->kind == CALL_LOCK && (locks.length || buffer_add_file(&locks, "/proc/locks")))
            call->lock_holder = find_lock_holder(buffer_string(&locks), call);
    }
    buffer_free(&locks);
}
