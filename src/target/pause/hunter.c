#include "target/pause/hunter.h"

#include "base/clock.h"
#include "target/procfs.h"
#include "target/thread_clock.h"

#include <signal.h>
#include <sys/uio.h>
#include <sys/wait.h>

enum {
    MOST_CATCHES = 8,
    REQUESTS_REMEMBERED = 20,
    HUNTS_PER_SWEEP = 1000,
    BELOW_SP = 512, /* Leaf functions, and frames that are being built or torn down, keep values there. */
    LARGEST_STACK = 16 << 20,
    UNKNOWN_STACK = 32 << 10
};

/* Threads that wait for a CPU stop late, and meanwhile the instant is over. */
static const double LONGEST_HUNT_SECONDS = 0.005;
static const double HOPELESS_LATE_SHARE = 0.85;
static const double SPIN_SECONDS = 50e-6, PATIENCE_SECONDS = 0.01;

struct track {
    struct thread_clock clock;
    bool was_asleep; /* When the clock had these values. */
};

/* A thread on another CPU stops sooner than we would wake. Any other may need our CPU to do so. */
void hunter_await(pid_t thread_id, bool is_on_cpu) {
    sigset_t child;
    sigemptyset(&child);
    sigaddset(&child, SIGCHLD);
    siginfo_t info = {0};
    double start = clock_seconds(), waited = 0;
    while (waitid(P_PID, thread_id, &info, WSTOPPED | WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 && !info.si_pid &&
           waited < PATIENCE_SECONDS) {
        if (!is_on_cpu || waited > SPIN_SECONDS)
            sigtimedwait(&child, NULL, &(struct timespec){.tv_nsec = 1000000}); /* The loop asks why it ended. */
        waited = clock_seconds() - start;
    }
}

/* Where we are never on time, as on one CPU at a low priority, such samples are better than none. */
uint64_t hunter_arrival(struct hunter *hunter, double sent) {
    bool is_late = clock_seconds() - sent > TIMELY_SECONDS;
    hunter->late_share += (is_late - hunter->late_share) / REQUESTS_REMEMBERED;
    return is_late && hunter->late_share < HOPELESS_LATE_SHARE ? 0 : thread_clocks_arrival();
}

static void forget(struct hunter *hunter, pid_t id) {
    struct track *track = map_remove(&hunter->track_by_id, id);
    thread_clock_close(&track->clock);
    free(track);
}

static void forget_the_ended(struct hunter *hunter) {
    word_list ended = {0};
    MAP_EACH (entry, &hunter->track_by_id) {
        struct track *track = entry->value;
        uint64_t turns = track->clock.turns;
        if (!thread_clock_read(hunter->folder, &track->clock))
            VECTOR_PUSH(&ended, entry->key);
        track->was_asleep &= turns == track->clock.turns;
    }
    VECTOR_EACH (id, &ended)
        forget(hunter, (pid_t)*id);
    VECTOR_FREE(&ended);
}

static enum thread_place look(struct hunter *hunter, const struct quarry *quarry, const uint64_t arrivals[2],
                              struct sighting *sighting) {
    struct track *track = map_get(&hunter->track_by_id, quarry->id);
    if (!track) {
        map_put(&hunter->track_by_id, quarry->id, track = memory_allocate(1, sizeof *track));
        track->clock = thread_clock_of(quarry->id);
    }
    uint64_t turns = track->clock.turns;
    sighting->has_ended = !thread_clock_read(hunter->folder, &track->clock);
    sighting->nanoseconds = track->clock.nanoseconds;
    if (sighting->has_ended) {
        forget(hunter, quarry->id);
        return PLACE_ASLEEP;
    }
    track->was_asleep &= turns && turns == track->clock.turns;
    if (quarry->rule == CATCH_NEVER || (quarry->rule == CATCH_ON_CPU && track->was_asleep))
        return PLACE_ASLEEP;
    enum thread_place place = thread_clock_place(hunter->folder, &track->clock, arrivals);
    track->was_asleep = place == PLACE_ASLEEP;
    return place;
}

static void copy(struct buffer *bytes, const struct target *target, const struct quarry *quarry,
                 struct caught_thread *caught) {
    uint64_t sp = caught->registers.value[target->arch->sp_register];
    /* libc keeps its record of a thread at the top of the stack. */
    uint64_t high = quarry->stack_high - sp < LARGEST_STACK                 ? quarry->stack_high
                    : caught->registers.thread_pointer - sp < LARGEST_STACK ? caught->registers.thread_pointer
                                                                            : sp + UNKNOWN_STACK;
    /* The kernel stops at what it cannot read, which is most likely the end of the stack. */
    struct iovec remote[] = {{(void *)quarry->record, quarry->record_size},
                             {(void *)(sp - BELOW_SP), high - sp + BELOW_SP}};
    size_t size = remote[0].iov_len + remote[1].iov_len;
    caught->bytes = bytes->length;
    ssize_t got = process_vm_readv(target->pid, &(struct iovec){buffer_extend(bytes, size), size}, 1, remote, 2, 0);
    size = MAX_OF(got, 0);
    bytes->length = caught->bytes + size;
    caught->record_size = MIN_OF(size, quarry->record_size);
    caught->stack = sp - BELOW_SP;
    caught->stack_size = size - caught->record_size;
}

void hunter_hunt(struct hunter *hunter, const struct target *target, const struct quarry *quarry, size_t count,
                 const uint64_t arrivals[2], struct hunter_hands hands) {
    if (!hunter->hunts++)
        hunter->folder = procfs_open_threads(target->process_id);
    if (hunter->hunts % HUNTS_PER_SWEEP == 0)
        forget_the_ended(hunter);
    bag_empty(&hunter->bag);
    hunter->stopped_seconds = 0;
    double catching_seconds = 0;
    for (size_t i = 0, catches = 0; i < count && catches < MOST_CATCHES && catching_seconds < LONGEST_HUNT_SECONDS;
         i++) {
        VECTOR_PUSH(&hunter->bag.sightings, {0});
        enum thread_place place = look(hunter, &quarry[i], arrivals, VECTOR_LAST(&hunter->bag.sightings));
        if (place < (quarry[i].rule == CATCH_RUNNABLE ? PLACE_QUEUED : PLACE_DISPLACED))
            continue;
        double start = clock_seconds();
        catches++;
        struct caught_thread caught = {.quarry = i, .is_held = quarry[i].stays_held};
        bool is_caught = hands.stop(hands.tracer, quarry[i].id, place == PLACE_ON_CPU, &caught);
        /* Up to here, one that was in the queue has only waited as it would have without us. */
        double stopped = place == PLACE_QUEUED ? clock_seconds() : start;
        if (is_caught) {
            copy(&hunter->bag.bytes, target, &quarry[i], &caught);
            VECTOR_PUSH(&hunter->bag.catches, caught);
        }
        if (!bag_holds_thread(&hunter->bag))
            hands.let_go(hands.tracer);
        double end = clock_seconds();
        hunter->stopped_seconds += end - stopped;
        catching_seconds += end - start;
        if (bag_holds_thread(&hunter->bag))
            return;
    }
}
