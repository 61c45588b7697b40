/* Code heaps and their blobs. */
#include "hotspot/code.h"

#include "base/cstring.h"

enum {
    MOST_HEAPS = 16
};

struct code_heap {
    uint64_t start, end, segment_map;
    unsigned segment_shift;
};

static void add_heap(struct vm *vm, uint64_t heap) {
    uint64_t memory = heap + vm_offset(vm, "CodeHeap::_memory");
    VECTOR_PUSH(&vm->code->heaps,
                {
                    .start = vm_get(vm, memory, "VirtualSpace::_low"),
                    .end = vm_get(vm, memory, "VirtualSpace::_high"),
                    .segment_map = vm_get(vm, heap + vm_offset(vm, "CodeHeap::_segmap"), "VirtualSpace::_low"),
                    .segment_shift = vm_get(vm, heap, "CodeHeap::_log2_segment_size") % 32,
                });
}

void code_cache_open(struct vm *vm) {
    struct code_cache *code = vm->code = memory_allocate(1, sizeof *code);
    if (vm_has(vm, "CodeCache::_heaps")) {
        uint64_t heaps = vm_static(vm, "CodeCache::_heaps");
        uint64_t count = vm_get(vm, heaps, "GrowableArrayBase::_len|GenericGrowableArray::_len");
        for (uint64_t i = 0; i < MIN_OF(count, MOST_HEAPS); i++)
            add_heap(vm, vm_word(vm, vm_get(vm, heaps, "GrowableArray<int>::_data") + i * 8));
    } else {
        add_heap(vm, vm_static(vm, "CodeCache::_heap"));
    }
    uint64_t codelets = vm_static(vm, "AbstractInterpreter::_code");
    code->interpreter = vm_get(vm, codelets, "StubQueue::_stub_buffer");
    code->interpreter_end = code->interpreter + vm_get(vm, codelets, "StubQueue::_buffer_limit");
    code->entry_return = vm_static(vm, "StubRoutines::_call_stub_return_address");
    code->interpreter_site = (struct code_site){.kind = CODE_INTERPRETER, .is_exact = true};
}

void code_cache_close(struct vm *vm) {
    if (!vm->code)
        return;
    VECTOR_FREE(&vm->code->heaps);
    map_free(&vm->code->blob_by_address);
    map_free(&vm->code->site_by_pc);
    free(vm->code);
    vm->code = NULL;
}

static const struct code_heap *heap_at(const struct vm *vm, uint64_t pc) {
    VECTOR_EACH (heap, &vm->code->heaps) {
        if (pc >= heap->start && pc < heap->end)
            return heap;
    }
    return NULL;
}

bool code_cache_holds(const struct vm *vm, uint64_t pc) {
    return heap_at(vm, pc);
}

/* Each byte of the segment map says how far to step back towards the start of its block. */
static uint64_t find_blob_start(struct vm *vm, uint64_t pc) {
    const struct code_heap *heap = heap_at(vm, pc);
    if (!heap)
        return 0;
    uint64_t segment = (pc - heap->start) >> heap->segment_shift;
    for (uint64_t back; (back = target_number(vm->target, heap->segment_map + segment, 1)); segment -= back) {
        if (back == FREE_SEGMENT || back > segment)
            return 0;
    }
    uint64_t block = heap->start + (segment << heap->segment_shift);
    return vm_get(vm, block, "HeapBlock::Header::_used") ? block + vm_size_of(vm, "HeapBlock") : 0;
}

/* Releases keep a part's place either as a pointer or as an offset from the blob. */
static uint64_t part_of(struct vm *vm, uint64_t blob, const char *pointer, const char *offset) {
    return vm_has(vm, pointer) ? vm_get(vm, blob, pointer) : blob + (int32_t)vm_get(vm, blob, offset);
}

static void read_debug_data_bounds(struct vm *vm, struct blob *blob) {
    uint64_t at = blob->address;
    if (!vm_has(vm, "nmethod::_immutable_data")) {
        blob->pc_descs = blob->scopes_end = at + vm_get(vm, at, "nmethod::_scopes_pcs_offset");
        blob->pc_descs_end = at + vm_get(vm, at, "nmethod::_dependencies_offset");
        blob->scopes = part_of(vm, at, "CompiledMethod::_scopes_data_begin", "nmethod::_scopes_data_offset");
        blob->metadata = at + vm_get(vm, at, "nmethod::_metadata_offset");
        blob->oops = at + vm_get(vm, at, "nmethod::_oops_offset");
        return;
    }
    /* JDK 23 moved debug data out of the code cache, and 25 the metadata too. */
    uint64_t data = vm_get(vm, at, "nmethod::_immutable_data");
    blob->pc_descs = data + vm_get(vm, at, "nmethod::_scopes_pcs_offset");
    blob->scopes = blob->pc_descs_end = data + vm_get(vm, at, "nmethod::_scopes_data_offset");
    blob->scopes_end = data + vm_get(vm, at, "nmethod::_immutable_data_size");
    blob->oops = at + vm_get(vm, at, "CodeBlob::_data_offset");
    blob->metadata = vm_has(vm, "nmethod::_metadata_offset")
                         ? blob->oops + vm_get(vm, at, "nmethod::_metadata_offset")
                         : vm_get(vm, at, "CodeBlob::_mutable_data") + vm_get(vm, at, "CodeBlob::_relocation_size");
}

static bool read_compiled_method(struct vm *vm, struct blob *blob) {
    uint64_t at = blob->address;
    blob->method = method_at(vm, vm_get(vm, at, "nmethod::_method|CompiledMethod::_method"));
    if (!blob->method)
        return false;
    blob->kind = method_is(blob->method, "jdk.internal.vm.Continuation", "enterSpecial") ? CODE_CONTINUATION_ENTRY
                                                                                         : CODE_COMPILED;
    blob->stubs = at + vm_get(vm, at, "nmethod::_stub_offset");
    if (blob->method->access & ACC_NATIVE)
        return true;
    blob->deopt_handlers[0] = part_of(vm, at, "CompiledMethod::_deopt_handler_begin",
                                      "nmethod::_deopt_handler_offset|nmethod::_deoptimize_offset");
    blob->deopt_handlers[1] = part_of(vm, at, "CompiledMethod::_deopt_mh_handler_begin",
                                      "nmethod::_deopt_mh_handler_offset|nmethod::_deoptimize_mh_offset");
    read_debug_data_bounds(vm, blob);
    return true;
}

static const struct blob *decode_blob(struct vm *vm, uint64_t at) {
    int32_t frame_words = (int32_t)vm_get(vm, at, "CodeBlob::_frame_size");
    struct blob blob = {
        .kind = CODE_STUB,
        .address = at,
        .code = part_of(vm, at, "CodeBlob::_code_begin", "CodeBlob::_code_offset"),
        .end = at + vm_get(vm, at, "CodeBlob::_size"),
        .name = vm_c_string(vm, vm_get(vm, at, "CodeBlob::_name")),
        .frame_size = (uint64_t)MAX_OF(frame_words, 0) * 8,
    };
    blob.frame_complete = blob.code + (int16_t)vm_get(vm, at, "CodeBlob::_frame_complete_offset");
    if (!blob.name)
        return NULL;
    if (string_starts_with(blob.name, "upcall_stub"))
        blob.kind = CODE_UPCALL;
    if ((string_equals(blob.name, "nmethod") || string_equals(blob.name, "native nmethod")) &&
        !read_compiled_method(vm, &blob))
        return NULL;
    struct blob *kept = arena_copy(&vm->arena, &blob, sizeof blob);
    map_put(&vm->code->blob_by_address, at, kept);
    return kept;
}

const struct blob *blob_at(struct vm *vm, uint64_t pc) {
    uint64_t start = find_blob_start(vm, pc);
    const struct blob *blob = map_get(&vm->code->blob_by_address, start);
    if (!blob && start)
        blob = decode_blob(vm, start);
    return blob && pc < blob->end ? blob : NULL;
}
