/* The sentry's rounds of the threads, as far as its share of a core allows. */
#include "base/clock.h"
#include "evidence/sampler/sentry_parts.h"
#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"

enum {
    VISITS_BETWEEN_CLOCKS = 8,
    MOST_VIRTUAL_READ = 500,
    VIRTUAL_REST_PER_WORK = 1000
};

static const double SHARE_OF_CORE = 0.0035, MOST_CREDIT = 0.03;
static const double ACTIVE_SECONDS = 15, STILL_SECONDS = 0.15, LEAST_UNEXPLAINED = 20e-6;
static const double BUSY_SHARE = 0.02; /* Of a core. On a crowded machine, one that never sleeps gets little more. */

/* What is known of a thread that has run since the watch began. */
struct post {
    double ran; /* When its clock was last found changed. */
    double visited;
    double awake_since; /* 0 if it has been seen asleep. */
    bool is_read;       /* Since it ran. */
    uint64_t place;
};

static bool is_active(const struct sentry *sentry, const struct post *post) {
    return post && sentry->now - post->ran < ACTIVE_SECONDS;
}

static bool is_awake(struct sampler *sampler, struct member *member) {
    const uint64_t no_arrivals[2] = {0};
    return thread_clock_place(sampler->roster.sleepers.folder, &member->clock, no_arrivals) != PLACE_ASLEEP;
}

static void read_place(struct sentry *sentry, struct member *member, struct post *post) {
    struct profile_row *row;
    post->is_read = looks_at_sleeper(sentry->sampler, member, &row);
    if (!post->is_read || !row)
        return;
    struct arena arena = {0};
    struct java_thread thread = profile_row_thread(row, &arena);
    post->place = sentry->place_of(&thread);
    post->awake_since = 0;
    arena_free(&arena);
}

static void visit(struct sentry *sentry, struct member *member, struct post *post) {
    struct sampler *sampler = sentry->sampler;
    if ((member->has_ended = !thread_clock_read(sampler->roster.sleepers.folder, &member->clock)))
        return;
    double used = (double)LESS_BY(member->clock.nanoseconds, member->looked_nanoseconds) / 1e9;
    member->looked_nanoseconds = member->clock.nanoseconds;
    sentry->unexplained -= used;
    if (used > 0) {
        if (!post)
            map_put(&sentry->post_by_id, member->clock.id, post = memory_allocate(1, sizeof *post));
        bool is_busy = member_is_shown(sampler, member) && used >= BUSY_SHARE * (sentry->now - post->visited) &&
                       is_awake(sampler, member);
        *post = (struct post){.ran = sentry->now,
                              .awake_since = !is_busy                ? 0
                                             : post->awake_since > 0 ? post->awake_since
                                                                     : sentry->now};
    } else if (is_active(sentry, post) && !post->is_read && sentry->now - post->ran >= STILL_SECONDS &&
               member_is_shown(sampler, member)) {
        read_place(sentry, member, post);
    }
    if (post)
        post->visited = sentry->now;
}

/* Goes on from `*next`, for at most `*left` threads, until our own CPU clock has that time. */
static void go_round(struct sentry *sentry, bool of_active, size_t *next, size_t *left, double until) {
    const member_list *all = &sentry->sampler->roster.all;
    for (size_t visits = 0; *left && all->count; --*left) {
        struct member *member = all->items[*next % all->count];
        struct post *post = map_get(&sentry->post_by_id, member->clock.id);
        if (is_active(sentry, post) == of_active) {
            if (++visits % VISITS_BETWEEN_CLOCKS == 0 && clock_thread_seconds() >= until)
                return;
            visit(sentry, member, post);
        }
        ++*next;
    }
}

void patrol_threads(struct sentry *sentry) {
    struct roster *roster = &sentry->sampler->roster;
    double start = clock_thread_seconds();
    sentry->credit = MIN_OF(sentry->credit + SHARE_OF_CORE * sentry->elapsed, MOST_CREDIT);
    roster_discover(sentry->sampler);
    size_t left = roster->all.count;
    go_round(sentry, true, &sentry->next_active, &left, start + sentry->credit * 2 / 3);
    /* The quiet threads are read only if the process has used time that the active ones have not. */
    if (!sentry->quiet_left && sentry->unexplained > LEAST_UNEXPLAINED)
        sentry->quiet_left = roster->all.count;
    if (sentry->quiet_left) {
        go_round(sentry, false, &sentry->next_quiet, &sentry->quiet_left, start + sentry->credit);
        sentry->unexplained = sentry->quiet_left ? sentry->unexplained : 0;
    }
    VECTOR_EACH (member, &roster->all) {
        const struct post *post = map_get(&sentry->post_by_id, (*member)->clock.id);
        if ((*member)->has_ended)
            free(map_remove(&sentry->post_by_id, (*member)->clock.id));
        else if (is_active(sentry, post) && post->place)
            sentry_note(sentry, (struct symptom){SYMPTOM_WAITING, post->place, 1, post->visited - post->ran});
        else if (post && post->awake_since > 0 && post->visited > post->awake_since)
            sentry_note(sentry, (struct symptom){SYMPTOM_RUNNING, 0, 1, post->visited - post->awake_since});
    }
    roster_drop_ended(sentry->sampler);
    sentry->credit -= clock_thread_seconds() - start;
}

static uint32_t count_collections(struct vm *vm) {
    return vm_get(vm, collected_heap(vm), VM_HEAP_TOTAL_COLLECTIONS);
}

/* Their stacks would cost too much. 0 for a thread that is mounted or has ended. */
static uint64_t virtual_place_of(struct vm *vm, struct virtual_states *states, uint64_t object) {
    struct klass *klass = object_klass(vm, object);
    if (!klass || !klass_field(vm, klass, "java.lang.VirtualThread.cont"))
        return 0;
    enum thread_status status = virtual_thread_status(vm, states, object, klass);
    if (status == STATUS_CARRYING || status == STATUS_NEW || status == STATUS_TERMINATED)
        return 0;
    const struct klass *awaited = object_klass(vm, object_get_as(vm, object, klass, "java.lang.Thread.parkBlocker"));
    return status + (awaited ? hash_bytes(awaited->name, strlen(awaited->name)) : 0);
}

static void count_virtual_places(struct sentry *sentry) {
    struct virtual_patrol *patrol = &sentry->virtual;
    size_t count = patrol->objects.count, wanted = MIN_OF(count, MOST_VIRTUAL_READ);
    bool is_first = patrol->next_round <= 0; /* What it finds has been so for nobody knows how long. */
    VECTOR_EACH (place, &patrol->places) {
        place->steady_count = place->count;
        place->count = 0;
    }
    for (size_t i = 0; i < wanted; i++) {
        uint64_t key =
            virtual_place_of(sentry->sampler->vm, &patrol->states, patrol->objects.items[i * count / wanted]);
        size_t index = 0;
        while (index < patrol->places.count && patrol->places.items[index].key != key)
            index++;
        if (index == patrol->places.count)
            VECTOR_PUSH(&patrol->places, {.key = key});
        patrol->places.items[index].count += (double)count / (double)wanted;
    }
    VECTOR_EACH (place, &patrol->places) {
        place->steady_count = is_first ? place->count : MIN_OF(place->steady_count, place->count);
        place->since = place->steady_count > 0 ? place->since : sentry->now;
    }
}

/* A list serves until a collection moves its threads. It lacks the newer ones, so it is renewed as often as is cheap.
 */
void patrol_virtual_threads(struct sentry *sentry) {
    struct virtual_patrol *patrol = &sentry->virtual;
    struct vm *vm = sentry->sampler->vm;
    if (!vm->runtime.facts.has_virtual_threads || sentry->stop_since > 0)
        return;
    double work = -clock_thread_seconds();
    if (sentry->now >= patrol->next_listing && sentry->now >= patrol->next_round) {
        bool has_untracked;
        patrol->objects.count = 0;
        patrol->collections = count_collections(vm);
        thread_samples_list_virtual(vm, &patrol->objects, &has_untracked); /* A part of them tells as much. */
        patrol->next_listing = sentry->now + (work + clock_thread_seconds()) * VIRTUAL_REST_PER_WORK;
        work = -clock_thread_seconds();
    }
    if (sentry->now >= patrol->next_round && patrol->collections == count_collections(vm)) {
        count_virtual_places(sentry);
        patrol->next_round = sentry->now + (work + clock_thread_seconds()) * VIRTUAL_REST_PER_WORK;
    }
    VECTOR_EACH (place, &patrol->places) {
        if (place->key && place->steady_count > 0)
            sentry_note(sentry, (struct symptom){SYMPTOM_UNMOUNTED, place->key, place->steady_count,
                                                 MIN_OF(sentry->now - place->since, ACTIVE_SECONDS)});
    }
}

void patrol_free(struct sentry *sentry) {
    MAP_EACH (entry, &sentry->post_by_id)
        free(entry->value);
    map_free(&sentry->post_by_id);
    VECTOR_FREE(&sentry->virtual.objects);
    VECTOR_FREE(&sentry->virtual.places);
}
