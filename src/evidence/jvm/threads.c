#include "base/log.h"
#include "evidence/private.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/threads/native_threads.h"
#include "hotspot/threads/virtual_threads.h"
#include "target/thread_usage.h"

struct reading {
    struct thread_request request;
    struct thread_dump *dump;
};

static struct error *read_dump(void *context, struct vm *vm) {
    struct reading *reading = context;
    const struct thread_request *request = &reading->request;
    thread_dump_read(vm,
                     (struct thread_dump_options){.native_frames = request->native_frames,
                                                  .skip_unmounted = request->skip_unmounted},
                     reading->dump);
    if (!request->while_paused)
        return NULL;
    if (request->native_frames)
        native_threads_complete_names(vm, reading->dump);
    return request->while_paused(request->context, reading->dump);
}

static void discard(void *context) {
    thread_dump_free(((struct reading *)context)->dump);
}

static struct error *run(struct evidence *evidence, struct reading *reading) {
    return evidence_read_unstopped(evidence, (struct reader){.read = read_dump,
                                                             .discard = discard,
                                                             .context = reading,
                                                             .reads_threads = true,
                                                             .reads_unmounted = !reading->request.skip_unmounted,
                                                             .native_frames = reading->request.native_frames});
}

/* Takes the error of the reading that had them. */
static struct error *read_without_unmounted(struct evidence *evidence, struct reading *reading, struct error *error) {
    struct warnings_mark mark = warnings_mark(evidence->warnings);
    warn_partial(evidence->warnings, "unmounted virtual threads are left out: %s", error->message);
    error_free(error);
    LOG("reading again without the unmounted virtual threads");
    thread_dump_free(reading->dump);
    reading->request.skip_unmounted = true;
    error = run(evidence, reading);
    if (error)
        warnings_go_back(evidence->warnings, mark);
    return error;
}

struct error *jvm_read_threads(struct evidence *evidence, struct thread_request request, struct thread_dump *out) {
    struct vm *vm = evidence->vm;
    struct reading reading = {request, out};
    virtual_threads_prepare(vm);
    struct error *error = run(evidence, &reading);
    if (error && error->kind == ERROR_TIMED_OUT && request.may_skip_unmounted && !request.skip_unmounted &&
        vm->runtime.thread_containers)
        error = read_without_unmounted(evidence, &reading, error);
    if (error)
        return error;
    if (request.native_frames && !request.while_paused)
        native_threads_complete_names(vm, out);
    locations_name_native(vm);
    return out->threads.count ? NULL : evidence_no_threads(evidence);
}

void jvm_list_own_threads(struct evidence *evidence, const struct thread_dump *dump, thread_list *out) {
    native_threads_list_own(evidence->vm, dump, out);
}

/* A JVM that does not set priorities reports the one that it would give to a normal thread. Any other asks the kernel.
 */
static bool find_os_priority(struct vm *vm, const struct thread_usage *usage, int *out) {
    if (vm->salvage)
        return false;
    if (vm_flag_number(vm, XX_USE_THREAD_PRIORITIES) && vm_flag_number(vm, XX_THREAD_PRIORITY_POLICY)) {
        *out = usage ? usage->nice : 0;
        return usage && usage->has_nice;
    }
    int chosen = (int)vm_flag_number(vm, XX_JAVA_PRIORITY5_TO_OS_PRIORITY);
    *out = chosen == -1 ? 0 : chosen;
    return true;
}

void jvm_account_threads(struct evidence *evidence, const thread_list *threads, struct map *out) {
    struct vm *vm = evidence->vm;
    struct map usage_by_id = {0};
    thread_usage_read(vm->target, snapshot_arena(vm), &usage_by_id);
    VECTOR_EACH (thread, threads) {
        if ((*thread)->kind == THREAD_VIRTUAL)
            continue;
        const struct thread_usage *usage = map_get(&usage_by_id, (*thread)->target_id);
        struct thread_accounting accounting = {.cpu_seconds = usage ? usage->cpu_seconds : -1,
                                               .age_seconds = usage ? usage->age_seconds : -1};
        accounting.has_os_priority = find_os_priority(vm, usage, &accounting.os_priority);
        map_put(out, (uintptr_t)*thread, arena_copy(snapshot_arena(vm), &accounting, sizeof accounting));
    }
    map_free(&usage_by_id);
}
