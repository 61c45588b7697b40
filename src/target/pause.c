/*
 * Stopping a process. A thread of ours seizes and interrupts each of its threads, and lets them all go by ending: the
 * kernel then detaches them, exactly as if jloupe had been killed. No stop is ever consumed with wait(), because that
 * would clear the signal that a thread was about to receive; left alone, it is delivered on detach.
 */
#include "base/clock.h"
#include "base/map.h"
#include "target/backend.h"
#include "target/procfs.h"

#include <elf.h>
#include <errno.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

/* A thread that takes longer to stop is asleep in the kernel, and cannot run user code before it stops. */
static const double STOP_SECONDS = 1.0;
/* Long enough for another jloupe to finish its pause. */
static const double OTHER_TRACER_SECONDS = 2.0;

struct pause {
    struct target *target;
    pthread_t thread;
    pid_t tracer_id;
    sem_t asked, answered;
    pid_t thread_to_nudge; /* 0 asks the tracer to end. */
    bool was_nudged;
    struct map seized;
    struct error *error;
    pid_t other_tracer;
    double started;
    sigset_t earlier_signals;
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

/* Waits for the threads that have no registers yet, from `first` on, and drops those that exit instead. */
static void await_stops(struct target *target, size_t first) {
    double deadline = clock_seconds() + STOP_SECONDS;
    for (size_t i = first; i < target->threads.count;) {
        struct os_thread *thread = &target->threads.items[i];
        if (thread->has_registers || fetch_registers(target, thread) || clock_seconds() > deadline)
            i++;
        else if (has_exited(thread->id))
            *thread = target->threads.items[--target->threads.count];
        else
            usleep(20);
    }
}

static struct error *seize(struct pause *pause, pid_t thread_id) {
    struct target *target = pause->target;
    map_put(&pause->seized, thread_id, pause);
    if (ptrace(PTRACE_SEIZE, thread_id, 0, 0) == 0) {
        ptrace(PTRACE_INTERRUPT, thread_id, 0, 0);
        VECTOR_PUSH(&target->threads, {.id = thread_id});
        return NULL;
    }
    struct process_status status;
    if (errno == ESRCH || !procfs_status(thread_id, &status) || status.state == 'Z' || status.state == 'X' ||
        !status.state)
        return NULL;
    /* A tracer that has just let go leaves no trace, so an unexplained refusal gets a second try. */
    pause->other_tracer = status.tracer ? status.tracer : -1;
    if (!status.tracer)
        return process_permission_error(target->pid);
    return error_new(ERROR_FAILED, "%s is being traced by process %d; detach that debugger, or take a core with it",
                     target->name, status.tracer);
}

/* Running threads can start new ones, so this goes on until a listing shows none. */
static struct error *stop_all(struct pause *pause) {
    struct target *target = pause->target;
    struct error *error = NULL;
    word_list ids = {0};
    for (size_t seen = SIZE_MAX; !error && seen != pause->seized.count;) {
        seen = pause->seized.count;
        size_t first = target->threads.count;
        ids.count = 0;
        procfs_list_threads(target->pid, &ids);
        if (!pause->started)
            pause->started = clock_seconds();
        for (size_t i = 0; i < ids.count && !error; i++) {
            if (!map_get(&pause->seized, ids.items[i]))
                error = seize(pause, (pid_t)ids.items[i]);
        }
        if (!error)
            await_stops(target, first);
    }
    VECTOR_FREE(&ids);
    if (!error && !target->threads.count)
        return error_new(ERROR_NOT_FOUND, "%s has exited; look for its core file", target->name);
    return error;
}

static bool nudge(struct pause *pause, pid_t thread_id) {
    siginfo_t stop;
    if (ptrace(PTRACE_GETSIGINFO, thread_id, 0, &stop) != 0)
        return false;
    bool is_interrupt = stop.si_code == (SIGTRAP | PTRACE_EVENT_STOP << 8);
    /* Any other stop is job control or a signal from outside, whose effects must wait for the resume. */
    if (!is_interrupt && stop.si_signo != SIGSEGV)
        return false;
    if (ptrace(PTRACE_CONT, thread_id, 0, is_interrupt ? 0 : SIGSEGV) != 0)
        return false;
    usleep(20);
    ptrace(PTRACE_INTERRUPT, thread_id, 0, 0);
    VECTOR_EACH (thread, &pause->target->threads)
        thread->has_registers &= thread->id != thread_id;
    await_stops(pause->target, 0);
    error_free(stop_all(pause));
    return true;
}

static void wait_for(sem_t *semaphore) {
    while (sem_wait(semaphore) != 0) {
    }
}

static void *trace(void *argument) {
    struct pause *pause = argument;
    pause->tracer_id = (pid_t)syscall(SYS_gettid);
    pause->error = stop_all(pause);
    for (;;) {
        sem_post(&pause->answered);
        wait_for(&pause->asked);
        if (!pause->thread_to_nudge)
            return NULL;
        pause->was_nudged = nudge(pause, pause->thread_to_nudge);
    }
}

static struct error *try_pause(struct target *target, pid_t *other_tracer) {
    struct process *process = target->state;
    struct pause *pause = memory_allocate(1, sizeof *pause);
    pause->target = target;
    sem_init(&pause->asked, 0, 0);
    sem_init(&pause->answered, 0, 0);
    target->threads.count = 0;

    /* Ctrl-Z would freeze the JVM along with us. */
    sigset_t job_control;
    sigemptyset(&job_control);
    sigaddset(&job_control, SIGTSTP);
    sigaddset(&job_control, SIGTTOU);
    pthread_sigmask(SIG_BLOCK, &job_control, &pause->earlier_signals);
    errno = pthread_create(&pause->thread, NULL, trace, pause);
    if (errno) {
        struct error *error = error_from_errno("cannot start a thread");
        pthread_sigmask(SIG_SETMASK, &pause->earlier_signals, NULL);
        free(pause);
        return error;
    }
    wait_for(&pause->answered);
    process->pause = pause;
    *other_tracer = pause->other_tracer;
    struct error *error = pause->error;
    if (error)
        target_resume(target);
    return error;
}

struct error *target_pause(struct target *target) {
    if (!target->is_live)
        return NULL;
    double deadline = clock_seconds() + OTHER_TRACER_SECONDS;
    for (int attempt = 0;; attempt++) {
        pid_t other_tracer = 0;
        struct error *error = try_pause(target, &other_tracer);
        if (!error)
            break;
        if (!other_tracer || (other_tracer < 0 && attempt >= 3) || clock_seconds() > deadline)
            return error;
        error_free(error);
        usleep(10000 + getpid() % 16 * 1000);
    }
    target->time = time(NULL);
    target_forget_memory(target);
    return NULL;
}

bool target_nudge(struct target *target, pid_t thread_id) {
    struct pause *pause = target->is_live ? ((struct process *)target->state)->pause : NULL;
    if (!pause)
        return false;
    pause->thread_to_nudge = thread_id;
    sem_post(&pause->asked);
    wait_for(&pause->answered);
    target_forget_memory(target);
    return pause->was_nudged;
}

void target_resume(struct target *target) {
    struct process *process = target->state;
    if (!target->is_live || !process->pause)
        return;
    struct pause *pause = process->pause;
    process->pause = NULL;
    pause->thread_to_nudge = 0;
    sem_post(&pause->asked);
    pthread_join(pause->thread, NULL);
    /* The join returns a little before the kernel detaches. */
    while (syscall(SYS_tgkill, getpid(), pause->tracer_id, 0) == 0)
        usleep(20);
    target->paused_seconds += clock_seconds() - pause->started;
    pthread_sigmask(SIG_SETMASK, &pause->earlier_signals, NULL);
    map_free(&pause->seized);
    free(pause);
}
