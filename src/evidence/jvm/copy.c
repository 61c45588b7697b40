#include "base/budget/budget.h"
#include "base/budget/memory_limits.h"
#include "base/budget/mounts.h"
#include "base/budget/temporary.h"
#include "base/log.h"
#include "evidence/private.h"
#include "hotspot/gc/heap_use.h"
#include "hotspot/heap/extent.h"
#include "hotspot/runtime/flags.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_LIBRARY_BYTES = 64 << 20
};

/* Pages of zeros take no room, and ZGC maps its shared memory up to three times. */
static struct temporary_size capture_size(struct vm *process) {
    struct process_memory memory = process_memory_read(process->target->pid);
    uint64_t private_bytes = memory.private_bytes + memory.swapped_bytes;
    uint64_t least = (private_bytes + memory.shared_bytes / 3) / 4 * 3,
             heap = vm_flag_number(process, XX_MAX_HEAP_SIZE);
    if (vm_flag_number(process, XX_ALWAYS_PRE_TOUCH))
        least = LESS_BY(least, heap);
    return (struct temporary_size){least, private_bytes + memory.shared_bytes + MOST_LIBRARY_BYTES};
}

static struct error *capture_vm(struct vm *vm, int descriptor, bool is_temporary) {
    struct capture *capture;
    LOG("copying %s", vm->target->name);
    TRY(capture_begin(vm->target, descriptor, heap_finder_of(vm), &capture));
    if (is_temporary)
        capture_omit_surroundings(capture);
    struct error *error = vm_pause(vm);
    if (!error) {
        error = capture_finish(capture);
        error = error_first(vm_resume(vm), error);
    }
    capture_close(capture);
    return error;
}

static struct error *open_descriptor(struct evidence *evidence, int descriptor, struct vm **out) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", descriptor);
    return evidence_open_vm(evidence, path, out);
}

/* The copy takes the name and the ids of the process. */
static void switch_to_copy(struct evidence *evidence, struct vm *copy) {
    const struct jvm_facts *process = &evidence->facts;
    struct target *target = copy->target;
    copy->runtime.facts.name = target->name = arena_copy_string(runtime_arena(copy), process->name);
    copy->runtime.facts.file = NULL;
    copy->runtime.facts.process_id = target->process_id = process->process_id;
    copy->runtime.facts.inner_id = target->inner_id = process->inner_id;
    copy->runtime.facts.time = process->time;
    copy->runtime.facts.paused_seconds = process->paused_seconds;
    target->is_copy = true;
    evidence_close_vm(evidence->vm);
    evidence->vm = copy;
    evidence->facts = copy->runtime.facts;
}

struct error *jvm_use_copy(struct evidence *evidence) {
    struct vm *process = evidence->vm, *copy = NULL;
    if (!process->target->is_live)
        return NULL;
    int descriptor;
    TRY(temporary_file_create("a copy of the process", capture_size(process), &descriptor));
    struct error *error = capture_vm(process, descriptor, true);
    evidence_note_pause(evidence);
    if (error && error->kind == ERROR_FAILED)
        warn_remark(evidence->warnings, "a process is analysed through a copy in %s; TMPDIR names another folder",
                    temporary_folder());
    if (!error)
        error = open_descriptor(evidence, descriptor, &copy);
    close(descriptor);
    if (!error)
        switch_to_copy(evidence, copy);
    return error;
}

/* A capture is whole if it reads back so. One that does not is kept all the same, as there may be no second chance. */
static void check_capture(struct evidence *evidence, int descriptor) {
    struct vm *copy = NULL;
    struct error *error = open_descriptor(evidence, descriptor, &copy);
    if (error)
        warn_partial(evidence->warnings, "the capture does not read back: %s", error->message);
    else if (target_has_lost_any(copy->target))
        warn_partial(evidence->warnings, "the capture is not whole; what it lacks will be read as missing");
    error_free(error);
    evidence_close_vm(copy);
}

struct error *jvm_capture(struct evidence *evidence, struct output_file *file, struct capture_summary *out) {
    struct vm *vm = evidence->vm;
    TRY(output_file_expect(file, capture_size(vm).least));
    TRY(capture_vm(vm, file->descriptor, false));
    evidence_note_pause(evidence);
    if (vm->snapshot.is_collecting)
        warn_partial(vm->warnings, "the JVM did not leave its garbage collection, so parts of the heap may be "
                                   "unreadable in this capture; its threads are whole");
    check_capture(evidence, file->descriptor);
    struct stat status;
    if (fstat(file->descriptor, &status) != 0)
        return error_from_errno("cannot write %s", file->path);
    *out = (struct capture_summary){(uint64_t)status.st_blocks * 512, status.st_size, vm->target->threads.count};
    return output_file_expect(file, out->stored_bytes);
}

static struct error *read_used_bytes(void *used, struct vm *vm) {
    *(uint64_t *)used = heap_use_read(vm).used;
    return NULL;
}

struct error *jvm_expect_heap_in(struct evidence *evidence, const struct output_file *file) {
    struct vm *vm = evidence->vm;
    if (!vm->target->is_live || !file_is_in_memory(file->descriptor) || capture_size(vm).most <= budget_read().lasting)
        return NULL;
    uint64_t used = 0;
    TRY(evidence_read(evidence, read_used_bytes, &used));
    return output_file_expect(file, used / 2); /* What is used includes gaps between objects. */
}
