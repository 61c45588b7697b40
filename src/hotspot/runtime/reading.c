/* The start and the end of one reading: vm_pause() and vm_resume(). */
#include "base/clock.h"
#include "base/log.h"
#include "hotspot/code/code_cache.h"
#include "hotspot/gc/collector.h"
#include "hotspot/runtime/stage.h"
#include "hotspot/threads/instant.h"
#include "target/ending.h"
#include "target/kept.h"

#include <time.h>
#include <unistd.h>

static bool is_collecting(struct vm *vm) {
    return vm_get(vm, vm_static(vm, VM_HEAP), VM_HEAP_IS_COLLECTING);
}

bool vm_await_end_of_collection(struct vm *vm, double deadline) {
    while (vm->target->is_live && clock_seconds() < deadline) {
        target_forget_memory(vm->target);
        if (!is_collecting(vm))
            return true;
        usleep(200);
    }
    return false;
}

void vm_doubt(struct vm *vm, enum reading_need need, const char *why) {
    if (need <= vm->snapshot.need)
        return;
    vm->snapshot.need = need;
    vm->snapshot.doubt = why;
}

static void start_next_snapshot(struct vm *vm) {
    kept_close(vm->target);
    size_t used = code_cache_give_back(vm);
    used += snapshot_end(&vm->snapshot, &vm->metadata);
    metadata_cache_end_reading(&vm->metadata, used);
    snapshot_begin(&vm->snapshot, &vm->metadata);
}

static struct error *pause_target(struct vm *vm) {
    if (!vm->target->is_live)
        return NULL;
    vm->snapshot.paused_seconds_before = vm->target->paused_seconds;
    return target_pause(vm->target);
}

static struct error *resume_target(struct vm *vm) {
    struct target *target = vm->target;
    if (!target->is_live)
        return NULL;
    if (vm->snapshot.is_running)
        return target_release(target);
    struct error *error = target_resume(target);
    LOG("a pause of %.1f ms held %zu threads%s", (target->paused_seconds - vm->snapshot.paused_seconds_before) * 1e3,
        target->threads.count, vm->snapshot.is_collecting ? ", in a collection" : "");
    return error;
}

void vm_refresh(struct vm *vm) {
    code_cache_give_back(vm);
    code_cache_open(vm);
    if (vm->runtime.collector->refresh)
        vm->runtime.collector->refresh(vm);
}

static void open_snapshot(struct vm *vm) {
    vm->snapshot.is_paused = true;
    stage_remark(vm);
    vm_refresh(vm);
}

struct error *vm_begin_running(struct vm *vm) {
    REQUIRE(!vm->snapshot.is_paused && vm->target->is_live);
    TRY(vm_check(vm));
    start_next_snapshot(vm);
    target_forget_memory(vm->target);
    vm->target->time = time(NULL);
    vm->snapshot.before_pause = warnings_mark(vm->warnings);
    vm->snapshot.is_running = vm->snapshot.orders_reads = true;
    open_snapshot(vm);
    return NULL;
}

struct error *vm_pause(struct vm *vm) {
    REQUIRE(!vm->snapshot.is_paused || !vm->target->is_live);
    TRY(vm_check(vm));
    start_next_snapshot(vm);
    double deadline = clock_seconds() + (target_can_run(vm->target) ? COLLECTION_WAIT_SECONDS : 0);
    vm->snapshot.before_pause = warnings_mark(vm->warnings);
    for (;;) {
        vm_await_end_of_collection(vm, deadline);
        struct error *error = pause_target(vm);
        if (error)
            return target_has_ended(vm->target) ? stage_ended(vm->target, vm->snapshot.before_pause, error) : error;
        vm->snapshot.is_collecting = is_collecting(vm);
        if (!vm->snapshot.is_collecting || !vm->target->is_live || clock_seconds() >= deadline)
            break;
        TRY(resume_target(vm));
        LOG("a collection had begun, so the pause is tried again");
    }
    open_snapshot(vm);
    return NULL;
}

struct error *vm_resume(struct vm *vm) {
    bool was_killed = vm->snapshot.is_paused && target_has_ended(vm->target);
    struct error *error = resume_target(vm);
    instant_end(vm);
    vm->snapshot.is_paused = false;
    if (was_killed)
        return stage_ended(vm->target, vm->snapshot.before_pause, error);
    return error_first(vm_check(vm), error); /* A gap explains whatever else has gone wrong. */
}
