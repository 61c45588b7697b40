#include "target/pause/tracer.h"

#include "base/clock.h"
#include "base/map.h"
#include "target/pause/hunter.h"
#include "target/pause/waits.h"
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
    struct tracer_shared *shared;
    struct lease *lease;
    int socket;
    bool is_holding, holds_all;
    struct map seized;
    word_list attached;
    struct tracer_answer answer;
    VECTOR(struct os_thread) stopped; /* Since the last answer. */
    double waiting_since;
    struct system_call last_call; /* Of the thread whose registers were fetched last. */
    struct hunter hunter;
    struct buffer message;
};

/* A thread that is held by name has just run, so a timer that it has set is not made late. */
static bool should_restart(struct tracer *tracer, const void *general_registers) {
    const struct arch *arch = tracer->target->arch;
    struct system_call *call = &tracer->last_call;
    call->number = -1;
    if (!arch->find_broken_call || !arch->find_broken_call(general_registers, call))
        return false;
    return wait_kind_of(call) == WAIT_CAN_RESTART || (wait_kind_of(call) == WAIT_IS_TIMER && !tracer->holds_all);
}

static bool fetch_registers(struct tracer *tracer, struct os_thread *thread) {
    const struct target *target = tracer->target;
    uint64_t general[MOST_GENERAL_REGISTERS];
    struct iovec vector = {general, target->arch->general_registers_size};
    thread->has_registers = ptrace(PTRACE_GETREGSET, thread->id, NT_PRSTATUS, &vector) == 0;
    if (thread->has_registers)
        target->arch->decode_registers(general, &thread->registers);
    /* If they cannot be set, the call fails with EINTR, as it does under any debugger. */
    if (thread->has_registers && should_restart(tracer, general)) {
        target->arch->restart_call(general);
        ptrace(PTRACE_SETREGSET, thread->id, NT_PRSTATUS, &vector);
    }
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
        if (fetch_registers(tracer, thread) || !is_worth_waiting(thread->id, now - tracer->waiting_since)) {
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
    /* Since it was listed, its id may have gone to another process. This sends nothing. */
    if (tgkill(tracer->target->process_id, thread_id, 0) != 0 && errno == ESRCH)
        return;
    if (ptrace(PTRACE_SEIZE, thread_id, 0, 0) == 0) {
        ptrace(PTRACE_INTERRUPT, thread_id, 0, 0);
        VECTOR_PUSH(&tracer->stopped, {.id = thread_id});
        VECTOR_PUSH(&tracer->attached, thread_id);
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
    if (!tracer->holds_all)
        return;
    word_list ids = {0};
    procfs_list_threads(tracer->target->pid, &ids);
    stop_all(tracer, &ids);
}

static void await_socket(struct tracer *tracer, short events) {
    int limit = tracer->is_holding ? LEASE_RENEWAL_MILLISECONDS : -1;
    while (poll(&(struct pollfd){.fd = tracer->socket, .events = events}, 1, limit) <= 0) {
        if (tracer->is_holding)
            lease_renew(tracer->lease);
    }
}

static void receive_all(struct tracer *tracer, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        await_socket(tracer, POLLIN);
        ssize_t got = recv(tracer->socket, (char *)bytes + done, size - done, MSG_DONTWAIT);
        if (got == 0 || (got < 0 && errno != EAGAIN))
            _exit(1);
        done += MAX_OF(got, 0);
    }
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

static bool begin(struct tracer *tracer) {
    tracer->is_holding = tracer->is_holding || lease_start(tracer->lease);
    if (!tracer->is_holding)
        tracer->answer = (struct tracer_answer){.result = TRACER_NO_TIMER, .error_number = errno};
    return tracer->is_holding;
}

static void pause_all(struct tracer *tracer, bool is_short_of_cpu) {
    word_list ids = {0};
    procfs_list_threads(tracer->target->pid, &ids);
    if (is_short_of_cpu)
        put_running_first(&ids);
    tracer->holds_all = true;
    if (begin(tracer))
        stop_all(tracer, &ids);
}

static void hold(struct tracer *tracer, size_t count) {
    uint64_t *ids = memory_allocate(count, sizeof *ids);
    receive_all(tracer, ids, count * sizeof *ids);
    if (begin(tracer)) {
        for (size_t i = 0; i < count && tracer->answer.result == TRACER_DONE; i++) {
            if (!map_get(&tracer->seized, ids[i]))
                seize(tracer, (pid_t)ids[i]);
            lease_renew(tracer->lease);
        }
        await_stops(tracer, 0);
    }
    free(ids);
}

/* Fails for a thread that has not come to a stop, or has ended. Only the tracer's end lets go of such a one. */
static bool detach(pid_t thread_id) {
    siginfo_t stop;
    return ptrace(PTRACE_GETSIGINFO, thread_id, 0, &stop) == 0 &&
           ptrace(PTRACE_DETACH, thread_id, 0, (long)(stop.si_code >> 8 == PTRACE_EVENT_STOP ? 0 : stop.si_signo)) == 0;
}

static void release(struct tracer *tracer, struct tracer_shared *shared) {
    bool is_whole = true;
    shared->ended_as_asked = true;
    VECTOR_EACH (id, &tracer->attached)
        is_whole &= detach((pid_t)*id);
    if (!is_whole)
        _exit(0);
    shared->released = clock_seconds();
    lease_give_up(tracer->lease);
    tracer->is_holding = false;
    tracer->attached.count = 0;
    map_free(&tracer->seized);
}

static bool stop_quarry(void *context, pid_t thread_id, bool is_on_cpu, struct caught_thread *out) {
    struct tracer *tracer = context;
    seize(tracer, thread_id);
    if (!tracer->stopped.count)
        return false;
    hunter_await(thread_id, is_on_cpu);
    await_stops(tracer, 0);
    bool has_stopped = tracer->stopped.count && tracer->stopped.items[0].has_registers;
    if (has_stopped) {
        out->registers = tracer->stopped.items[0].registers;
        out->is_in_system_call = tracer->last_call.number >= 0;
    }
    /* One that has exited is let go by collecting it. Short threads often do, and that should not end the tracer. */
    siginfo_t info = {0};
    if (!tracer->stopped.count && waitid(P_PID, thread_id, &info, WEXITED | WNOHANG | __WALL) == 0 && info.si_pid)
        tracer->attached.count = 0;
    tracer->stopped.count = 0;
    tracer->waiting_since = 0;
    return has_stopped;
}

static void let_go_of_quarry(void *context) {
    struct tracer *tracer = context;
    if (tracer->attached.count && !detach((pid_t)tracer->attached.items[0])) {
        tracer->shared->ended_as_asked = true; /* Nothing has been read that counts on the hold. */
        _exit(0);
    }
    tracer->attached.count = 0;
    lease_renew(tracer->lease);
}

static void catch_running(struct tracer *tracer, const struct tracer_request *request) {
    uint64_t arrivals[] = {request->arrival, hunter_arrival(&tracer->hunter, request->sent)};
    struct quarry *quarry = memory_allocate(request->thread_count, sizeof *quarry);
    const struct bag *bag = &tracer->hunter.bag;
    receive_all(tracer, quarry, request->thread_count * sizeof *quarry);
    hunter_hunt(&tracer->hunter, tracer->target, quarry, begin(tracer) ? request->thread_count : 0, arrivals,
                (struct hunter_hands){stop_quarry, let_go_of_quarry, tracer});
    free(quarry);
    if (tracer->is_holding)
        tracer->shared->unheld_seconds = clock_seconds() - tracer->lease->started - tracer->hunter.stopped_seconds;
    if (tracer->is_holding && !tracer->attached.count)
        release(tracer, tracer->shared);
    /* In one piece, so that the reader wakes once. */
    struct buffer *message = &tracer->message;
    size_t sizes[] = {bag->sightings.count, bag->catches.count, bag->bytes.length};
    message->length = 0;
    buffer_append(message, &tracer->answer, sizeof tracer->answer);
    buffer_append(message, sizes, sizeof sizes);
    buffer_append(message, bag->sightings.items, bag->sightings.count * sizeof *bag->sightings.items);
    buffer_append(message, bag->catches.items, bag->catches.count * sizeof *bag->catches.items);
    buffer_append(message, bag->bytes.data, bag->bytes.length);
    send_all(tracer, message->data, message->length);
    tracer->answer = (struct tracer_answer){0};
}

void tracer_run(const struct target *target, int socket, struct tracer_shared *shared) {
    struct tracer tracer = {.target = target, .shared = shared, .lease = &shared->lease, .socket = socket};
    /* Neither call is needed for the bound. They make the end come at once when the reader is killed or stopped. */
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setpgid(0, 0);
    prctl(PR_SET_TIMERSLACK, 1); /* The waits for a stop are shorter than the usual slack. */
    for (;;) {
        struct tracer_request request;
        receive_all(&tracer, &request, sizeof request);
        switch (request.kind) {
        case TRACER_PAUSE:
            pause_all(&tracer, shared->is_short_of_cpu);
            break;
        case TRACER_HOLD:
            hold(&tracer, request.thread_count);
            break;
        case TRACER_CATCH:
            catch_running(&tracer, &request);
            continue;
        case TRACER_NUDGE:
            nudge(&tracer, request.thread);
            lease_renew(tracer.lease);
            break;
        case TRACER_RELEASE:
            release(&tracer, shared);
            break;
        case TRACER_END:
            shared->ended_as_asked = true;
            _exit(0);
        }
        send_answer(&tracer);
    }
}
