/* Stopping a process: the side of the thread that reads it. A child process does the holding. */
#include "base/clock.h"
#include "base/log.h"
#include "target/backend.h"
#include "target/catch.h"
#include "target/pause/tracer.h"
#include "target/procfs.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Long enough for another jloupe to finish its pause. */
static const double OTHER_TRACER_SECONDS = 2.0;
static const double SHORTEST_TELLING_AGE = 0.1; /* The kernel gives it in hundredths of a second. */

enum {
    NICENESS_IN_A_PAUSE = -10,
    TRIES_AFTER_A_REFUSAL = 3
};

struct pause {
    pid_t tracer;
    int socket;
    struct tracer_shared *shared;
    bool is_holding; /* Otherwise the tracer waits for the next hold. */
    struct warnings_mark warnings_before;
    int niceness_before;
    struct sigaction on_continue_before;
};

static volatile sig_atomic_t was_continued;

static void note_continue(int number) {
    (void)number;
    was_continued = true;
}

static struct pause *pause_of(const struct target *target) {
    return target->is_live ? ((const struct process *)target->state)->pause : NULL;
}

static bool receive(const struct pause *pause, void *out, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t got = recv(pause->socket, (char *)out + done, size - done, MSG_WAITALL);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += MAX_OF(got, 0);
    }
    return true;
}

static bool send_all(const struct pause *pause, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t sent = send(pause->socket, (const char *)bytes + done, size - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += MAX_OF(sent, 0);
    }
    return true;
}

/* Appends the answer's threads to the target's. False if the tracer has ended. */
static bool ask(struct target *target, struct tracer_request request, const uint64_t *ids,
                struct tracer_answer *answer) {
    const struct pause *pause = pause_of(target);
    if (!send_all(pause, &request, sizeof request) || !send_all(pause, ids, request.thread_count * sizeof *ids) ||
        !receive(pause, answer, sizeof *answer))
        return false;
    size_t first = target->threads.count;
    for (size_t i = 0; i < answer->thread_count; i++)
        VECTOR_PUSH(&target->threads, {0});
    if (!answer->thread_count ||
        receive(pause, target->threads.items + first, answer->thread_count * sizeof *target->threads.items))
        return true;
    target->threads.count = first;
    return false;
}

/* By how this process has fared so far. One that has slept counts too, which costs only a little time. */
static bool is_short_of_cpu(void) {
    double age = procfs_age_seconds(getpid());
    return age > SHORTEST_TELLING_AGE && (double)clock() / CLOCKS_PER_SEC < age / 4;
}

/* The JVM waits for us, so we go before its neighbours. Without the right to, the pause is merely longer. */
static void hurry(const struct pause *pause) {
    setpriority(PRIO_PROCESS, 0, MIN_OF(pause->niceness_before, NICENESS_IN_A_PAUSE));
}

static struct error *fork_tracer(struct target *target, struct pause *pause) {
    TRY(lease_prepare(&pause->shared->lease, target->pid));
    pause->shared->is_short_of_cpu = is_short_of_cpu();
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0)
        return error_from_errno("cannot pause %s", target->name);
    pause->niceness_before = getpriority(PRIO_PROCESS, 0);
    hurry(pause);
    sigset_t all, earlier;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &earlier);
    pause->tracer = fork();
    if (!pause->tracer) {
        close(sockets[0]);
        tracer_run(target, sockets[1], pause->shared);
    }
    struct error *error =
        pause->tracer < 0 ? error_from_errno("cannot start a process to pause %s", target->name) : NULL;
    pthread_sigmask(SIG_SETMASK, &earlier, NULL);
    setpriority(PRIO_PROCESS, 0, pause->niceness_before);
    close(sockets[1]);
    pause->socket = sockets[0];
    if (error)
        close(pause->socket);
    return error;
}

struct error *target_prepare_holds(struct target *target) {
    if (pause_of(target))
        return NULL;
    struct pause pause = {
        .shared = mmap(NULL, sizeof *pause.shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0),
    };
    if (pause.shared == MAP_FAILED)
        return error_from_errno("cannot pause %s", target->name);
    struct error *error = fork_tracer(target, &pause);
    if (error) {
        munmap(pause.shared, sizeof *pause.shared);
        return error;
    }
    struct process *process = target->state;
    process->pause = memory_allocate(1, sizeof pause);
    *process->pause = pause;
    return NULL;
}

static struct error *begin(struct target *target) {
    TRY(target_prepare_holds(target));
    struct pause *pause = pause_of(target);
    if (pause->is_holding)
        return NULL;
    pause->is_holding = true;
    log_hold();
    pause->warnings_before = warnings_mark(target->warnings);
    pause->shared->ended_as_asked = false;
    pause->shared->lease.started = pause->shared->unheld_seconds = 0;
    hurry(pause);
    was_continued = false;
    sigaction(SIGCONT, &(struct sigaction){.sa_handler = note_continue, .sa_flags = SA_RESTART},
              &pause->on_continue_before);
    return NULL;
}

/* Once the threads run again. */
static struct error *finish(struct target *target, struct pause *pause, double ended) {
    if (!pause->is_holding)
        return NULL;
    pause->is_holding = false;
    const struct lease *lease = &pause->shared->lease;
    struct error *error = NULL;
    if (!pause->shared->ended_as_asked) {
        error = lease_explain_end(lease, target->name, was_continued || !lease->started);
        ended = MIN_OF(ended, lease->end ? lease->end : lease->last_renewed);
        warnings_go_back(target->warnings, pause->warnings_before); /* They blame the target for our failed reads. */
        target_forget_memory(target);
    }
    if (lease->started)
        target->paused_seconds += MAX_OF(ended - lease->started - pause->shared->unheld_seconds, 0);
    setpriority(PRIO_PROCESS, 0, pause->niceness_before);
    sigaction(SIGCONT, &pause->on_continue_before, NULL);
    log_release();
    return error;
}

struct error *target_resume(struct target *target) {
    struct pause *pause = pause_of(target);
    if (!pause)
        return NULL;
    ((struct process *)target->state)->pause = NULL;
    /* If the request is lost, the tracer has ended already. The wait fails only after its end, if SIGCHLD is ignored.
     */
    send_all(pause, &(struct tracer_request){.kind = TRACER_END}, sizeof(struct tracer_request));
    while (waitpid(pause->tracer, NULL, 0) < 0 && errno == EINTR) {
    }
    struct error *error = finish(target, pause, clock_seconds());
    close(pause->socket);
    munmap(pause->shared, sizeof *pause->shared);
    free(pause);
    return error;
}

void target_dismiss_tracer(struct target *target) {
    error_free(target_resume(target)); /* Nothing that was read is used any more. */
}

struct error *target_release(struct target *target) {
    struct pause *pause = pause_of(target);
    struct tracer_answer answer;
    if (!pause || !pause->is_holding)
        return NULL;
    if (!ask(target, (struct tracer_request){.kind = TRACER_RELEASE}, NULL, &answer))
        return target_resume(target);
    return finish(target, pause, pause->shared->released);
}

static struct error *explain_answer(const struct target *target, const struct tracer_answer *answer) {
    errno = answer->error_number;
    if (answer->result == TRACER_NO_TIMER)
        return error_from_errno("%s was not paused, as there is no timer to bound the pause", target->name);
    if (answer->result == TRACER_REFUSED && !answer->other_tracer)
        return process_permission_error(target->pid);
    if (answer->result == TRACER_REFUSED)
        return error_new(ERROR_FAILED, "%s is being traced by process %d; detach that debugger, or take a core with it",
                         target->name, answer->other_tracer);
    return NULL;
}

/* After a failure nothing is held. */
static struct error *try_stop(struct target *target, struct tracer_request request, const uint64_t *ids,
                              struct tracer_answer *answer) {
    TRY(begin(target));
    if (!ask(target, request, ids, answer))
        return target_resume(target);
    struct error *error = explain_answer(target, answer);
    return error ? error_first(error, target_resume(target)) : NULL;
}

static struct error *stop(struct target *target, struct tracer_request request, const uint64_t *ids) {
    double deadline = clock_seconds() + OTHER_TRACER_SECONDS;
    bool adds_to_a_hold = pause_of(target) && pause_of(target)->is_holding;
    size_t known = target->threads.count;
    for (int refusals = 0;; refusals++) {
        struct tracer_answer answer = {0};
        struct error *error = try_stop(target, request, ids, &answer);
        if (!error)
            break;
        target->threads.count = known;
        /* A tracer that has just let go leaves no trace, so an unexplained refusal gets a few more tries. */
        if (answer.result != TRACER_REFUSED || (!answer.other_tracer && refusals >= TRIES_AFTER_A_REFUSAL) ||
            clock_seconds() > deadline)
            return error;
        if (adds_to_a_hold) {
            error->kind = ERROR_INTERRUPTED; /* The earlier threads have run on. */
            return error;
        }
        error_free(error);
        usleep(10000 + getpid() % 16 * 1000);
    }
    target->time = time(NULL);
    target_forget_memory(target);
    return NULL;
}

struct error *target_pause(struct target *target) {
    if (!target->is_live)
        return NULL;
    target->threads.count = 0;
    TRY(stop(target, (struct tracer_request){.kind = TRACER_PAUSE}, NULL));
    if (target->threads.count)
        return NULL;
    return error_first(error_new(ERROR_NOT_FOUND, "%s has exited; look for its core file", target->name),
                       target_resume(target));
}

/* Among the first `known`. It is among the later ones, unless it has ended. */
static void drop_earlier_record(struct target *target, size_t *known, pid_t thread_id) {
    struct os_thread *threads = target->threads.items;
    for (size_t i = 0; i < *known; i++) {
        if (threads[i].id == thread_id) {
            threads[i] = threads[--*known];
            threads[*known] = threads[--target->threads.count];
            return;
        }
    }
}

struct error *target_hold(struct target *target, const word_list *thread_ids) {
    size_t known = target->threads.count;
    TRY(stop(target, (struct tracer_request){.kind = TRACER_HOLD, .thread_count = thread_ids->count},
             thread_ids->items));
    VECTOR_EACH (id, thread_ids)
        drop_earlier_record(target, &known, (pid_t)*id);
    return NULL;
}

static bool receive_bag(const struct pause *pause, struct bag *bag) {
    size_t sizes[3];
    if (!receive(pause, sizes, sizeof sizes))
        return false;
    for (size_t i = 0; i < sizes[0]; i++)
        VECTOR_PUSH(&bag->sightings, {0});
    for (size_t i = 0; i < sizes[1]; i++)
        VECTOR_PUSH(&bag->catches, {0});
    return receive(pause, bag->sightings.items, sizes[0] * sizeof *bag->sightings.items) &&
           receive(pause, bag->catches.items, sizes[1] * sizeof *bag->catches.items) &&
           receive(pause, buffer_extend(&bag->bytes, sizes[2]), sizes[2]);
}

struct error *target_catch(struct target *target, const struct quarry *quarry, size_t count, uint64_t arrival,
                           struct bag *bag) {
    bag_empty(bag);
    TRY(begin(target));
    struct pause *pause = pause_of(target);
    struct tracer_answer answer;
    struct tracer_request request = {
        .kind = TRACER_CATCH, .thread_count = count, .arrival = arrival, .sent = clock_seconds()};
    struct buffer message = {0}; /* In one piece, so that the tracer wakes once. */
    buffer_append(&message, &request, sizeof request);
    buffer_append(&message, quarry, count * sizeof *quarry);
    bool is_answered = send_all(pause, message.data, message.length) && receive(pause, &answer, sizeof answer) &&
                       receive_bag(pause, bag);
    buffer_free(&message);
    struct error *error = is_answered ? explain_answer(target, &answer) : NULL;
    if (!is_answered || error) {
        bag_empty(bag);
        return error_first(error, target_resume(target));
    }
    return bag_holds_thread(bag) ? NULL : finish(target, pause, pause->shared->released);
}

bool target_pause_has_lapsed(const struct target *target) {
    const struct pause *pause = pause_of(target);
    return pause && pause->is_holding && clock_seconds() >= pause->shared->lease.end;
}

bool target_nudge(struct target *target, pid_t thread_id) {
    const struct pause *pause = pause_of(target);
    size_t known = target->threads.count;
    struct tracer_answer answer;
    if (!pause || !pause->is_holding ||
        !ask(target, (struct tracer_request){.kind = TRACER_NUDGE, .thread = thread_id}, NULL, &answer) ||
        answer.result == TRACER_NOT_NUDGED)
        return false;
    drop_earlier_record(target, &known, thread_id);
    if (answer.result == TRACER_REFUSED)
        warn_partial(target->warnings, "a thread that %s had just started could not be stopped", target->name);
    target_forget_memory(target);
    return true;
}
