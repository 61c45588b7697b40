#include "hotspot/metadata/pool_cache.h"

#include "base/cstring.h"
#include "classfile/descriptor.h"
#include "classfile/opcodes.h"
#include "hotspot/metadata/class_files/unexported.h"
#include "hotspot/metadata/method_code.h"

/* The elements follow a length of four bytes, at the next word. */
static uint16_t from_entries(struct vm *vm, uint64_t array, uint32_t entry, enum vm_entry type, enum vm_entry index) {
    return array && entry < target_number(vm->target, array, 4)
               ? vm_get(vm, array + 8 + entry * vm_size_of(vm, type), index)
               : 0;
}

/* The JVM's own indexes have the low byte first. */
static uint32_t entry_of(uint8_t opcode, const uint8_t *operand) {
    if (opcode != OPCODE_INVOKEDYNAMIC)
        return operand[0] | operand[1] << 8;
    int32_t entry; /* Older releases store its complement. */
    memcpy(&entry, operand, sizeof entry);
    return entry < 0 ? ~entry : entry;
}

uint16_t pool_cache_original_index(struct vm *vm, uint64_t cache, uint8_t standard_opcode, const uint8_t *operand) {
    uint32_t entry = entry_of(standard_opcode, operand);
    if (standard_opcode == OPCODE_INVOKEDYNAMIC && vm_has(vm, VM_RESOLVED_INDY_ENTRY))
        return from_entries(vm, vm_get(vm, cache, VM_POOL_CACHE_RESOLVED_INDY_ENTRIES), entry, VM_RESOLVED_INDY_ENTRY,
                            VM_RESOLVED_INDY_ENTRY_CPOOL_INDEX);
    if (standard_opcode <= OPCODE_PUTFIELD && vm_has(vm, VM_RESOLVED_FIELD_ENTRY))
        return from_entries(vm, vm_get(vm, cache, VM_POOL_CACHE_RESOLVED_FIELD_ENTRIES), entry, VM_RESOLVED_FIELD_ENTRY,
                            VM_RESOLVED_FIELD_ENTRY_CPOOL_INDEX);
    if (vm_has(vm, VM_RESOLVED_METHOD_ENTRY))
        return from_entries(vm, vm_get(vm, cache, VM_POOL_CACHE_RESOLVED_METHOD_ENTRIES), entry,
                            VM_RESOLVED_METHOD_ENTRY, VM_RESOLVED_METHOD_ENTRY_CPOOL_INDEX);
    if (entry >= vm_get(vm, cache, VM_POOL_CACHE_LENGTH))
        return 0;
    uint64_t entries = cache + vm_size_of(vm, VM_POOL_CACHE_HEADER);
    return vm_get(vm, entries + entry * vm_size_of(vm, VM_POOL_CACHE_ENTRY), VM_POOL_CACHE_ENTRY_INDICES);
}

/* A constant that refers to two others has the second in its upper half. */
static uint32_t pair_at(struct vm *vm, uint64_t pool, uint64_t index) {
    return index && index < vm_get(vm, pool, VM_POOL_LENGTH)
               ? target_number(vm->target, pool + vm_size_of(vm, VM_POOL) + index * 8, 4)
               : 0;
}

static const char *class_name_at(struct vm *vm, uint64_t pool, uint16_t index) {
    if (vm_has(vm, VM_POOL_RESOLVED_KLASSES))
        return pool_symbol_text(vm, pool, pair_at(vm, pool, index) >> 16);
    uint64_t slot = index ? vm_word(vm, pool + vm_size_of(vm, VM_POOL) + (uint64_t)index * 8) : 0;
    return slot ? symbol_text(vm, slot & POOL_SLOT_MARK ? slot - POOL_SLOT_MARK : vm_get(vm, slot, VM_KLASS_NAME))
                : NULL;
}

/* 0 until the pool's class has used it. */
static uint64_t resolved_class_at(struct vm *vm, uint64_t pool, uint16_t index) {
    if (!vm_has(vm, VM_POOL_RESOLVED_KLASSES)) {
        uint64_t slot = index ? vm_word(vm, pool + vm_size_of(vm, VM_POOL) + (uint64_t)index * 8) : 0;
        return slot & POOL_SLOT_MARK ? 0 : slot;
    }
    uint64_t classes = vm_get(vm, pool, VM_POOL_RESOLVED_KLASSES), entry = (uint16_t)pair_at(vm, pool, index);
    return index && classes && entry < vm_get(vm, classes, VM_ARRAY_LENGTH)
               ? vm_word(vm, classes + vm_offset(vm, VM_ARRAY_OF_POINTERS) + entry * 8)
               : 0;
}

/* The indexes of its class and of its name and type. */
static uint32_t member_at(struct vm *vm, uint64_t pool, const uint8_t *instruction) {
    uint64_t cache = vm_get(vm, pool, VM_POOL_CACHE);
    return cache ? pair_at(vm, pool, pool_cache_original_index(vm, cache, *instruction, instruction + 1)) : 0;
}

struct code_member pool_cache_member(struct vm *vm, uint64_t pool, const uint8_t *instruction, struct arena *arena) {
    uint32_t member = member_at(vm, pool, instruction), name_and_type = pair_at(vm, pool, member >> 16);
    if (!name_and_type)
        return (struct code_member){0};
    uint16_t class_index = *instruction == OPCODE_INVOKEDYNAMIC ? 0 : (uint16_t)member;
    uint64_t address = resolved_class_at(vm, pool, class_index);
    struct klass *klass = address ? klass_at(vm, address) : NULL;
    char *holder = class_index && !klass ? arena_copy_string(arena, class_name_at(vm, pool, class_index)) : NULL;
    for (char *slash = holder; slash && (slash = strchr(slash, '/'));)
        *slash = '.';
    return (struct code_member){klass ? klass->name : holder, pool_symbol_text(vm, pool, (uint16_t)name_and_type),
                                pool_symbol_text(vm, pool, name_and_type >> 16), klass};
}

uint32_t pool_cache_argument_slots(struct vm *vm, const struct location *location) {
    const struct method *method = location->method;
    uint64_t part = method_constant_part(vm, method), bci = location->bci;
    uint8_t bytes[5] = {0};
    if (!unexported_knows_opcodes(vm) || bci >= method->code_size ||
        !target_read(vm->target, method_record(method)->code + bci, bytes,
                     MIN_OF(sizeof bytes, method->code_size - bci)))
        return 0;
    if (bytes[0] == QUICK_BREAKPOINT)
        bytes[0] = opcode_under_breakpoint(vm, method->holder->address, vm_get(vm, part, VM_CONST_METHOD_NAME_INDEX),
                                           vm_get(vm, part, VM_CONST_METHOD_SIGNATURE_INDEX), bci);
    uint8_t quick = unexported_renumber_opcode(vm, bytes[0]), opcode = unexported_standard_opcode(quick);
    uint64_t pool = vm_get(vm, part, VM_CONST_METHOD_CONSTANTS), cache = vm_get(vm, pool, VM_POOL_CACHE);
    if (opcode < OPCODE_INVOKEVIRTUAL || opcode > OPCODE_INVOKEDYNAMIC || !cache)
        return 0;
    uint32_t member = pair_at(vm, pool, pool_cache_original_index(vm, cache, opcode, bytes + 1));
    uint32_t name_and_type = pair_at(vm, pool, member >> 16);
    const char *name = pool_symbol_text(vm, pool, (uint16_t)name_and_type);
    const char *descriptor = pool_symbol_text(vm, pool, name_and_type >> 16);
    if (!name || !descriptor || *descriptor != '(')
        return 0;
    /* The JVM adds an argument of its own, the appendix, to calls that it links through method handles. */
    bool has_appendix =
        opcode == OPCODE_INVOKEDYNAMIC || (quick == QUICK_INVOKE_HANDLE && !string_equals(name, "invokeBasic"));
    uint32_t slots = has_appendix + (opcode != OPCODE_INVOKESTATIC && opcode != OPCODE_INVOKEDYNAMIC);
    size_t length;
    for (const char *type = descriptor + 1; (length = descriptor_length(type)); type += length)
        slots += descriptor_slots(*type);
    return slots;
}
