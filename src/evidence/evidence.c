#include "base/budget/budget.h"
#include "base/log.h"
#include "evidence/private.h"
#include "hotspot/runtime/flags.h"

#include <inttypes.h>
#include <sys/stat.h>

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

struct error *evidence_open(const char *name, const char *sysroot, struct warnings *warnings, struct evidence **out) {
    struct stat status;
    *out = NULL;
    if (sysroot && (stat(sysroot, &status) != 0 || !S_ISDIR(status.st_mode)))
        return error_new(ERROR_USAGE, "--sysroot needs a folder, and %s is none", sysroot);
    struct evidence evidence = {.sysroot = sysroot, .warnings = warnings};
    TRY(evidence_open_vm(&evidence, name, &evidence.vm));
    evidence.facts = evidence.vm->runtime.facts;
    *out = memory_allocate(1, sizeof evidence);
    **out = evidence;
    return NULL;
}

void evidence_close(struct evidence *evidence) {
    if (!evidence)
        return;
    evidence_close_vm(evidence->vm);
    free(evidence);
}

const struct jvm_facts *evidence_jvm(const struct evidence *evidence) {
    return &evidence->facts;
}

struct vm *evidence_vm(const struct evidence *evidence) {
    return evidence->vm;
}

struct error *evidence_check(struct evidence *evidence) {
    return vm_check(evidence->vm);
}

bool evidence_can_run(const struct evidence *evidence) {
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
