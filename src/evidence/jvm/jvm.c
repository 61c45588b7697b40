/* A process or a core, whose bytes are read as those of a HotSpot JVM. */
#include "base/budget/budget.h"
#include "base/log.h"
#include "evidence/private.h"
#include "hotspot/runtime/flags.h"

#include <inttypes.h>

enum {
    LEAST_BYTES_BESIDE_HEAP = 64 << 20
};

/* Beside its heap a JVM has classes, code and the collector's tables. */
static void leave_room_for(struct vm *vm) {
    uint64_t heap = vm_flag_number(vm, XX_MAX_HEAP_SIZE);
    budget_protect(vm->target->pid, heap + heap / 8 + LEAST_BYTES_BESIDE_HEAP);
}

static void log_budget(void) {
    struct budget budget = budget_read();
    LOG("memory budget in MiB: %" PRIu64 " spare, %" PRIu64 " at most, %" PRIu64 " of room, %" PRIu64 " held",
        budget.spare >> 20, budget.most >> 20, budget.room >> 20, budget.held >> 20);
}

struct error *evidence_open_vm(const struct evidence *evidence, const char *name, struct vm **out) {
    struct target *target;
    TRY(target_open(name, evidence->sysroot, evidence->warnings, &target));
    struct error *error = vm_open(target, out);
    if (!error)
        error = vm_prepare(*out);
    if (!error && target->is_live)
        leave_room_for(*out);
    if (log_is_on())
        log_budget();
    if (error) {
        vm_close(*out);
        target_close(target);
        *out = NULL;
    }
    return error;
}

void evidence_close_vm(struct vm *vm) {
    struct target *target = vm ? vm->target : NULL;
    vm_close(vm);
    target_close(target);
}

struct vm *evidence_vm(const struct evidence *evidence) {
    return evidence->vm;
}

static struct error *check(struct evidence *evidence) {
    return vm_check(evidence->vm);
}

static bool can_run(const struct evidence *evidence) {
    return target_can_run(evidence->vm->target);
}

void evidence_begin_reading(struct evidence *evidence) {
    if (evidence->has_been_read)
        target_refresh_mappings(evidence->vm->target);
    evidence->has_been_read = true;
}

struct error *evidence_pause(struct evidence *evidence) {
    evidence_begin_reading(evidence);
    return vm_pause(evidence->vm);
}

void evidence_note_pause(struct evidence *evidence) {
    const struct target *target = evidence->vm->target;
    if (!target->is_live)
        return;
    evidence->facts.paused_seconds = target->paused_seconds;
    if (!evidence->keeps_time)
        evidence->facts.time = target->time;
}

struct error *evidence_read(struct evidence *evidence, struct error *(*read)(void *context, struct vm *vm),
                            void *context) {
    TRY(evidence_pause(evidence));
    struct error *error = read(context, evidence->vm);
    error = error_first(vm_resume(evidence->vm), error);
    evidence_note_pause(evidence);
    return error;
}

struct error *evidence_no_threads(const struct evidence *evidence) {
    return error_new(ERROR_FAILED,
                     "no Java thread can be read in %s; the JVM was starting or exiting, or its memory is missing",
                     evidence->facts.name);
}

static void close_jvm(struct evidence *evidence) {
    evidence_close_vm(evidence->vm);
}

struct error *evidence_open_jvm(struct evidence *evidence, const char *name) {
    static const struct evidence_operations operations = {
        .noun = "JVM",
        .close = close_jvm,
        .check = check,
        .can_run = can_run,
        .use_copy = jvm_use_copy,
        .capture = jvm_capture,
        .expect_heap_in = jvm_expect_heap_in,
        .read_threads = jvm_read_threads,
        .list_own_threads = jvm_list_own_threads,
        .account_threads = jvm_account_threads,
        .observe = jvm_observe,
        .watch = jvm_watch,
        .open_heap = jvm_open_heap,
        .survey_heap = jvm_survey_heap,
        .open_values = jvm_open_values,
        .read_values = jvm_read_values,
        .list_classes = jvm_list_classes,
        .extract_classes = jvm_extract_classes,
        .read_settings = jvm_read_settings,
        .read_memory_use = jvm_read_memory_use,
        .read_past_errors = jvm_read_past_errors,
        .read_account = jvm_read_account,
        .read_limits = jvm_read_limits,
        .read_surroundings = jvm_read_surroundings,
    };
    TRY(evidence_open_vm(evidence, name, &evidence->vm));
    evidence->operations = &operations;
    evidence->facts = evidence->vm->runtime.facts;
    return NULL;
}
