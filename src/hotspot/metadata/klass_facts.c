#include "hotspot/metadata/klass_facts.h"

#include "base/cstring.h"
#include "classfile/bytecode.h"
#include "hotspot/heap/object.h"
#include "hotspot/metadata/class_files/unexported.h"
#include "hotspot/metadata/method_code.h"

enum {
    LONGEST_TABLE = 65535 + 1000
};

const char *klass_signature(struct vm *vm, const struct klass *klass) {
    char *text = arena_printf(snapshot_arena(vm), klass->name[0] == '[' ? "%s" : "L%s;", klass->name);
    for (char *next = text; *next; next++) {
        if (*next == '.')
            *next = '/';
        else if (*next == '/' && vm->runtime.has.hidden_classes)
            *next = '.';
    }
    return text;
}

uint32_t klass_modifiers(struct vm *vm, const struct klass *klass) {
    uint32_t modifiers = vm_has(vm, VM_KLASS_MODIFIER_FLAGS)
                             ? vm_get(vm, klass->address, VM_KLASS_MODIFIER_FLAGS)
                             : object_get(vm, klass_mirror(vm, klass), "java.lang.Class.modifiers");
    return modifiers | (klass->is_array ? 0 : vm_get(vm, klass->address, VM_KLASS_ACCESS_FLAGS) & ACC_SUPER);
}

static uint64_t pool_of(struct vm *vm, const struct klass *klass) {
    return vm_get(vm, klass->address, VM_KLASS_CONSTANTS);
}

uint16_t klass_moved_fact(struct vm *vm, uint64_t klass, enum vm_entry entry) {
    bool has_moved = vm_has(vm, VM_POOL_MAJOR_VERSION);
    return vm_get(vm, has_moved ? vm_get(vm, klass, VM_KLASS_CONSTANTS) : klass, entry);
}

const char *klass_source_file(struct vm *vm, const struct klass *klass) {
    enum vm_entry entry = VM_CLASS_SOURCE_FILE_INDEX;
    return pool_symbol_text(vm, pool_of(vm, klass), klass_moved_fact(vm, klass->address, entry));
}

const char *klass_generic_signature(struct vm *vm, const struct klass *klass) {
    enum vm_entry entry = VM_CLASS_GENERIC_SIGNATURE_INDEX;
    return pool_symbol_text(vm, pool_of(vm, klass), klass_moved_fact(vm, klass->address, entry));
}

uint32_t klass_file_version(struct vm *vm, const struct klass *klass) {
    uint32_t major = klass_moved_fact(vm, klass->address, VM_CLASS_MAJOR_VERSION);
    return major << 16 | klass_moved_fact(vm, klass->address, VM_CLASS_MINOR_VERSION);
}

static uint32_t length_of(struct vm *vm, uint64_t array) {
    return array ? vm_get(vm, array, VM_ARRAY_LENGTH) : 0;
}

static uint64_t pointer_in(struct vm *vm, uint64_t array, uint64_t index) {
    return vm_word(vm, array + vm_offset(vm, VM_ARRAY_OF_POINTERS) + index * 8);
}

bool klass_list_interfaces(struct vm *vm, uint64_t klass, word_list *out) {
    uint64_t interfaces = vm_get(vm, klass, VM_KLASS_LOCAL_INTERFACES);
    uint32_t count = length_of(vm, interfaces);
    for (uint32_t i = 0; i < count && count <= UINT16_MAX; i++)
        VECTOR_PUSH(out, pointer_in(vm, interfaces, i));
    return count <= UINT16_MAX;
}

bool klass_implements(struct vm *vm, const struct klass *klass, const char *interface) {
    uint64_t interfaces = vm_get(vm, klass->address, VM_KLASS_TRANSITIVE_INTERFACES);
    uint32_t count = length_of(vm, interfaces);
    for (uint32_t i = 0; i < count && count <= UINT16_MAX; i++) {
        const struct klass *each = klass_at(vm, pointer_in(vm, interfaces, i));
        if (!each || string_equals(each->name, interface))
            return each;
    }
    return false;
}

/* The JVM sorts methods, and remembers their order only at times. Their addresses mostly follow it too. */
bool klass_list_methods(struct vm *vm, uint64_t klass, word_list *out) {
    uint64_t methods = vm_get(vm, klass, VM_KLASS_METHODS), order = vm_get(vm, klass, VM_KLASS_METHOD_ORDERING);
    uint32_t count = length_of(vm, methods);
    if (count > LONGEST_TABLE)
        return false;
    VECTOR(struct { uint64_t rank, method; }) declared = {0};
    for (uint64_t i = 0; i < count; i++) {
        uint64_t method = pointer_in(vm, methods, i), const_method = vm_get(vm, method, VM_METHOD_CONST_METHOD);
        uint64_t rank = length_of(vm, order) == count
                            ? target_number(vm->target, order + vm_offset(vm, VM_ARRAY_OF_U1) + i * 4, 4)
                            : const_method;
        if (!(vm_get(vm, const_method, VM_CONST_METHOD_FLAGS) & METHOD_IS_OVERPASS))
            VECTOR_PUSH(&declared, {rank, method});
    }
    VECTOR_SORT(&declared, words_compare_first);
    VECTOR_EACH (each, &declared)
        VECTOR_PUSH(out, each->method);
    VECTOR_FREE(&declared);
    return true;
}

static bool has_same_instructions(struct vm *vm, const struct method *first, const struct method *second) {
    if (first->code_size != second->code_size)
        return false;
    if (!first->code_size)
        return true;
    struct bytecode a = {method_read_opcodes(vm, first), first->code_size};
    uint8_t *b = method_read_opcodes(vm, second);
    bool is_same = a.bytes && b;
    for (size_t i = 0, length; is_same && (length = bytecode_length(a, i)); i += length)
        is_same = a.bytes[i] == b[i];
    free((void *)a.bytes);
    free(b);
    return is_same;
}

uint64_t method_current_version(struct vm *vm, const struct method *method) {
    word_list current = {0};
    uint64_t found = 0;
    klass_list_methods(vm, method->holder->address, &current);
    VECTOR_EACH (address, &current)
        found = *address == method->address ? *address : found;
    for (size_t i = 0; i < current.count && !found; i++) {
        const struct method *successor = method_at(vm, current.items[i]);
        if (successor && string_equals(successor->name, method->name) &&
            string_equals(successor->signature, method->signature) && has_same_instructions(vm, method, successor))
            found = successor->address;
    }
    VECTOR_FREE(&current);
    return found;
}
