#include "evidence/heap.h"

#include "base/json.h"
#include "base/memory_limits.h"
#include "hotspot/runtime/flags.h"

#include <unistd.h>

enum {
    MOST_LIBRARY_BYTES = 64 << 20
};

/* Pages of zeros take no room, and ZGC maps its shared memory up to three times. */
struct temporary_size capture_size(struct vm *process) {
    struct process_memory memory = process_memory_read(process->target->pid);
    uint64_t private_bytes = memory.private_bytes + memory.swapped_bytes;
    uint64_t least = (private_bytes + memory.shared_bytes / 3) / 4 * 3,
             heap = vm_flag_number(process, XX_MAX_HEAP_SIZE);
    if (vm_flag_number(process, XX_ALWAYS_PRE_TOUCH))
        least = LESS_BY(least, heap);
    return (struct temporary_size){least, private_bytes + memory.shared_bytes + MOST_LIBRARY_BYTES};
}

static struct error *take_snapshot(struct invocation *invocation, struct vm *process, struct vm **out) {
    int descriptor;
    TRY(temporary_file_create("a copy of the process", capture_size(process), &descriptor));
    struct error *error = capture_vm(process, descriptor);
    if (error && error->kind == ERROR_FAILED)
        warn_remark(process->warnings, "a process is analysed through a copy in %s; TMPDIR names another folder",
                    temporary_folder());
    if (!error)
        error = open_vm(invocation, arena_printf(&process->arena, "/proc/self/fd/%d", descriptor), out);
    close(descriptor);
    if (error)
        return error;
    struct target *snapshot = (*out)->target;
    snapshot->name = arena_printf(&snapshot->arena, "%s", process->target->name);
    snapshot->process_id = process->target->process_id;
    snapshot->inner_id = process->target->inner_id;
    snapshot->is_snapshot = true;
    snapshot->paused_seconds = process->target->paused_seconds;
    return NULL;
}

struct error *open_heap_of(struct invocation *invocation, struct vm *vm, struct heap_target *out) {
    *out = (struct heap_target){.vm = vm};
    if (vm->target->is_live) {
        out->vm = NULL;
        struct error *error = take_snapshot(invocation, vm, &out->vm);
        close_vm(vm);
        if (error)
            return error;
    }
    struct error *error = vm_pause(out->vm);
    if (error)
        close_heap(out);
    else
        out->heap = heap_open(out->vm);
    return error;
}

struct error *open_heap(struct invocation *invocation, const char *target_name, struct heap_target *out) {
    struct vm *vm;
    *out = (struct heap_target){0};
    TRY(open_vm(invocation, target_name, &vm));
    return open_heap_of(invocation, vm, out);
}

void close_heap(struct heap_target *target) {
    heap_close(target->heap);
    close_vm(target->vm);
    *target = (struct heap_target){0};
}

void json_coverage(struct output *output, const struct census *census) {
    static const char *const names[] = {[COVERS_ALL] = "all", [COVERS_REACHABLE] = "reachable", [COVERS_LIVE] = "live"};
    json_string(output, "coverage", names[census->coverage]);
    json_unsigned(output, "bytes_not_understood", census->bytes_not_understood);
}
