/* A class's constant pool. Every entry keeps its index, as stack maps and annotations are copied with theirs. */
#include "hotspot/metadata/class_files/rebuild.h"

enum {
    MOST_OPERANDS = 1 << 24
};

static enum constant_tag standard_tag(uint8_t tag) {
    switch (tag) {
    case TAG_UNRESOLVED_CLASS:
    case TAG_CLASS_INDEX:
    case TAG_FAILED_CLASS:
        return CONSTANT_CLASS;
    case TAG_STRING_INDEX:
        return CONSTANT_STRING;
    case TAG_FAILED_METHOD_HANDLE:
        return CONSTANT_METHOD_HANDLE;
    case TAG_FAILED_METHOD_TYPE:
        return CONSTANT_METHOD_TYPE;
    case TAG_FAILED_DYNAMIC:
        return CONSTANT_DYNAMIC;
    default:
        return tag;
    }
}

static uint16_t text_index(struct rebuild *rebuild, uint64_t symbol) {
    return pool_builder_text(&rebuild->pool, rebuild_symbol(rebuild, symbol));
}

static uint16_t class_name_index(struct rebuild *rebuild, uint64_t slot) {
    if (vm_has(rebuild->vm, VM_POOL_RESOLVED_KLASSES))
        return rebuild_check_index(rebuild, (uint16_t)(slot >> 16), CONSTANT_UTF8);
    return text_index(rebuild,
                      slot & POOL_SLOT_MARK ? slot - POOL_SLOT_MARK : vm_get(rebuild->vm, slot, VM_KLASS_NAME));
}

/* Up to 16, the maker of an anonymous class could put any object in the place of a string. */
static uint16_t string_index(struct rebuild *rebuild, uint64_t slot) {
    if (!slot || slot & POOL_SLOT_MARK)
        rebuild->losses |= LOST_PATCHED_CONSTANTS;
    if (slot <= POOL_SLOT_MARK)
        return pool_builder_text(&rebuild->pool, (struct constant_text){"", 0});
    return text_index(rebuild, ALIGN_DOWN(slot, 2));
}

static struct pool_entry decode_entry(struct rebuild *rebuild, uint8_t tag, uint64_t slot) {
    struct pool_entry entry = {standard_tag(tag), (uint16_t)slot, (uint16_t)(slot >> 16), .number = slot};
    switch (entry.tag) {
    case CONSTANT_CLASS:
        entry.first = tag == TAG_CLASS_INDEX ? entry.first : class_name_index(rebuild, slot);
        break;
    case CONSTANT_STRING:
        entry.first = tag == TAG_STRING_INDEX ? entry.first : string_index(rebuild, slot);
        break;
    case CONSTANT_INTEGER ... CONSTANT_DOUBLE:
    case CONSTANT_FIELD ... CONSTANT_NAME_AND_TYPE:
    case CONSTANT_METHOD_HANDLE ... CONSTANT_INVOKE_DYNAMIC:
        break;
    default:
        rebuild_fail(rebuild, "its constant pool has an entry of an unknown kind");
    }
    return entry;
}

void rebuild_constants(struct rebuild *rebuild) {
    struct vm *vm = rebuild->vm;
    struct vm_array tags = rebuild_array(rebuild, vm_get(vm, rebuild->pool_address, VM_POOL_TAGS), 1, UINT16_MAX);
    uint64_t slots = rebuild->pool_address + vm_size_of(vm, VM_POOL);
    size_t count = MIN_OF(tags.length, vm_get(vm, rebuild->pool_address, VM_POOL_LENGTH)), text_bytes = 0;
    pool_builder_open(&rebuild->pool, count);
    /* Texts come first, as strings and classes are turned back into their indexes. */
    for (int pass = 0; pass < 2; pass++) {
        for (size_t index = 1; index < count && !rebuild->failure; index++) {
            uint8_t tag = target_number(vm->target, tags.elements + index, 1);
            if (tag == CONSTANT_NONE || (tag == CONSTANT_UTF8) != (pass == 0))
                continue;
            uint64_t slot = vm_word(vm, slots + index * 8);
            rebuild->scratch.length = 0;
            if (tag == CONSTANT_UTF8)
                pool_builder_set_text(&rebuild->pool, index, rebuild_symbol(rebuild, ALIGN_DOWN(slot, 2)));
            else
                pool_builder_set(&rebuild->pool, index, decode_entry(rebuild, tag, slot));
            if ((text_bytes += rebuild->scratch.length) > LARGEST_CLASS)
                rebuild_fail(rebuild, "its constants would be larger than 64 MiB");
        }
    }
}

/* The methods are as a class file has them. Where each starts is in an array of its own, or else before them. */
static void find_bootstrap_methods(struct rebuild *rebuild, struct vm_array *starts, struct vm_array *operands) {
    struct vm *vm = rebuild->vm;
    if (vm_has(vm, VM_POOL_BOOTSTRAP)) {
        uint64_t entries = rebuild->pool_address + vm_offset(vm, VM_POOL_BOOTSTRAP);
        *starts = rebuild_array(rebuild, vm_get(vm, entries, VM_BOOTSTRAP_STARTS), 4, UINT16_MAX);
        *operands = rebuild_array(rebuild, vm_get(vm, entries, VM_BOOTSTRAP_METHODS), 2, MOST_OPERANDS);
        return;
    }
    *starts = *operands = rebuild_array(rebuild, vm_get(vm, rebuild->pool_address, VM_POOL_OPERANDS), 2, MOST_OPERANDS);
    starts->length = operands->length ? target_number(vm->target, operands->elements, 4) / 2 : 0;
}

void rebuild_bootstrap_methods(struct rebuild *rebuild, struct attribute_list *list) {
    struct vm_array starts, operands;
    find_bootstrap_methods(rebuild, &starts, &operands);
    if (!operands.length)
        return;
    size_t count = starts.length, copied = 0;
    attribute_begin(list, "BootstrapMethods");
    class_add_u2(list->out, count);
    for (size_t method = 0; method < count; method++) {
        size_t start = target_number(rebuild->vm->target, starts.elements + method * 4, 4);
        size_t length = 2 + rebuild_u2(rebuild, operands.elements + (start + 1) * 2);
        if (count > UINT16_MAX || start + length > operands.length || (copied += length) > operands.length) {
            rebuild_fail(rebuild, "its bootstrap methods are damaged");
            break;
        }
        for (size_t i = start; i < start + length; i++)
            class_add_u2(list->out, rebuild_u2(rebuild, operands.elements + i * 2));
    }
    attribute_end(list);
}
