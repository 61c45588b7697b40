#include "target/pause/lease.h"

#include "base/clock.h"
#include "target/procfs.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A pause may take this much longer than the CPU time that went into it... */
static const double IDLE_SECONDS = 1.0;
/* ...or this much in the JVM's own cgroups, where what slows us down slows it too... */
static const double SHARED_IDLE_SECONDS = 3.0;
/* ...and on top of that up to this much while a disk is written or read, and while threads come to a stop. */
static const double DISK_SECONDS = 4.0, EXCUSED_SECONDS = 1.0;
static const double LONGEST_FIXED_SECONDS = 86400;

static bool shares_cgroups_with(pid_t target) {
    struct buffer ours = {0}, its = {0};
    bool is_same = procfs_read(getpid(), "cgroup", &ours) && procfs_read(target, "cgroup", &its) &&
                   strcmp(buffer_string(&ours), buffer_string(&its)) == 0;
    buffer_free(&ours);
    buffer_free(&its);
    return is_same;
}

struct error *lease_prepare(struct lease *lease, pid_t target) {
    *lease = (struct lease){.reader = getpid(),
                            .reading_thread = (pid_t)syscall(SYS_gettid),
                            .idle_seconds = shares_cgroups_with(target) ? SHARED_IDLE_SECONDS : IDLE_SECONDS};
    const char *text = getenv("JLOUPE_MAX_PAUSE");
    if (!text || !*text)
        return NULL;
    char *rest;
    lease->fixed_seconds = strtod(text, &rest);
    if (!*rest && lease->fixed_seconds > 0 && lease->fixed_seconds <= LONGEST_FIXED_SECONDS)
        return NULL;
    return error_new(ERROR_USAGE, "JLOUPE_MAX_PAUSE is \"%s\", and must be a number of seconds, such as 0.5 or 30",
                     text);
}

static double seconds_on(clockid_t clock) {
    struct timespec time = {0}; /* Stays 0 if the reader is gone, which ends the lease. */
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static double cpu_seconds(const struct lease *lease) {
    return seconds_on(lease->reader_clock) + seconds_on(CLOCK_PROCESS_CPUTIME_ID);
}

/* The timer comes first, so that the reader never counts on more than the kernel does. */
static bool extend(struct lease *lease, double end) {
    struct itimerspec expiry = {.it_value = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)}};
    if (timer_settime(lease->timer, TIMER_ABSTIME, &expiry, NULL) != 0)
        return false;
    lease->end = end;
    return true;
}

bool lease_start(struct lease *lease) {
    struct sigevent death = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGKILL};
    if (!lease->has_timer) {
        errno = clock_getcpuclockid(lease->reader, &lease->reader_clock);
        if (errno || timer_create(CLOCK_MONOTONIC, &death, &lease->timer) != 0)
            return false;
        lease->has_timer = true;
    }
    lease->earned_seconds = lease->excused_seconds = lease->disk_seconds = 0;
    lease->cpu_seconds = cpu_seconds(lease);
    lease->started = lease->last_renewed = clock_seconds();
    return extend(lease, lease->started + (lease->fixed_seconds ? lease->fixed_seconds : IDLE_SECONDS));
}

void lease_give_up(struct lease *lease) {
    timer_settime(lease->timer, 0, &(struct itimerspec){0}, NULL); /* If that fails, an idle tracer is killed. */
}

void lease_renew(struct lease *lease) {
    double now = clock_seconds(), elapsed = now - lease->last_renewed;
    if (elapsed < LEASE_RENEWAL_MILLISECONDS / 2e3)
        return;
    lease->last_renewed = now;
    struct process_status status;
    if (!procfs_status(lease->reading_thread, &status) || status.state == 'T') {
        lease->end = 0;
        _exit(1);
    }
    double cpu_before = lease->cpu_seconds;
    lease->cpu_seconds = cpu_seconds(lease);
    lease->earned_seconds += lease->cpu_seconds - cpu_before;
    if (status.state == 'D' && (lease->disk_seconds += elapsed) <= DISK_SECONDS)
        lease->earned_seconds += elapsed;
    /* Work on several cores must not save up time in which everything could then stand still. */
    lease->earned_seconds = MIN_OF(lease->earned_seconds, now - lease->started);
    double end = MIN_OF(lease->started + lease->earned_seconds + lease->idle_seconds, now + IDLE_SECONDS);
    if (!lease->fixed_seconds && end > lease->end)
        extend(lease, end); /* If that fails, the earlier end stands. */
}

void lease_excuse(struct lease *lease, double seconds) {
    if ((lease->excused_seconds += seconds) <= EXCUSED_SECONDS)
        lease->earned_seconds += seconds;
    lease_renew(lease);
}

struct error *lease_explain_end(const struct lease *lease, const char *target_name, bool reader_was_stopped) {
    double held = lease->end - lease->started;
    if (reader_was_stopped || !lease->end)
        return error_new(ERROR_INTERRUPTED, "jloupe was stopped while it read %s, so it let the JVM run on; try again",
                         target_name);
    if (clock_seconds() < lease->end)
        return error_new(ERROR_INTERRUPTED, "jloupe's tracer was killed while it held %s, which ran on; try again",
                         target_name);
    if (lease->fixed_seconds)
        return error_new(ERROR_TIMED_OUT,
                         "%s could not be read within the %g s that JLOUPE_MAX_PAUSE allows, so it was let go; allow "
                         "more, or unset it",
                         target_name, lease->fixed_seconds);
    bool is_disk = lease->disk_seconds >= DISK_SECONDS;
    return error_new(ERROR_TIMED_OUT,
                     "jloupe %s while it read %s, so it let the JVM run on after %.1f s; %s, or allow a longer pause "
                     "with JLOUPE_MAX_PAUSE=SECONDS",
                     is_disk ? "had to wait for a disk" : "got too little CPU time", target_name, held,
                     is_disk ? "put TMPDIR and the output on a faster one" : "give it a higher CPU limit or priority");
}
