#include "hotspot/threads/thread_sample.h"

#include "base/log.h"
#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"
#include "hotspot/runtime/calm.h"
#include "hotspot/threads/builder.h"
#include "hotspot/threads/thread_copy.h"
#include "target/kept.h"
#include "target/symbols.h"

#include <fnmatch.h>

enum {
    MOST_THREADS = 1 << 20,
    LARGEST_THREAD = 1 << 16,
    LARGEST_PRINT = 2048,
    LINK_BYTES = 16
};

static const uint64_t LARGEST_BUFFER = UINT64_C(1) << 34;

void thread_samples_refresh(struct vm *vm) {
    target_forget_memory(vm->target);
    if (vm->runtime.collector->refresh)
        vm->runtime.collector->refresh(vm);
}

void thread_samples_rest(struct vm *vm) {
    vm->snapshot.is_paused = false;
}

void thread_samples_continue(struct vm *vm) {
    vm->snapshot.is_paused = true;
    thread_samples_refresh(vm);
}

void thread_samples_list_newest(struct vm *vm, size_t limit, word_list *out) {
    limit = MIN_OF(limit, MOST_THREADS);
    if (!vm_has(vm, VM_THREADS)) {
        for (uint64_t thread = vm_static(vm, VM_NEWEST_THREAD); thread && limit--;
             thread = vm_get(vm, thread, VM_THREAD_NEXT))
            VECTOR_PUSH(out, thread);
        return;
    }
    uint64_t list = vm_static(vm, VM_THREADS);
    uint64_t count = vm_get(vm, list, VM_THREADS_LIST_LENGTH), threads = vm_get(vm, list, VM_THREADS_LIST_THREADS);
    for (count = count > MOST_THREADS ? 0 : count; count && limit--;)
        VECTOR_PUSH(out, vm_word(vm, threads + --count * 8));
}

pid_t thread_samples_native_id(struct vm *vm, uint64_t java_thread) {
    bool has_vtable = module_at(vm->target, vm_word(vm, java_thread)) == vm->libjvm;
    return has_vtable ? (pid_t)vm_get(vm, os_thread_of(vm, java_thread), VM_OS_THREAD_ID) : 0;
}

const char *thread_samples_name(struct vm *vm, const struct platform_thread *thread) {
    return object_string(vm, object_get(vm, thread->object, "java.lang.Thread.name"));
}

bool thread_samples_is_vm_thread(const char *name) {
    static const char *const patterns[] = {"C[12] CompilerThread[0-9]*",
                                           "JVMCI* CompilerThread[0-9]*",
                                           "Sweeper thread",
                                           "Monitor Deflation Thread",
                                           "Service Thread",
                                           "Signal Dispatcher",
                                           "StringDedupThread",
                                           "Attach Listener"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++) {
        if (*patterns[i] == *name && fnmatch(patterns[i], name, 0) == 0)
            return true;
    }
    return false;
}

bool thread_samples_is_carrier(struct vm *vm, const struct platform_thread *thread) {
    return klass_is_a(object_klass(vm, thread->object), "jdk.internal.misc.CarrierThread");
}

/* The JVM adds a buffer to the count when the thread is done with it. */
int64_t thread_samples_allocated_bytes(struct vm *vm, uint64_t java_thread) {
    if (!vm_has(vm, VM_THREAD_ALLOCATED_BYTES))
        return -1;
    uint64_t buffer = java_thread + vm_offset(vm, VM_THREAD_TLAB), start = vm_get(vm, buffer, VM_TLAB_START);
    uint64_t used = start ? vm_get(vm, buffer, VM_TLAB_TOP) - start : 0;
    uint64_t size = vm_get(vm, buffer, VM_TLAB_END) - start;
    return (int64_t)(vm_get(vm, java_thread, VM_THREAD_ALLOCATED_BYTES) +
                     (used <= size && size < LARGEST_BUFFER ? used : 0));
}

void thread_samples_aim(struct vm *vm, const struct platform_thread *thread, struct quarry *quarry) {
    quarry->record = thread->address;
    quarry->record_size = MIN_OF(vm_size_of(vm, VM_JAVA_THREAD), LARGEST_THREAD);
    quarry->stack_high = thread->stack_high;
}

void thread_samples_show_copy(struct vm *vm, uint64_t java_thread, const struct caught_thread *caught,
                              const struct bag *bag) {
    struct target *target = vm->target;
    struct kept_set *set = kept_set_new(target);
    const char *bytes = bag->bytes.data + caught->bytes;
    if (caught->is_held) {
        target_forget_memory(target);
        struct platform_thread thread = platform_thread_at(vm, java_thread);
        thread_copy(vm, set, &thread);
    }
    kept_add(target, set, java_thread, bytes, caught->record_size);
    kept_add(target, set, caught->stack, bytes + caught->record_size, caught->stack_size);
    kept_show(target, true);
}

struct frame_facts {
    bool has_continuation, has_stale_code, has_java_frame, is_approximate, is_broken;
    frame_print_list *prints; /* May be NULL. */
    size_t printed_thread;
};

/* Compiled code saves its caller's frame pointer beside the return address, and C2 keeps a variable in it. */
static uint64_t lowest_address(const struct frame_walk *walk, size_t index) {
    const struct frame *frame = &walk->frames.items[index];
    return index && !frame[-1].location ? frame->sp - LINK_BYTES : frame->unextended_sp;
}

static uint64_t hash_frame(const struct frame_walk *walk, size_t index) {
    const struct frame *frame = &walk->frames.items[index];
    if (index + 1 >= walk->frames.count || frame->chunk)
        return 0;
    uint8_t bytes[LARGEST_PRINT];
    uint64_t low = lowest_address(walk, index), high = frame[1].chunk ? low : lowest_address(walk, index + 1);
    size_t size = MIN_OF(LESS_BY(high, low), sizeof bytes);
    return target_read(walk->vm->target, low, bytes, size) ? hash_bytes(bytes, size) : 0;
}

/* A virtual thread comes after its carrier in the dump, and only its frames count. */
static void add_print(struct frame_facts *facts, size_t thread, size_t shown_frame, const struct frame_walk *walk,
                      size_t index) {
    if (thread > facts->printed_thread)
        facts->prints->count = 0;
    facts->printed_thread = MAX_OF(facts->printed_thread, thread);
    if (thread == facts->printed_thread && frame_own_method(&walk->frames.items[index]))
        VECTOR_PUSH(facts->prints, {shown_frame, hash_frame(walk, index)});
}

/* Code can be freed, and other code put in its place, while the reading lasts. */
static void check_frame(void *context, size_t thread, size_t shown_frame, struct frame_walk *walk, size_t index) {
    struct frame_facts *facts = context;
    const struct frame *frame = &walk->frames.items[index];
    const struct blob *blob = frame->location ? NULL : frame->site->blob;
    if (facts->prints)
        add_print(facts, thread, shown_frame, walk, index);
    facts->is_broken |= walk->problem != NULL;
    facts->has_continuation |= walk->innermost_entry != 0;
    if (blob && blob->compile_id)
        facts->has_stale_code |= vm_get(walk->vm, blob->address, VM_NMETHOD_COMPILE_ID) != blob->compile_id;
    if (!facts->has_java_frame && frame_own_method(frame)) {
        facts->has_java_frame = true;
        facts->is_approximate = blob && !frame->site->is_exact;
    }
}

static struct frame_facts read_once(struct vm *vm, const struct platform_thread *platform,
                                    struct thread_dump_options options, struct thread_sample *out,
                                    frame_print_list *prints) {
    struct frame_facts facts = {.prints = prints};
    if (prints)
        prints->count = 0;
    options.visit_frame = check_frame;
    options.context = &facts;
    struct builder builder = {
        .vm = vm, .options = options, .dump = &out->dump, .walk.vm = vm, .shows_native_frames = options.native_frames};
    if (platform->address) {
        builder_read_pair(&builder, platform);
    } else {
        if (options.native_frames)
            builder_add_native_frames(&builder, platform->registers);
        VECTOR_PUSH(&out->dump.threads, {.status = STATUS_UNKNOWN, .stack = builder_share_stack(&builder)});
    }
    builder_free(&builder);
    out->platform = &out->dump.threads.items[0];
    out->shown = out->platform->partner ? out->platform->partner : out->platform;
    for (size_t i = 0; prints && i < prints->count; i++)
        prints->items[i].depth = LESS_BY(out->shown->stack->count, (size_t)prints->items[i].depth + 1);
    /* Any other problem is with its name or its locks, and leaves the frames whole. */
    facts.is_broken |= !facts.has_java_frame && out->platform->problem && out->platform->object;
    return facts;
}

static void log_loss(struct vm *vm, const struct platform_thread *thread, const char *problem) {
    uint64_t pc = thread->registers.pc, start = 0;
    const struct blob *blob = blob_at(vm, pc);
    struct module *module = module_at(vm->target, pc);
    const char *place = blob ? blob->name : module ? symbols_function_at(module, pc, &start) : NULL;
    LOG("a sample of thread %d is lost at %s+%#llx: %s", thread->target_id, place ?: "unknown code",
        (unsigned long long)(pc - (blob ? blob->code : start)), problem);
}

void thread_sample_read(struct vm *vm, uint64_t java_thread, const struct os_thread *thread, bool native_frames,
                        struct thread_sample *out, frame_print_list *prints) {
    struct platform_thread platform = java_thread ? platform_thread_at(vm, java_thread) : (struct platform_thread){0};
    platform.target_id = thread->id;
    platform.registers = thread->registers;
    struct thread_dump_options options = {.native_frames = native_frames, .skip_locks = !thread->is_unstopped};
    *out = (struct thread_sample){.record = platform, .is_amid_collection = calm_is_collecting(vm)};
    struct frame_facts facts = read_once(vm, &platform, options, out, prints);
    if (facts.has_stale_code || facts.is_broken) {
        thread_dump_free(&out->dump);
        vm_refresh(vm);
        facts = read_once(vm, &platform, options, out, prints);
    }
    out->has_continuation = facts.has_continuation;
    out->is_approximate = facts.is_approximate;
    out->outcome = !facts.is_broken ? SAMPLE_WHOLE : facts.has_continuation ? SAMPLE_SWITCHING : SAMPLE_LOST;
    if (out->outcome == SAMPLE_LOST && log_is_on())
        log_loss(vm, &platform, out->shown->problem);
    if (native_frames)
        locations_name_native(vm);
}

bool thread_samples_list_virtual(struct vm *vm, word_list *out, bool *has_untracked) {
    *has_untracked = false;
    virtual_threads_prepare(vm);
    if (!vm->runtime.thread_containers)
        return true;
    size_t gaps = vm->warnings->partial_count;
    word_list addresses = {0};
    platform_thread_list threads = {0};
    thread_samples_list_newest(vm, SIZE_MAX, &addresses);
    VECTOR_EACH (address, &addresses)
        VECTOR_PUSH(&threads, {.address = *address, .object = vm_get_object(vm, *address, VM_THREAD_OBJECT)});
    virtual_threads_find_mounted(vm, &threads, out);
    *has_untracked = virtual_threads_find_tracked(vm, &threads, out);
    VECTOR_FREE(&addresses);
    VECTOR_FREE(&threads);
    return gaps == vm->warnings->partial_count;
}

static bool read_unmounted_once(struct builder *builder, uint64_t object, struct java_thread *out) {
    if (!builder_describe_virtual(builder, object, out) || out->status == STATUS_CARRYING)
        return false;
    builder_read_unmounted(builder, out);
    return !out->problem;
}

/* Nothing keeps it from running meanwhile, so it counts only if it reads the same twice. */
bool thread_sample_read_unmounted(struct vm *vm, struct virtual_states *states, uint64_t object,
                                  struct java_thread *out) {
    struct builder builder = {.vm = vm, .walk.vm = vm, .states = *states};
    struct java_thread again;
    bool is_steady = read_unmounted_once(&builder, object, out);
    target_forget_memory(vm->target);
    is_steady = is_steady && read_unmounted_once(&builder, object, &again) && out->id == again.id &&
                out->status == again.status && out->stack == again.stack;
    builder_free(&builder);
    return is_steady;
}
