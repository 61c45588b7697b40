#include "hotspot/threads/platform_thread.h"

#include "base/clock.h"
#include "base/log.h"
#include "hotspot/frames/continuation.h"
#include "hotspot/frames/frame_guess.h"
#include "hotspot/gc/collector.h"
#include "hotspot/heap/object.h"
#include "hotspot/threads/instant.h"
#include "target/unwind.h"

enum {
    MOST_THREADS = 1 << 20,
    LARGEST_LEAF_FRAME = 128,
    MOST_NUDGES = 20
};

bool platform_threads_list_now(struct vm *vm, word_list *out) {
    uint64_t faults = vm->target->fault_count;
    bool is_whole = true;
    struct map seen = {0};
    if (vm_has(vm, VM_THREADS)) {
        uint64_t list = vm_static(vm, VM_THREADS);
        uint64_t count = vm_get(vm, list, VM_THREADS_LIST_LENGTH), threads = vm_get(vm, list, VM_THREADS_LIST_THREADS);
        for (uint64_t i = 0; i < MIN_OF(count, MOST_THREADS) && faults == vm->target->fault_count; i++) {
            uint64_t thread = vm_word(vm, threads + i * 8);
            if (!thread && count > MOST_THREADS)
                break; /* The list has a null after its end. */
            if (thread && !map_get(&seen, thread))
                VECTOR_PUSH(out, thread);
            map_put(&seen, thread, out);
        }
        is_whole = out->count == count;
    } else {
        for (uint64_t thread = vm_static(vm, VM_NEWEST_THREAD); thread && (is_whole = !map_get(&seen, thread));
             thread = vm_get(vm, thread, VM_THREAD_NEXT)) {
            map_put(&seen, thread, out);
            VECTOR_PUSH(out, thread);
        }
        /* The list starts with the newest. */
        if (vm->runtime.has.oldest_thread_first)
            VECTOR_REVERSE(out);
    }
    map_free(&seen);
    return is_whole && faults == vm->target->fault_count;
}

void platform_threads_list_addresses(struct vm *vm, word_list *out) {
    const word_list *fixed = instant_threads(vm);
    for (size_t i = 0; fixed && i < fixed->count; i++)
        VECTOR_PUSH(out, fixed->items[i]);
    if (!fixed && !platform_threads_list_now(vm, out))
        warn_partial(vm->warnings, "the JVM's list of threads is damaged; threads may be missing");
}

struct platform_thread platform_thread_at(struct vm *vm, uint64_t address) {
    uint64_t base = vm_get(vm, address, VM_THREAD_STACK_BASE);
    return (struct platform_thread){
        .stack_low = base - vm_get(vm, address, VM_THREAD_STACK_SIZE),
        .stack_high = base,
        .address = address,
        .object = vm_get_object(vm, address, VM_THREAD_OBJECT),
        .native_id = (pid_t)vm_get(vm, os_thread_of(vm, address), VM_OS_THREAD_ID),
    };
}

/* Ids differ between pid namespaces. A pthread_t does not, and lies near the thread pointer. */
static void find_registers(struct vm *vm, platform_thread_list *threads) {
    VECTOR(struct {
        uint64_t control_block;
        const struct os_thread *thread;
    }) by_block = {0};
    struct map by_id = {0};
    VECTOR_EACH (os_thread, &vm->target->threads) {
        if (os_thread->has_registers && !os_thread->is_unstopped)
            VECTOR_PUSH(&by_block, {os_thread->registers.thread_pointer + vm->target->arch->control_block, os_thread});
        if (os_thread->has_registers)
            map_put(&by_id, os_thread->inner_id ?: os_thread->id, os_thread);
    }
    VECTOR_SORT(&by_block, words_compare_first);
    VECTOR_EACH (thread, threads) {
        uint64_t pthread = vm_get(vm, os_thread_of(vm, thread->address), VM_OS_THREAD_PTHREAD_ID);
        const __typeof__(*by_block.items) *near = VECTOR_FLOOR(&by_block, pthread);
        const struct os_thread *found =
            near && pthread - near->control_block < CONTROL_BLOCK_BYTES ? near->thread : NULL;
        if (!found) {
            found = map_get(&by_id, thread->native_id);
            uint64_t sp = found ? found->registers.value[vm->target->arch->sp_register] : 0;
            found = found && (found->inner_id || (sp >= thread->stack_low && sp < thread->stack_high)) ? found : NULL;
        }
        if (found) {
            thread->target_id = found->id;
            thread->is_unstopped = found->is_unstopped;
            thread->turns = found->turns;
            thread->registers = found->registers;
        }
    }
    VECTOR_FREE(&by_block);
    map_free(&by_id);
}

static void read_list(struct vm *vm, platform_thread_list *out) {
    word_list addresses = {0};
    platform_threads_list_addresses(vm, &addresses);
    out->count = 0;
    VECTOR_EACH (address, &addresses) {
        /* A thread starts with a pointer to its vtable. */
        if (module_at(vm->target, vm_word(vm, *address)) == vm->libjvm)
            VECTOR_PUSH(out, platform_thread_at(vm, *address));
        else
            warn_partial(vm->warnings,
                         "some threads are left out: their records are damaged or not in the target's memory");
    }
    VECTOR_FREE(&addresses);
    find_registers(vm, out);
}

static bool is_in_state(struct vm *vm, uint64_t thread, enum vm_entry state) {
    /* Where there are transitions, each state is even, and the next number is the transition out of it. */
    uint64_t transition = vm_has(vm, VM_STATE_LEAVING_VM);
    return (vm_get(vm, thread, VM_THREAD_STATE) & ~transition) == vm_constant(vm, state);
}

bool platform_thread_is_running(struct vm *vm, const struct platform_thread *thread) {
    return is_in_state(vm, thread->address, VM_STATE_IN_JAVA) || is_in_state(vm, thread->address, VM_STATE_IN_VM);
}

bool platform_thread_settle(struct platform_thread *thread, struct frame_walk *walk, double deadline) {
    struct vm *vm = walk->vm;
    int nudges = 0;
    for (; nudges < MOST_NUDGES && clock_seconds() < deadline; nudges++) {
        /* One that did not stop, as in a frozen cgroup, has no id and cannot run either. */
        if (!thread->target_id || !platform_thread_is_running(vm, thread))
            break;
        platform_thread_walk(thread, walk);
        if (!walk->is_unsettled || !target_nudge(vm->target, thread->target_id))
            break;
        code_cache_give_back(vm); /* The thread may have installed or freed code. */
        code_cache_open(vm);
        VECTOR_EACH (os_thread, &vm->target->threads) {
            if (os_thread->id == thread->target_id)
                thread->registers = os_thread->registers;
        }
    }
    if (nudges)
        LOG("thread %d was between two states, and was nudged %d times", thread->target_id, nudges);
    return nudges;
}

void platform_threads_list(struct vm *vm, platform_thread_list *out) {
    REQUIRE(vm_is_paused(vm));
    read_list(vm, out);
    if (!vm->target->is_live || vm->snapshot.threads_are_settled)
        return;
    vm->snapshot.threads_are_settled = true;
    struct frame_walk walk = {.vm = vm};
    double deadline = clock_seconds() + NUDGING_SECONDS;
    bool has_changed = false;
    VECTOR_EACH (thread, out)
        has_changed |= platform_thread_settle(thread, &walk, deadline);
    VECTOR_FREE(&walk.frames);
    if (has_changed)
        read_list(vm, out);
}

/* Keeps the frames found so far, and goes on at the next place where the stack makes sense. */
static void recover(struct frame_walk *walk, const char *problem, uint64_t lowest) {
    size_t found = walk->frames.count;
    for (size_t i = 0; i < found; i++)
        lowest = walk->frames.items[i].chunk ? lowest : MAX_OF(lowest, walk->frames.items[i].sp);
    if (frame_guess_by_scanning(walk, lowest) && found)
        walk->frames.items[found].is_approximate = true;
    walk->problem = problem;
    walk->is_unsettled = true;
}

/* Away from x86-64, linker stubs and the vDSO have no unwind data. But they call nothing, so the link still holds. */
static bool walk_from_leaf(const struct platform_thread *thread, struct frame_walk *walk) {
    struct target *target = walk->vm->target;
    for (uint64_t pushed = 0; thread->registers.link && pushed <= LARGEST_LEAF_FRAME; pushed += 16) {
        walk->top_registers = thread->registers;
        walk->top_registers.value[target->arch->sp_register] += pushed;
        unwind_step_from_call(target, &walk->top_registers);
        if (unwind_to_generated_code(walk->vm, &walk->top_registers) == UNWIND_CALLER &&
            frame_guess_top(walk, &walk->top_registers))
            return true;
    }
    return false;
}

static void walk_from_registers(const struct platform_thread *thread, struct frame_walk *walk) {
    struct vm *vm = walk->vm;
    struct registers registers = thread->registers;
    int sp = vm->target->arch->sp_register;
    if (!thread->target_id) {
        if (is_in_state(vm, thread->address, VM_STATE_IN_JAVA))
            walk->problem = "it was running Java code, and its registers are not known";
        return;
    }
    enum unwind_result result = unwind_to_generated_code(vm, &registers);
    if (result == UNWIND_OUTERMOST || (result == UNWIND_FAILED && !is_in_state(vm, thread->address, VM_STATE_IN_JAVA)))
        return;
    /* The stubs that thaw frames run where those frames will go, so what lies there is old or half written. */
    const struct blob *blob = result == UNWIND_CALLER && walk->innermost_entry ? blob_at(vm, registers.pc) : NULL;
    struct frame thawing = {.pc = registers.pc, .sp = walk->innermost_entry, .unextended_sp = walk->innermost_entry};
    if (blob && strstr(blob->name, "continuation") && !frame_walk_from(walk, thawing, false))
        return;
    walk->frames.count = 0;
    walk->top_registers = registers;

    if (result == UNWIND_CALLER && frame_guess_top(walk, &registers))
        return;
    if (result == UNWIND_FAILED && !registers.pc_is_return_address && walk_from_leaf(thread, walk))
        return;
    /* Native code that was called from Java and is about to call Java again has moved the anchor out of sight. */
    if (result == UNWIND_CALLER && registers.pc_is_return_address &&
        !frame_walk_from(walk, frame_at_registers(vm, &registers), true))
        return;
    walk->frames.count = 0;
    walk->top_registers.known = 0;
    recover(walk, "it was stopped between two frames, so its top frames may be missing", registers.value[sp]);
}

/* While frames are copied to or from the heap, they are on the stack, in the chunk, in both or in neither. */
static void check_for_moving_frames(struct frame_walk *walk) {
    const struct frame *top = NULL;
    for (size_t i = walk->frames.count; i--;)
        top = walk->frames.items[i].site->kind == CODE_STUB ? top : &walk->frames.items[i];
    if (!walk->innermost_entry || !top)
        return;
    bool has_no_frames = top->chunk || top->site->kind == CODE_CONTINUATION_ENTRY || top->sp > walk->innermost_entry;
    bool is_yielding = top->site->kind == CODE_COMPILED &&
                       method_is(top->site->blob->method, "jdk.internal.vm.Continuation", "doYield");
    /* The VM also freezes a thread that blocks on a monitor, and nothing outside shows when it is about to. */
    walk->is_unsettled |= is_in_state(walk->vm, walk->thread, VM_STATE_IN_VM);
    if (has_no_frames || is_yielding) {
        walk->is_unsettled = true;
        walk->problem = "its frames were being moved to or from the heap, so some may be missing or shown twice";
    }
}

void platform_thread_walk(const struct platform_thread *thread, struct frame_walk *walk) {
    struct vm *vm = walk->vm;
    *walk = (struct frame_walk){.vm = vm,
                                .thread = thread->address,
                                .stack_low = thread->stack_low,
                                .stack_high = thread->stack_high,
                                .frames = walk->frames};
    walk->frames.count = 0;
    continuation_find_entries(walk, thread->object);

    uint64_t anchor = thread->address + vm_offset(vm, VM_THREAD_ANCHOR);
    uint64_t anchor_sp = vm_get(vm, anchor, VM_ANCHOR_LAST_JAVA_SP);
    bool is_in_generated_code = thread->target_id && code_cache_holds(vm, thread->registers.pc);
    /* An anchor without a pc relies on the return address of a call, which generated code may not have made yet. */
    bool is_before_call = is_in_generated_code && thread->registers.value[vm->target->arch->sp_register] >= anchor_sp &&
                          !vm_get(vm, anchor, VM_ANCHOR_LAST_JAVA_PC);
    if (anchor_sp && !is_before_call) {
        const char *problem = frame_walk_from_anchor(walk, anchor);
        /* AArch64 and RISC-V store the anchor's fp last. */
        if (problem && !walk->frames.count && is_in_generated_code && platform_thread_is_running(vm, thread))
            walk_from_registers(thread, walk);
        else if (problem)
            recover(walk, problem, anchor_sp);
    } else if (platform_thread_is_running(vm, thread)) {
        walk_from_registers(thread, walk);
    }
    check_for_moving_frames(walk);
    uint16_t color = walk->frames.count ? collector_color_of_thread(vm, thread->address) : 0;
    VECTOR_EACH (frame, &walk->frames)
        frame->color = color;
}
