#include "hotspot/runtime/calm.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/settings.h"

#include <unistd.h>

static uint64_t number_now(struct vm *vm, uint64_t address, size_t size) {
    uint64_t number = 0;
    struct buffer scratch = {0};
    const uint8_t *bytes = address ? target_span(vm->target, address, &size, &scratch) : NULL;
    if (bytes)
        memcpy(&number, bytes, size);
    buffer_free(&scratch);
    return number;
}

bool calm_is_collecting(struct vm *vm) {
    return number_now(vm, collected_heap(vm) + vm_offset(vm, VM_HEAP_IS_COLLECTING), 1);
}

/* All three only grow. The time is added at a safepoint's end, so one that was under way counts too. */
static uint64_t count_events(const struct calm *calm) {
    struct vm *vm = calm->vm;
    return number_now(vm, collected_heap(vm) + vm_offset(vm, VM_HEAP_TOTAL_COLLECTIONS), 4) +
           number_now(vm, calm->safepoints_begun, 8) + number_now(vm, calm->safepoint_time, 8);
}

static bool is_mover(const struct collector *collector, const char *name) {
    for (size_t i = 0; i < COUNT_OF(collector->movers) && collector->movers[i]; i++) {
        if (string_starts_with(name, collector->movers[i]))
            return true;
    }
    return false;
}

bool calm_open(struct calm *calm, struct vm *vm) {
    const struct collector *collector = vm->runtime.collector;
    target_forget_memory(vm->target);
    *calm = (struct calm){.vm = vm,
                          .safepoints_begun = vm_find_counter(vm, "sun.rt.safepoints"),
                          .safepoint_time = vm_find_counter(vm, "sun.rt.safepointTime")};
    bool sees_safepoints = calm->safepoints_begun && calm->safepoint_time, sees_movers = !collector->resolve;
    if (sees_safepoints && sees_movers)
        return true;
    if (!sleepers_open(&calm->sleepers, vm->target))
        return false;
    sleepers_list(&calm->sleepers);
    VECTOR_EACH (each, &calm->sleepers.all) {
        const char *name = target_thread_name(vm->target, (*each)->id, &calm->sleepers.arena) ?: "";
        bool runs_safepoints = !sees_safepoints && string_equals(name, "VM Thread"), moves = is_mover(collector, name);
        if (runs_safepoints || moves)
            VECTOR_PUSH(&calm->watched, *each);
        if (collector->pacer && string_starts_with(name, collector->pacer))
            calm->pacer = *each;
        sees_safepoints |= runs_safepoints;
        sees_movers |= moves;
    }
    return sees_safepoints && sees_movers;
}

void calm_close(struct calm *calm) {
    sleepers_close(&calm->sleepers);
    VECTOR_FREE(&calm->watched);
}

static bool begin(struct calm *calm) {
    calm->events = count_events(calm);
    VECTOR_EACH (each, &calm->watched) {
        if (!sleeper_look(&calm->sleepers, *each))
            return false;
    }
    return (!calm->pacer || sleeper_look(&calm->sleepers, calm->pacer)) && !calm_is_collecting(calm->vm);
}

bool calm_await(struct calm *calm, double deadline) {
    while (!begin(calm)) {
        if (clock_seconds() >= deadline)
            return false;
        usleep(200);
    }
    return true;
}

bool calm_has_lasted(struct calm *calm) {
    VECTOR_EACH (each, &calm->watched) {
        if (!sleeper_has_slept(&calm->sleepers, *each))
            return false;
    }
    return !calm_is_collecting(calm->vm) && count_events(calm) == calm->events;
}
