#include "hotspot/gc/pause_meter.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/calm.h"
#include "hotspot/runtime/settings.h"

enum {
    LONGEST_CAUSE = 80,
    MOST_CAUSES = 20
};

static double counted_seconds(const struct pause_meter *meter, struct vm *vm) {
    uint64_t ticks = 0;
    for (size_t i = 0; i < MOST_COLLECTORS; i++)
        ticks += meter->times[i] ? vm_word(vm, meter->times[i]) : 0;
    return ticks ? (double)ticks / meter->ticks_per_second : 0;
}

static uint32_t count_collections(struct vm *vm) {
    return vm_get(vm, collected_heap(vm), VM_HEAP_TOTAL_COLLECTIONS);
}

struct pause_meter pause_meter_open(struct vm *vm) {
    struct pause_meter meter = {.cause = vm_find_counter(vm, "sun.gc.cause"),
                                .last_cause = vm_find_counter(vm, "sun.gc.lastCause"),
                                .looked = clock_seconds(),
                                .collections = count_collections(vm)};
    uint64_t frequency = vm_find_counter(vm, "sun.os.hrt.frequency");
    meter.ticks_per_second = frequency ? (double)vm_word(vm, frequency) : 0;
    /* Shenandoah's counters include the time in which the program runs beside it. */
    bool counts_pauses = vm->runtime.collector != &shenandoah_collector;
    for (int i = 0; i < MOST_COLLECTORS && meter.ticks_per_second > 0; i++) {
        if (counts_pauses)
            meter.times[i] = vm_find_counter(vm, arena_printf(snapshot_arena(vm), "sun.gc.collector.%d.time", i));
        else if (!i)
            meter.times[i] = vm_find_counter(vm, "sun.rt.safepointTime");
    }
    meter.counted_seconds = counted_seconds(&meter, vm);
    return meter;
}

/* NULL if the JVM does not tell. */
static const char *read_cause(const struct pause_meter *meter, struct vm *vm) {
    const uint64_t places[] = {meter->cause, meter->last_cause};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *cause = places[i] ? target_string(vm->target, places[i], LONGEST_CAUSE, snapshot_arena(vm)) : NULL;
        if (cause && *cause && !string_equals(cause, "No GC"))
            return cause;
    }
    return NULL;
}

static void blame(struct collector_load *load, const char *cause, double seconds, struct arena *arena) {
    size_t index = 0;
    while (index < load->causes.count && !string_equals(load->causes.items[index].name, cause))
        index++;
    if (index == MOST_CAUSES)
        return;
    if (index == load->causes.count)
        VECTOR_PUSH(&load->causes, {arena_copy_string(arena, cause), 0});
    struct collection_cause *causes = load->causes.items, blamed = causes[index];
    blamed.seconds += seconds;
    for (; index && causes[index - 1].seconds < blamed.seconds; index--)
        causes[index] = causes[index - 1];
    causes[index] = blamed;
}

void pause_meter_look(struct pause_meter *meter, struct vm *vm, struct collector_load *load, struct arena *arena) {
    uint64_t faults = vm->target->fault_count;
    bool is_collecting = calm_is_collecting(vm);
    uint32_t collections = count_collections(vm);
    double now = clock_seconds(), counted = counted_seconds(meter, vm), elapsed = now - meter->looked, seconds = 0;
    if (faults != vm->target->fault_count)
        return; /* The JVM is on its way out. */
    if (!meter->times[0]) {
        seconds = is_collecting ? elapsed : 0;
    } else if (counted > meter->counted_seconds) {
        /* A pause that began before the first look has a part that is not ours to count. */
        seconds =
            MIN_OF(MAX_OF(counted - meter->counted_seconds - meter->seconds_ahead, 0), meter->uncounted + elapsed);
        meter->seconds_ahead = meter->uncounted = 0;
    } else if (is_collecting && meter->is_collecting) {
        meter->seconds_ahead += seconds = elapsed;
    } else {
        meter->uncounted += elapsed;
    }
    const char *cause = seconds > 0 ? read_cause(meter, vm) : NULL;
    if (cause)
        blame(load, cause, seconds, arena);
    load->seconds += seconds;
    bool is_counted = vm->runtime.collector != &shenandoah_collector;
    load->collections = is_counted ? load->collections + (uint32_t)(collections - meter->collections) : -1;
    meter->looked = now;
    meter->counted_seconds = counted;
    meter->collections = collections;
    meter->is_collecting = is_collecting;
}
