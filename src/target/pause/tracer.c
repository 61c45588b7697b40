#include "target/pause/tracer.h"

#include "base/clock.h"
#include "base/map.h"
#include "target/procfs.h"

#include <elf.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/*
 * How long a thread may take to stop if it waits for a CPU, and if it is asleep in the kernel. Neither can run user
 * code before it stops, so the wait is only for its registers.
 */
static const double STOP_SECONDS = 1.0, ASLEEP_SECONDS = 0.1;

struct tracer {
    const struct target *target;
    struct lease *lease;
    int socket;
    struct map seized;
    struct tracer_answer answer;
    VECTOR(struct os_thread) stopped; /* Since the last answer. */
    double waiting_since;
};

static bool fetch_registers(const struct target *target, struct os_thread *thread) {
    uint64_t general[MOST_GENERAL_REGISTERS];
    struct iovec vector = {general, target->arch->general_registers_size};
    thread->has_registers = ptrace(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &vector) == 0;
    if (thread->has_registers)
        target->arch->decode_registers(general, &thread->registers);
    vector = (struct iovec){&thread->registers.thread_pointer, sizeof thread->registers.thread_pointer};
    if (thread->has_registers && target->arch->thread_pointer_note)
        ptrace(PTRACE_GETREGSET, thread->id, (long)target->arch->thread_pointer_note, &vector);
    return thread->has_registers;
}

static bool has_exited(pid_t thread_id) {
    siginfo_t info = {0};
    if (waitid(P_PID, thread_id, &info, WEXITED | WNOHANG | WNOWAIT | __WALL) != 0)
        return true;
    return info.si_pid && info.si_code != CLD_TRAPPED && info.si_code != CLD_STOPPED;
}

static bool is_worth_waiting(pid_t thread_id, double waited) {
    struct process_status status;
    return waited < ASLEEP_SECONDS ||
           (waited < STOP_SECONDS && !(procfs_status(thread_id, &status) && status.state == 'D'));
}

/* Waits for the threads from `first` on, and drops those that exit instead. */
static void await_stops(struct tracer *tracer, size_t first) {
    if (!tracer->waiting_since)
        tracer->waiting_since = clock_seconds();
    for (size_t i = first; i < tracer->stopped.count;) {
        struct os_thread *thread = &tracer->stopped.items[i];
        double now = clock_seconds();
        if (fetch_registers(tracer->target, thread) || !is_worth_waiting(thread->id, now - tracer->waiting_since)) {
            i++;
            lease_renew(tracer->lease);
        } else if (has_exited(thread->id)) {
            *thread = tracer->stopped.items[--tracer->stopped.count];
        } else {
            usleep(20);
            lease_excuse(tracer->lease, clock_seconds() - now);
        }
    }
}

static void seize(struct tracer *tracer, pid_t thread_id) {
    map_put(&tracer->seized, thread_id, tracer);
    if (ptrace(PTRACE_SEIZE, thread_id, 0, 0) == 0) {
        ptrace(PTRACE_INTERRUPT, thread_id, 0, 0);
        VECTOR_PUSH(&tracer->stopped, {.id = thread_id});
        return;
    }
    struct process_status status;
    if (errno == ESRCH || !procfs_status(thread_id, &status) || status.state == 'Z' || status.state == 'X' ||
        !status.state)
        return;
    tracer->answer = (struct tracer_answer){.result = TRACER_REFUSED, .other_tracer = status.tracer};
}

/* Running threads can start new ones, so this goes on until a listing shows none. It takes the first listing. */
static void stop_all(struct tracer *tracer, word_list *ids) {
    for (size_t seen = tracer->seized.count;; seen = tracer->seized.count) {
        size_t first = tracer->stopped.count;
        for (size_t i = 0; i < ids->count && tracer->answer.result == TRACER_DONE; i++) {
            if (!map_get(&tracer->seized, ids->items[i]))
                seize(tracer, (pid_t)ids->items[i]);
            lease_renew(tracer->lease);
        }
        if (tracer->answer.result != TRACER_DONE || seen == tracer->seized.count)
            break;
        await_stops(tracer, first);
        ids->count = 0;
        procfs_list_threads(tracer->target->pid, ids);
    }
    VECTOR_FREE(ids);
}

static bool let_run(pid_t thread_id) {
    siginfo_t stop;
    if (ptrace(PTRACE_GETSIGINFO, thread_id, 0, &stop) != 0)
        return false;
    bool is_interrupt = stop.si_code == (SIGTRAP | PTRACE_EVENT_STOP << 8);
    /* Any other stop is job control or a signal from outside, whose effects must wait for the resume. */
    if (!is_interrupt && stop.si_signo != SIGSEGV)
        return false;
    return ptrace(PTRACE_CONT, thread_id, 0, is_interrupt ? 0 : SIGSEGV) == 0;
}

static void nudge(struct tracer *tracer, pid_t thread_id) {
    if (!let_run(thread_id)) {
        tracer->answer.result = TRACER_NOT_NUDGED;
        return;
    }
    usleep(20);
    ptrace(PTRACE_INTERRUPT, thread_id, 0, 0);
    VECTOR_PUSH(&tracer->stopped, {.id = thread_id});
    await_stops(tracer, 0);
    word_list ids = {0};
    procfs_list_threads(tracer->target->pid, &ids);
    stop_all(tracer, &ids);
}

static void await_socket(struct tracer *tracer, short events) {
    while (poll(&(struct pollfd){.fd = tracer->socket, .events = events}, 1, LEASE_RENEWAL_MILLISECONDS) <= 0)
        lease_renew(tracer->lease);
}

static void send_all(struct tracer *tracer, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        await_socket(tracer, POLLOUT);
        ssize_t sent = send(tracer->socket, (const char *)bytes + done, size - done, MSG_DONTWAIT | MSG_NOSIGNAL);
        if (sent < 0 && errno != EAGAIN)
            _exit(1);
        done += MAX_OF(sent, 0);
    }
}

static void send_answer(struct tracer *tracer) {
    tracer->answer.thread_count = tracer->stopped.count;
    send_all(tracer, &tracer->answer, sizeof tracer->answer);
    send_all(tracer, tracer->stopped.items, tracer->stopped.count * sizeof *tracer->stopped.items);
    tracer->answer = (struct tracer_answer){0};
    tracer->stopped.count = 0;
    tracer->waiting_since = 0;
}

/* Busy threads would take most of the CPU time that stopping all the sleeping ones needs. Finding them needs no pause.
 */
static void put_running_first(word_list *ids) {
    size_t running = 0;
    VECTOR_EACH (id, ids) {
        struct process_status status;
        if (!procfs_status((pid_t)*id, &status) || status.state != 'R')
            continue;
        uint64_t found = *id;
        *id = ids->items[running];
        ids->items[running++] = found;
    }
}

void tracer_run(const struct target *target, int socket, struct tracer_shared *shared) {
    struct tracer tracer = {.target = target, .lease = &shared->lease, .socket = socket};
    /* Neither call is needed for the bound. They make the end come at once when the reader is killed or stopped. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);

    word_list ids = {0};
    procfs_list_threads(target->pid, &ids);
    if (shared->is_short_of_cpu)
        put_running_first(&ids);
    if (lease_start(tracer.lease))
        stop_all(&tracer, &ids);
    else
        tracer.answer = (struct tracer_answer){.result = TRACER_NO_TIMER, .error_number = errno};
    for (;;) {
        send_answer(&tracer);
        await_socket(&tracer, POLLIN);
        struct tracer_request request;
        if (recv(socket, &request, sizeof request, MSG_WAITALL) != sizeof request)
            _exit(1);
        if (request.kind == TRACER_END)
            break;
        nudge(&tracer, request.thread);
        lease_renew(tracer.lease);
    }
    shared->ended_as_asked = true;
    _exit(0);
}
