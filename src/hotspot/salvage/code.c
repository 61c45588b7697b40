/* Finding the code cache again, the interpreter in it, and the stub through which the VM calls Java. */
#include "base/cstring.h"
#include "hotspot/arch/cpu.h"
#include "hotspot/code/code_cache.h"
#include "hotspot/salvage/private.h"
#include "hotspot/threads/platform_thread.h"

enum {
    ASKED_METHODS = 101,
    SMALLEST_SEGMENT_SHIFT = 5,
    LARGEST_SEGMENT_SHIFT = 10,
    SEARCHED_STACK_BYTES = 64 << 10
};

static const uint64_t LARGEST_CODE_CACHE = UINT64_C(1) << 31;

static uint64_t committed_size(struct vm *vm, uint64_t space) {
    uint64_t low = vm_get(vm, space, VM_VIRTUAL_SPACE_LOW), high = vm_get(vm, space, VM_VIRTUAL_SPACE_HIGH);
    bool is_space = low && low % PAGE_BYTES == 0 && low == vm_get(vm, space, VM_VIRTUAL_SPACE_LOW_BOUNDARY) &&
                    high > low && high <= vm_get(vm, space, VM_VIRTUAL_SPACE_HIGH_BOUNDARY);
    return is_space ? high - low : 0;
}

/* It has two spaces, of which the second has a byte for each segment of the first. */
static bool is_code_heap(struct vm *vm, uint64_t heap) {
    uint64_t size = committed_size(vm, heap + vm_offset(vm, VM_CODE_HEAP_MEMORY));
    uint64_t shift = size ? vm_get(vm, heap, VM_CODE_HEAP_LOG2_SEGMENT_SIZE) : 0;
    return shift >= SMALLEST_SEGMENT_SHIFT && shift <= LARGEST_SEGMENT_SHIFT &&
           committed_size(vm, heap + vm_offset(vm, VM_CODE_HEAP_SEGMAP)) >= size >> shift;
}

/* A copy of the heap with a new map of segments: the old one is small, so it often lay in a gap above libjvm. */
static uint64_t remake_heap(struct vm *vm, uint64_t heap) {
    uint64_t memory = vm_offset(vm, VM_CODE_HEAP_MEMORY), low = vm_get(vm, heap + memory, VM_VIRTUAL_SPACE_LOW);
    uint64_t shift = vm_get(vm, heap, VM_CODE_HEAP_LOG2_SEGMENT_SIZE),
             count = committed_size(vm, heap + memory) >> shift;
    uint64_t copy = salvage_allocate(vm, PAGE_BYTES), map = salvage_allocate(vm, count);
    for (uint64_t segment = 0, first = 0, end = 0; map && segment < count; segment++) {
        if (segment == end) {
            first = segment;
            end += vm_get(vm, low + (segment << shift), VM_CODE_BLOCK_LENGTH);
        }
        uint8_t back = segment < end ? MIN_OF(segment - first, FREE_SEGMENT - 1) : FREE_SEGMENT;
        salvage_write(vm, map + segment, &back, 1);
    }
    salvage_set(vm, copy + memory, VM_VIRTUAL_SPACE_LOW, low);
    salvage_set(vm, copy + memory, VM_VIRTUAL_SPACE_HIGH, low + (map ? count << shift : 0));
    salvage_set(vm, copy + vm_offset(vm, VM_CODE_HEAP_SEGMAP), VM_VIRTUAL_SPACE_LOW, map);
    salvage_set(vm, copy, VM_CODE_HEAP_LOG2_SEGMENT_SIZE, shift);
    return copy;
}

static void find_heaps(struct vm *vm, uint64_t pc) {
    word_list places = {0}, heaps = {0};
    salvage_search(vm, pc > LARGEST_CODE_CACHE ? pc - LARGEST_CODE_CACHE : PAGE_BYTES, pc + LARGEST_CODE_CACHE,
                   &places);
    VECTOR_EACH (place, &places) {
        uint64_t heap = *place - vm_offset(vm, VM_VIRTUAL_SPACE_LOW) - vm_offset(vm, VM_CODE_HEAP_MEMORY);
        if (vm_word(vm, *place) % PAGE_BYTES == 0 && is_code_heap(vm, heap))
            VECTOR_PUSH(&heaps, remake_heap(vm, heap));
    }
    uint64_t array = salvage_allocate(vm, PAGE_BYTES);
    salvage_set(vm, array, VM_GROWABLE_ARRAY_LENGTH, heaps.count);
    salvage_set(vm, array, VM_GROWABLE_ARRAY_DATA, salvage_make_array(vm, &heaps));
    salvage_set_static(vm, VM_CODE_CACHE_HEAPS, array);
    salvage_set_static(vm, VM_CODE_CACHE_HEAP, heaps.count ? heaps.items[0] : 0);
    VECTOR_FREE(&places);
    VECTOR_FREE(&heaps);
}

/* A thread's oldest Java frame returns into the stub, whose own frame leads back to the thread. */
static uint64_t find_call_stub_return(struct vm *vm, uint64_t thread) {
    uint64_t top = platform_thread_at(vm, thread).stack_high;
    for (uint64_t fp = top - 16; top - fp < SEARCHED_STACK_BYTES; fp -= 8) {
        struct frame entry = frame_caller_by_fp(vm, fp);
        const struct blob *blob = blob_at(vm, entry.pc);
        if (!blob || !string_starts_with(blob->name, "StubRoutines") || entry.fp <= fp || entry.fp >= top)
            continue;
        uint64_t wrapper = vm_word(vm, entry.fp + 8 * vm_constant(vm, VM_ENTRY_FRAME_CALL_WRAPPER_OFFSET));
        if (wrapper > entry.fp && wrapper < top && vm_word(vm, wrapper + CALL_WRAPPER_THREAD) == thread)
            return entry.pc;
    }
    return 0;
}

/*
 * Other objects can pass for a method, so it is the middle one of several entries that counts. Up to JDK 16 a method of
 * the shared archive enters through a jump in the archive, and its vtable lies there too.
 */
static uint64_t find_interpreter_entry(struct vm *vm) {
    uint64_t entries[ASKED_METHODS];
    size_t count = 0;
    for (size_t i = 0; i < vm->salvage->objects.count && count < ASKED_METHODS; i++) {
        uint64_t object = vm->salvage->objects.items[i];
        entries[count] = method_at(vm, object) ? vm_get(vm, object, VM_METHOD_INTERPRETER_ENTRY) : 0;
        count += entries[count] != 0;
    }
    qsort(entries, count, sizeof *entries, words_compare_first);
    if (count)
        return entries[count / 2];
    const struct method *shared = method_named(vm, klass_at(vm, vm->runtime.object_klass), "<init>");
    return shared ? vm_get(vm, shared->address, VM_METHOD_INTERPRETER_ENTRY) : 0;
}

const char *salvage_code(struct vm *vm) {
    uint64_t pc = find_interpreter_entry(vm);
    find_heaps(vm, pc);
    code_cache_open(vm);
    const struct blob *interpreter = blob_at(vm, pc);
    uint64_t stub_return = 0;
    for (size_t i = 0; i < vm->salvage->threads.count && !stub_return; i++)
        stub_return = find_call_stub_return(vm, vm->salvage->threads.items[i]);
    code_cache_close(vm);
    if (!interpreter || !string_equals(interpreter->name, "Interpreter") || !stub_return)
        return "its generated code";
    uint64_t codelets = salvage_allocate(vm, vm_size_of(vm, VM_STUB_QUEUE));
    salvage_set(vm, codelets, VM_STUB_QUEUE_STUB_BUFFER, interpreter->code);
    salvage_set(vm, codelets, VM_STUB_QUEUE_BUFFER_LIMIT, interpreter->end - interpreter->code);
    salvage_set_static(vm, VM_INTERPRETER_CODE, codelets);
    salvage_set_static(vm, VM_CALL_STUB_RETURN, stub_return);
    /* Stack slots are numbered after the registers. */
    salvage_set_static(vm, VM_FIRST_STACK_SLOT, ALIGN_UP(vm_constant(vm, VM_REGISTER_COUNT), 8));
    return NULL;
}
