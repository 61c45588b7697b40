/* Code heaps and their blobs. */
#include "hotspot/code/code_cache.h"

#include "base/cstring.h"

enum {
    MOST_HEAPS = 16
};

struct code_heap {
    uint64_t start, end, segment_map;
    unsigned segment_shift;
};

static void add_heap(struct vm *vm, uint64_t heap) {
    uint64_t memory = heap + vm_offset(vm, VM_CODE_HEAP_MEMORY);
    VECTOR_PUSH(&vm->snapshot.code->heaps,
                {
                    .start = vm_get(vm, memory, VM_VIRTUAL_SPACE_LOW),
                    .end = vm_get(vm, memory, VM_VIRTUAL_SPACE_HIGH),
                    .segment_map = vm_get(vm, heap + vm_offset(vm, VM_CODE_HEAP_SEGMAP), VM_VIRTUAL_SPACE_LOW),
                    .segment_shift = vm_get(vm, heap, VM_CODE_HEAP_LOG2_SEGMENT_SIZE) % 32,
                });
}

void code_cache_list_heaps(struct vm *vm, word_list *out) {
    if (vm_has(vm, VM_CODE_CACHE_HEAPS)) {
        uint64_t heaps = vm_static(vm, VM_CODE_CACHE_HEAPS);
        uint64_t count = vm_get(vm, heaps, VM_GROWABLE_ARRAY_LENGTH);
        for (uint64_t i = 0; i < MIN_OF(count, MOST_HEAPS); i++)
            VECTOR_PUSH(out, vm_word(vm, vm_get(vm, heaps, VM_GROWABLE_ARRAY_DATA) + i * 8));
    } else {
        VECTOR_PUSH(out, vm_static(vm, VM_CODE_CACHE_HEAP));
    }
}

void code_cache_open(struct vm *vm) {
    struct code_cache *code = vm->snapshot.code = memory_allocate(1, sizeof *code);
    word_list heaps = {0};
    code_cache_list_heaps(vm, &heaps);
    VECTOR_EACH (heap, &heaps)
        add_heap(vm, *heap);
    VECTOR_FREE(&heaps);
    uint64_t codelets = vm_static(vm, VM_INTERPRETER_CODE);
    code->interpreter = vm_get(vm, codelets, VM_STUB_QUEUE_STUB_BUFFER);
    code->interpreter_end = code->interpreter + vm_get(vm, codelets, VM_STUB_QUEUE_BUFFER_LIMIT);
    code->entry_return = vm_static(vm, VM_CALL_STUB_RETURN);
    code->interpreter_site = (struct code_site){.kind = CODE_INTERPRETER, .is_exact = true};
}

void code_cache_close(struct vm *vm) {
    if (!vm->snapshot.code)
        return;
    VECTOR_FREE(&vm->snapshot.code->heaps);
    map_free(&vm->snapshot.code->blob_by_address);
    map_free(&vm->snapshot.code->site_by_pc);
    free(vm->snapshot.code);
    vm->snapshot.code = NULL;
}

size_t code_cache_give_back(struct vm *vm) {
    struct code_cache *code = vm->snapshot.code;
    if (!code)
        return 0;
    struct map sites = {0};
    MAP_EACH (entry, &code->site_by_pc) {
        if (((const struct code_site *)entry->value)->is_cached)
            map_put(&sites, entry->key, entry->value);
    }
    size_t used = code->blob_by_address.count + sites.count;
    metadata_cache_take_back(&vm->metadata, RECORD_BLOB, &code->blob_by_address);
    metadata_cache_take_back(&vm->metadata, RECORD_SITE, &sites);
    code_cache_close(vm);
    return used;
}

static const struct code_heap *heap_at(const struct vm *vm, uint64_t pc) {
    VECTOR_EACH (heap, &vm->snapshot.code->heaps) {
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
    return vm_get(vm, block, VM_CODE_BLOCK_USED) ? block + vm_size_of(vm, VM_CODE_BLOCK) : 0;
}

/* Releases keep a part's place either as a pointer or as an offset from the blob. */
static uint64_t part_of(struct vm *vm, uint64_t blob, enum vm_entry place) {
    return vm_is_wide(vm, place) ? vm_get(vm, blob, place) : blob + (int32_t)vm_get(vm, blob, place);
}

static void read_debug_data_bounds(struct vm *vm, struct blob *blob) {
    uint64_t at = blob->address;
    if (!vm_has(vm, VM_NMETHOD_IMMUTABLE_DATA)) {
        blob->pc_descs = blob->scopes_end = at + vm_get(vm, at, VM_NMETHOD_SCOPES_PCS_OFFSET);
        blob->pc_descs_end = at + vm_get(vm, at, VM_NMETHOD_DEPENDENCIES_OFFSET);
        blob->scopes = part_of(vm, at, VM_NMETHOD_SCOPES);
        blob->metadata = at + vm_get(vm, at, VM_NMETHOD_METADATA_OFFSET);
        blob->oops = at + vm_get(vm, at, VM_NMETHOD_OOPS_OFFSET);
        return;
    }
    uint64_t data = vm_get(vm, at, VM_NMETHOD_IMMUTABLE_DATA);
    blob->pc_descs = data + vm_get(vm, at, VM_NMETHOD_SCOPES_PCS_OFFSET);
    blob->scopes = blob->pc_descs_end = data + vm_get(vm, at, VM_NMETHOD_SCOPES);
    blob->scopes_end = data + vm_get(vm, at, VM_NMETHOD_IMMUTABLE_DATA_SIZE);
    blob->oops = at + vm_get(vm, at, VM_BLOB_DATA_OFFSET);
    blob->metadata = vm_has(vm, VM_NMETHOD_METADATA_OFFSET)
                         ? blob->oops + vm_get(vm, at, VM_NMETHOD_METADATA_OFFSET)
                         : vm_get(vm, at, VM_BLOB_MUTABLE_DATA) + vm_get(vm, at, VM_BLOB_RELOCATION_SIZE);
}

static bool read_compiled_method(struct vm *vm, struct blob *blob) {
    uint64_t at = blob->address;
    blob->method = method_at(vm, vm_get(vm, at, VM_NMETHOD_METHOD));
    if (!blob->method)
        return false;
    blob->kind = method_is(blob->method, "jdk.internal.vm.Continuation", "enterSpecial") ? CODE_CONTINUATION_ENTRY
                                                                                         : CODE_COMPILED;
    if (vm_has(vm, VM_NMETHOD_COMPILE_ID))
        blob->compile_id = vm_get(vm, at, VM_NMETHOD_COMPILE_ID);
    blob->stubs = at + vm_get(vm, at, VM_NMETHOD_STUB_OFFSET);
    if (blob->method->access & ACC_NATIVE)
        return true;
    if (vm->runtime.has.value_classes)
        blob->may_enlarge_frame =
            target_number(vm->target, at + vm_offset(vm, VM_NMETHOD_STATE) + NMETHOD_FLAGS_AFTER_STATE, 1) &
            NMETHOD_MAY_ENLARGE_FRAME;
    blob->deopt_handlers[0] = part_of(vm, at, VM_NMETHOD_DEOPT_HANDLER);
    if (vm_has(vm, VM_NMETHOD_DEOPT_MH_HANDLER))
        blob->deopt_handlers[1] = part_of(vm, at, VM_NMETHOD_DEOPT_MH_HANDLER);
    read_debug_data_bounds(vm, blob);
    return true;
}

/* Its header is all that is read of a blob, so that is simply read again. Its sites are what the cache saves. */
static bool is_same_blob(const struct blob *a, const struct blob *b) {
    return a->kind == b->kind && a->method == b->method && a->compile_id == b->compile_id && a->code == b->code &&
           a->end == b->end && a->frame_size == b->frame_size && a->frame_complete == b->frame_complete &&
           a->stubs == b->stubs && a->may_enlarge_frame == b->may_enlarge_frame &&
           a->deopt_handlers[0] == b->deopt_handlers[0] && a->deopt_handlers[1] == b->deopt_handlers[1] &&
           a->pc_descs == b->pc_descs && a->pc_descs_end == b->pc_descs_end && a->scopes == b->scopes &&
           a->scopes_end == b->scopes_end && a->metadata == b->metadata && a->oops == b->oops &&
           string_equals(a->name, b->name);
}

static const struct blob *decode_blob(struct vm *vm, uint64_t at) {
    int32_t frame_words = (int32_t)vm_get(vm, at, VM_BLOB_FRAME_SIZE);
    struct blob blob = {
        .kind = CODE_STUB,
        .address = at,
        .code = part_of(vm, at, VM_BLOB_CODE),
        .end = at + vm_get(vm, at, VM_BLOB_SIZE),
        .name = vm_c_string(vm, vm_get(vm, at, VM_BLOB_NAME)),
        .frame_size = (uint64_t)MAX_OF(frame_words, 0) * 8,
    };
    blob.frame_complete = blob.code + (int16_t)vm_get(vm, at, VM_BLOB_FRAME_COMPLETE_OFFSET);
    if (!blob.name)
        return NULL;
    if (string_starts_with(blob.name, "upcall_stub"))
        blob.kind = CODE_UPCALL;
    if ((string_equals(blob.name, "nmethod") || string_equals(blob.name, "native nmethod")) &&
        !read_compiled_method(vm, &blob))
        return NULL;
    struct blob *kept = metadata_cache_take(&vm->metadata, RECORD_BLOB, at);
    if (!kept || !is_same_blob(kept, &blob)) {
        blob.name = arena_copy_string(metadata_arena(vm), blob.name);
        kept = metadata_cache_copy(&vm->metadata, &blob, sizeof blob);
    }
    map_put(&vm->snapshot.code->blob_by_address, at, kept);
    return kept;
}

const struct blob *blob_at(struct vm *vm, uint64_t pc) {
    uint64_t start = find_blob_start(vm, pc);
    const struct blob *blob = map_get(&vm->snapshot.code->blob_by_address, start);
    if (!blob && start)
        blob = decode_blob(vm, start);
    return blob && pc < blob->end ? blob : NULL;
}
