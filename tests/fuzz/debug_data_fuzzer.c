/* Reads the input as each of HotSpot's compressed streams: scopes and their values, oop maps, lines and fields. */
#include "fuzz/memory_target.h"
#include "hotspot/code/scope_values.h"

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

static const struct layout layout = {.entries = {
                                         [VM_CODE_BLOCK_USED] = {0, .width = 8},
                                         [VM_CODE_CACHE_HEAP] = {MEMORY_START + 8, .width = 8, .is_static = true},
                                         [VM_VIRTUAL_SPACE_LOW] = {8, .width = 8},
                                         [VM_VIRTUAL_SPACE_HIGH] = {16, .width = 8},
                                         [VM_CODE_HEAP_SEGMAP] = {16, .width = 8},
                                         [VM_CODE_HEAP_LOG2_SEGMENT_SIZE] = {32, .width = 8},
                                         [VM_BLOB_OOP_MAPS] = {40, .width = 8},
                                         [VM_KLASS_FIELDINFO_STREAM] = {40, .width = 8},
                                         [VM_KLASS_CONSTANTS] = {8, .width = 8},
                                         [VM_POOL_LENGTH] = {8, .width = 8},
                                         [VM_POOL] = {0, .width = 8},
                                         [VM_SYMBOL_LENGTH] = {0, .width = 1},
                                         [VM_ARRAY_LENGTH] = {0, .width = 1},
                                         [VM_ARRAY_OF_U1] = {1, .width = 8},
                                         [VM_FIELD_BIT_INJECTED] = {1, .width = 8},
                                         [VM_FIELD_BIT_GENERIC] = {2, .width = 8},
                                         [VM_FIELD_BIT_CONTENDED] = {4, .width = 8},
                                         [VM_PC_DESC] = {PC_DESC_BYTES, .width = 8},
                                         [VM_PC_DESC_PC_OFFSET] = {0, .width = 1},
                                         [VM_PC_DESC_SCOPE_DECODE_OFFSET] = {1, .width = 1},
                                         [VM_PC_DESC_OBJ_DECODE_OFFSET] = {2, .width = 1},
                                         [VM_OOP_MAP_SET] = {1, .width = 8},
                                         [VM_OOP_MAP_SET_COUNT] = {0, .width = 1},
                                         [VM_OOP_MAP_PAIR] = {PC_DESC_BYTES, .width = 8},
                                         [VM_OOP_MAP_PAIR_PC_OFFSET] = {0, .width = 1},
                                         [VM_OOP_MAP_PAIR_OOPMAP_OFFSET] = {1, .width = 1},
                                         [VM_OOP_MAP] = {2, .width = 8},
                                         [VM_OOP_MAP_COUNT] = {0, .width = 2},
                                         [VM_OOP_MAP_TYPE_MASK_IN_PLACE] = {3, .width = 8},
                                         [VM_OOP_MAP_REGISTER_SHIFT] = {2, .width = 8},
                                         [VM_OOP_MAP_NARROWOOP_VALUE] = {1, .width = 8},
                                         [VM_OOP_MAP_CALLEE_SAVED_VALUE] = {2, .width = 8},
                                         [VM_OOP_MAP_DERIVED_OOP_VALUE] = {3, .width = 8},
                                         [VM_FIRST_STACK_SLOT] = {MEMORY_START + 32, .width = 8, .is_static = true},
                                         [VM_LOCATION_TYPE_MASK] = {15, .width = 8},
                                         [VM_LOCATION_WHERE_MASK] = {16, .width = 8},
                                         [VM_LOCATION_OFFSET_SHIFT] = {5, .width = 8},
                                         [VM_LOCATION_NARROWOOP] = {8, .width = 8},
                                     }};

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
    struct klass_record holder = {.klass = {.address = MEMORY_START, .name = "Holder"}};
    struct method_record method = {
        {.holder = &holder.klass, .code_size = 100}, .line_table = INPUT, .end = INPUT + size};
    struct blob blob = {.kind = CODE_COMPILED,
                        .address = CODE,
                        .code = CODE,
                        .end = CODE + CODE_BYTES,
                        .method = &method.method,
                        .pc_descs = INPUT,
                        .pc_descs_end = INPUT + PC_DESCS * PC_DESC_BYTES,
                        .scopes = INPUT,
                        .scopes_end = INPUT + size,
                        .metadata = ZEROS};
    map_put(&vm->snapshot.method_by_address, 0, &method.method);
    code_cache_open(vm);
    map_put(&vm->snapshot.code->blob_by_address, CODE, &blob);
    for (uint64_t pc = CODE; pc < CODE + PC_DESCS; pc++)
        read_site(vm, pc);
    klass_read_fields(vm, &holder.klass);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!size)
        return 0;
    struct buffer memory = {0};
    memcpy(memset(buffer_extend(&memory, PAGE_BYTES), 0, PAGE_BYTES), records, sizeof records);
    buffer_append(&memory, data + 1, size - 1);
    struct warnings warnings = {0};
    struct target *target = memory_target_open((const uint8_t *)memory.data, memory.length, &warnings);
    struct vm *vm = vm_new();
    vm->target = target;
    vm->warnings = &warnings;
    vm->runtime.unexported.stream_bias = data[0] & 1;
    vm->runtime.layout = layout;
    read_streams(vm, size - 1);
    vm_close(vm);
    target_close(target);
    warnings_free(&warnings);
    buffer_free(&memory);
    return 0;
}
