/* Reads the input as each of HotSpot's compressed streams: scopes and their values, oop maps, lines and fields. */
#include "fuzz/memory_target.h"
#include "hotspot/scope_values.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* The first page holds the records that lead to the input, which follows it. */
enum {
    CODE = MEMORY_START,
    CODE_BYTES = 256,
    ZEROS = MEMORY_START + 1024,
    INPUT = MEMORY_START + PAGE_BYTES,
    PC_DESCS = 4,
    PC_DESC_BYTES = 3
};

static const uint64_t records[] = {1, CODE, CODE + CODE_BYTES, ZEROS, 8, INPUT};

static struct vmstructs_entry entries[] = {
    {"HeapBlock::Header::_used", 0, 8, NULL},
    {"CodeCache::_heap", MEMORY_START + 8, 8, NULL},
    {"VirtualSpace::_low", 8, 8, NULL},
    {"VirtualSpace::_high", 16, 8, NULL},
    {"CodeHeap::_segmap", 16, 8, NULL},
    {"CodeHeap::_log2_segment_size", 32, 8, NULL},
    {"CodeBlob::_oop_maps", 40, 8, NULL},
    {"InstanceKlass::_fieldinfo_stream", 40, 8, NULL},
    {"InstanceKlass::_constants", 8, 8, NULL},
    {"ConstantPool::_length", 8, 8, NULL},
    {"ConstantPool", 0, 8, NULL},
    {"Symbol::_length", 0, 1, NULL},
    {"Array<int>::_length", 0, 1, NULL},
    {"Array<u1>::_data", 1, 8, NULL},
    {"FieldInfo::FieldFlags::_ff_injected", 1, 8, NULL},
    {"FieldInfo::FieldFlags::_ff_generic", 2, 8, NULL},
    {"FieldInfo::FieldFlags::_ff_contended", 4, 8, NULL},
    {"PcDesc", PC_DESC_BYTES, 8, NULL},
    {"PcDesc::_pc_offset", 0, 1, NULL},
    {"PcDesc::_scope_decode_offset", 1, 1, NULL},
    {"PcDesc::_obj_decode_offset", 2, 1, NULL},
    {"ImmutableOopMapSet", 1, 8, NULL},
    {"ImmutableOopMapSet::_count", 0, 1, NULL},
    {"ImmutableOopMapPair", PC_DESC_BYTES, 8, NULL},
    {"ImmutableOopMapPair::_pc_offset", 0, 1, NULL},
    {"ImmutableOopMapPair::_oopmap_offset", 1, 1, NULL},
    {"ImmutableOopMap", 2, 8, NULL},
    {"ImmutableOopMap::_count", 0, 2, NULL},
    {"OopMapValue::type_mask_in_place", 3, 8, NULL},
    {"OopMapValue::register_shift", 2, 8, NULL},
    {"OopMapValue::narrowoop_value", 1, 8, NULL},
    {"OopMapValue::callee_saved_value", 2, 8, NULL},
    {"OopMapValue::derived_oop_value", 3, 8, NULL},
    {"VMRegImpl::stack0", MEMORY_START + 32, 8, NULL},
    {"Location::TYPE_MASK", 15, 8, NULL},
    {"Location::WHERE_MASK", 16, 8, NULL},
    {"Location::OFFSET_SHIFT", 5, 8, NULL},
    {"Location::narrowoop", 8, 8, NULL},
};

static void read_site(struct vm *vm, uint64_t pc) {
    const struct code_site *site = code_site_decode(vm, pc);
    if (!site || !site->scope_count || site->scopes[site->scope_count - 1].location->method != site->blob->method)
        abort();
    for (size_t i = 0; i < MIN_OF(site->scope_count, 4); i++) {
        struct stream stream = scope_stream(vm, site->blob, site->scopes[i].locals);
        for (uint32_t count = stream_unsigned(&stream); count && !stream.is_broken; count--)
            scope_value_read(&stream);
    }
    struct scope_object object = scope_object_find(vm, site, 1);
    if (!object.parts.is_broken)
        scope_value_read(&object.parts);
    oop_map map = {0};
    oop_map_read(vm, site->blob, pc, &map);
    VECTOR_FREE(&map);
}

static void read_streams(struct vm *vm, size_t size) {
    struct klass holder = {.address = MEMORY_START, .name = "Holder"};
    struct method method = {.holder = &holder, .code_size = 100, .line_table = INPUT, .end = INPUT + size};
    struct blob blob = {.kind = CODE_COMPILED,
                        .address = CODE,
                        .code = CODE,
                        .end = CODE + CODE_BYTES,
                        .method = &method,
                        .pc_descs = INPUT,
                        .pc_descs_end = INPUT + PC_DESCS * PC_DESC_BYTES,
                        .scopes = INPUT,
                        .scopes_end = INPUT + size,
                        .metadata = ZEROS};
    map_put(&vm->method_by_address, 0, &method);
    code_cache_open(vm);
    map_put(&vm->code->blob_by_address, CODE, &blob);
    for (uint64_t pc = CODE; pc < CODE + PC_DESCS; pc++)
        read_site(vm, pc);
    klass_read_fields(vm, &holder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    struct buffer memory = {0};
    memcpy(memset(buffer_extend(&memory, PAGE_BYTES), 0, PAGE_BYTES), records, sizeof records);
    buffer_append(&memory, data + 1, size - 1);
    struct warnings warnings = {0};
    struct target *target = memory_target_open((const uint8_t *)memory.data, memory.length, &warnings);
    struct vm *vm = memory_allocate(1, sizeof *vm);
    *vm = (struct vm){.target = target, .warnings = &warnings};
    vm->unexported.stream_bias = data[0] & 1;
    for (size_t i = 0; i < COUNT_OF(entries); i++)
        map_put(&vm->tables.by_hash, hash_bytes(entries[i].name, strlen(entries[i].name)), &entries[i]);
    read_streams(vm, size - 1);
    vm_close(vm);
    target_close(target);
    warnings_free(&warnings);
    buffer_free(&memory);
    return 0;
}
