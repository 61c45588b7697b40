/* Which threads a process has, which JavaThread each is, and which of them a tick looks at. */
#include "base/clock.h"
#include "evidence/sampler/private.h"
#include "hotspot/heap/object.h"
#include "hotspot/threads/native_threads.h"
#include "target/procfs.h"

#include <stdio.h>
#include <unistd.h>

enum {
    MOST_PROBES = 500,
    SPARE_NEWEST = 4,
    FEWEST_MINORS = 32,
    MINORS_PER_CORE = 1000, /* More are looked at in a tick, the more CPU they use together. */
    MOST_MINORS = 512,
    LONGEST_ROTATION = 50 /* In ticks. */
};

static const double YOUNG_SECONDS = 0.5, USAGE_SECONDS = 1, MAJOR_USAGE = 0.02;

bool member_is_shown(const struct sampler *sampler, const struct member *member) {
    return sampler->sampling.native_frames || (member->java.address && !member->is_vms_own);
}

struct java_thread member_thread(const struct member *member) {
    return (struct java_thread){.name = member->name ? member->name : "<no name>",
                                .id = member->id,
                                .kind = member->java.address && !member->is_vms_own ? THREAD_PLATFORM : THREAD_NATIVE};
}

void roster_set_name(struct member *member, const char *name) {
    if (!name || (member->name && strcmp(member->name, name) == 0))
        return;
    free(member->name);
    member->name = memory_copy_string(name);
}

static void add(struct sampler *sampler, pid_t id) {
    struct roster *roster = &sampler->roster;
    struct target *target = sampler->vm->target;
    struct process_status status = {.inner_id = id};
    if (map_get(&roster->by_id, id) || (target->inner_id != target->process_id && !procfs_status(id, &status)))
        return;
    struct member *member = memory_allocate(1, sizeof *member);
    double now = clock_seconds();
    *member = (struct member){.clock = thread_clock_of(id),
                              .inner_id = status.inner_id,
                              .born = now,
                              .looked = now,
                              .looked_tick = sampler->tick};
    VECTOR_PUSH(&roster->all, member);
    map_put(&roster->by_id, id, member);
    map_put(&roster->by_inner_id, member->inner_id, member);
}

/* In a collection, a reference can lead to another object than its own. Then the id stays 0 until a later try. */
static void describe(struct vm *vm, struct member *member, const struct platform_thread *java) {
    bool is_collecting = calm_is_collecting(vm);
    const char *name = thread_samples_name(vm, java);
    int64_t id = (int64_t)object_get(vm, java->object, "java.lang.Thread.tid");
    bool is_carrier = thread_samples_is_carrier(vm, java), is_sure = name && !is_collecting && !calm_is_collecting(vm);
    if (!is_sure && member->id)
        return;
    name = name ?: member->name ?: target_thread_name(vm->target, member->clock.id, snapshot_arena(vm));
    member->id = is_sure ? id : 0;
    member->is_vms_own = name && thread_samples_is_vm_thread(name);
    member->is_carrier |= is_carrier;
    roster_set_name(member, name);
}

static void describe_the_unsure(struct sampler *sampler) {
    VECTOR_EACH (member, &sampler->roster.all) {
        uint64_t address = (*member)->java.address;
        if (!address || (*member)->id)
            continue;
        if (calm_is_collecting(sampler->vm))
            return;
        if (thread_samples_native_id(sampler->vm, address) != (*member)->inner_id)
            continue;
        struct platform_thread java = platform_thread_at(sampler->vm, address);
        describe(sampler->vm, *member, &java);
    }
}

static void match_java_threads(struct sampler *sampler, size_t limit) {
    struct vm *vm = sampler->vm;
    word_list addresses = {0};
    thread_samples_list_newest(vm, limit, &addresses);
    VECTOR_EACH (address, &addresses) {
        struct member *member = map_get(&sampler->roster.by_inner_id, thread_samples_native_id(vm, *address));
        if (!member || (member->java.address == *address && limit != SIZE_MAX))
            continue;
        struct platform_thread java = platform_thread_at(vm, *address);
        /* It is listed before it has run, and so before it knows its stack. */
        if (!java.stack_high)
            continue;
        if (member->java.address != *address)
            member->first_allocated = member->id = 0;
        member->java = java;
        describe(vm, member, &java);
    }
    VECTOR_FREE(&addresses);
}

static void list_all(struct sampler *sampler) {
    word_list ids = {0};
    procfs_list_threads(sampler->vm->target->pid, &ids);
    VECTOR_EACH (id, &ids)
        add(sampler, (pid_t)*id);
    VECTOR_FREE(&ids);
}

void roster_discover_all(struct sampler *sampler) {
    list_all(sampler);
    match_java_threads(sampler, SIZE_MAX);
    VECTOR_EACH (member, &sampler->roster.all) {
        if (!(*member)->java.address)
            roster_set_name(*member, native_thread_name(sampler->vm, (*member)->clock.id, (*member)->inner_id));
    }
}

/* Ids are given out in order, so new threads are among those since the last look. Mostly there are none. */
void roster_discover(struct sampler *sampler) {
    struct roster *roster = &sampler->roster;
    pid_t newest = procfs_newest_id();
    if (newest < roster->newest_id || newest - roster->newest_id > MOST_PROBES) {
        list_all(sampler);
    } else {
        for (pid_t id = roster->newest_id + 1; id <= newest; id++) {
            char name[16];
            snprintf(name, sizeof name, "%d", id);
            if (faccessat(roster->sleepers.folder, name, F_OK, 0) == 0)
                add(sampler, id);
        }
    }
    roster->newest_id = newest;
    describe_the_unsure(sampler);
    size_t young = 0, unmatched = 0;
    double now = clock_seconds();
    for (size_t i = roster->all.count; i-- && now - roster->all.items[i]->born < YOUNG_SECONDS; young++)
        unmatched += !roster->all.items[i]->java.address;
    if (unmatched)
        match_java_threads(sampler, young + SPARE_NEWEST);
}

void roster_open(struct sampler *sampler) {
    struct roster *roster = &sampler->roster;
    roster->newest_id = procfs_newest_id();
    roster_discover_all(sampler);
    VECTOR_EACH (each, &roster->all) {
        struct member *member = *each;
        member->born -= YOUNG_SECONDS;
        member->first_user_nanoseconds = thread_clock_user_nanoseconds(roster->sleepers.folder, &member->clock);
        /* Those that are busy now need not wait for their turn to be found so. */
        const uint64_t no_arrivals[2] = {0};
        member->usage =
            thread_clock_place(roster->sleepers.folder, &member->clock, no_arrivals) == PLACE_ASLEEP ? 0 : 1;
        thread_clock_close(&member->clock);
    }
}

void roster_start_clocks(struct sampler *sampler) {
    VECTOR_EACH (each, &sampler->roster.all) {
        struct member *member = *each;
        member->has_ended = !thread_clock_read(sampler->roster.sleepers.folder, &member->clock);
        member->first_nanoseconds = member->looked_nanoseconds = member->clock.nanoseconds;
        member->looked = sampler->began;
        if (member->java.address && sampler->sampling.lists_threads)
            member->first_allocated = thread_samples_allocated_bytes(sampler->vm, member->java.address);
    }
}

static void free_member(struct member *member) {
    thread_clock_close(&member->clock);
    VECTOR_FREE(&member->samples);
    free(member->name);
    free(member);
}

void roster_close(struct roster *roster) {
    VECTOR_EACH (member, &roster->all)
        free_member(*member);
    sleepers_close(&roster->sleepers);
    VECTOR_FREE(&roster->all);
    VECTOR_FREE(&roster->due);
    map_free(&roster->by_id);
    map_free(&roster->by_inner_id);
}

static bool is_major(const struct member *member, double now) {
    return member->usage >= MAJOR_USAGE || now - member->born < YOUNG_SECONDS;
}

/* A thread that is busy or new is looked at in every tick. The others take turns, and their samples weigh more. */
void roster_choose(struct sampler *sampler) {
    struct roster *roster = &sampler->roster;
    double now = clock_seconds(), minor_usage = 0;
    roster->due.count = 0;
    VECTOR_EACH (member, &roster->all) {
        if (is_major(*member, now))
            VECTOR_PUSH(&roster->due, *member);
        else if (member_is_shown(sampler, *member))
            minor_usage += (*member)->usage;
    }
    size_t minors = MIN_OF(FEWEST_MINORS + (size_t)(minor_usage * MINORS_PER_CORE), MOST_MINORS);
    minors = MAX_OF(minors, roster->all.count / LONGEST_ROTATION);
    for (size_t seen = 0; minors && seen < roster->all.count; seen++) {
        struct member *member = roster->all.items[roster->next_minor++ % roster->all.count];
        if (!is_major(member, now)) {
            VECTOR_PUSH(&roster->due, member);
            minors--;
        }
    }
    /* A tick may end early, and one catch can spoil the next. Neither must hit the same threads each time. */
    for (size_t i = roster->due.count; i > 1; i--) {
        struct member **other = &roster->due.items[(size_t)(sampler_random(sampler) * (double)i)], *swapped = *other;
        *other = roster->due.items[i - 1];
        roster->due.items[i - 1] = swapped;
    }
}

void roster_note_look(struct sampler *sampler, struct member *member, double now) {
    double used = (double)LESS_BY(member->clock.nanoseconds, member->looked_nanoseconds) / 1e9;
    member->usage = (member->usage * USAGE_SECONDS + used) / (USAGE_SECONDS + now - member->looked);
    member->looked = now;
    member->looked_tick = sampler->tick;
    member->looked_nanoseconds = member->clock.nanoseconds;
    member->looks++;
}

bool roster_drop_ended(struct sampler *sampler) {
    struct roster *roster = &sampler->roster;
    size_t count = roster->all.count, kept = 0;
    VECTOR_EACH (each, &roster->all) {
        struct member *member = *each;
        if (!member->has_ended) {
            roster->all.items[kept++] = member;
            continue;
        }
        shares_settle_member(sampler, member);
        map_remove(&roster->by_id, member->clock.id);
        if (map_get(&roster->by_inner_id, member->inner_id) == member)
            map_remove(&roster->by_inner_id, member->inner_id);
        free_member(member);
    }
    roster->all.count = kept;
    roster->due.count = 0;
    return kept != count;
}
