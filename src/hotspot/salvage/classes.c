/* Finding the classes again, and the names of the fields that the VM injects into some. */
#include "base/cstring.h"
#include "hotspot/salvage/private.h"

enum {
    MOST_VM_SYMBOLS = 10000
};

static uint64_t find_object_klass(struct vm *vm) {
    word_list candidates = {0};
    uint64_t found = 0;
    salvage_survey(vm, &candidates);
    VECTOR_EACH (klass, &candidates) {
        uint64_t name = vm_get(vm, *klass, VM_KLASS_NAME);
        if (vm_get(vm, *klass, VM_KLASS_SUPER) || !vm_get(vm, *klass, VM_KLASS_JAVA_MIRROR) ||
            vm_get(vm, name, VM_SYMBOL_LENGTH) != strlen("java/lang/Object"))
            continue;
        const char *text = symbol_text(vm, name);
        found = text && string_equals(text, "java/lang/Object") ? *klass : found;
    }
    VECTOR_FREE(&candidates);
    return found;
}

/* The file has their texts in one constant, in the order of their numbers. */
static bool make_vm_symbols(struct vm *vm) {
    static const char first[] = "java.base\0java/lang/System\0java/lang/Object";
    size_t skipped = vm->runtime.has.modules ? 0 : sizeof "java.base";
    const char *file = (const char *)vm->libjvm->file.bytes, *end = file + vm->libjvm->file.size;
    const char *text = memmem(file, end - file, first + skipped, sizeof first - skipped);
    uint64_t count = vm_constant(vm, VM_SYMBOL_COUNT);
    word_list symbols = {0};
    VECTOR_PUSH(&symbols, 0);
    for (size_t length; text && text < end && symbols.count < MIN_OF(count, MOST_VM_SYMBOLS); text += length + 1) {
        length = strnlen(text, end - text);
        uint64_t symbol = salvage_allocate(vm, vm_offset(vm, VM_SYMBOL_BODY) + length);
        salvage_set(vm, symbol, VM_SYMBOL_LENGTH, length);
        salvage_write(vm, symbol + vm_offset(vm, VM_SYMBOL_BODY), text, length);
        VECTOR_PUSH(&symbols, symbol);
    }
    salvage_move_static(vm, VM_SYMBOLS, salvage_make_array(vm, &symbols));
    VECTOR_FREE(&symbols);
    return text;
}

/* The loaders are in one list, so any that a walk from its supposed head does not pass lies before that. */
static void find_loaders(struct vm *vm, const word_list *classes) {
    struct map passed = {0};
    uint64_t head = 0;
    VECTOR_EACH (klass, classes) {
        uint64_t data = vm_get(vm, *klass, VM_KLASS_CLASS_LOADER_DATA);
        head = data && !map_get(&passed, data) ? data : head;
        for (; data && !map_get(&passed, data); data = vm_get(vm, data, VM_LOADER_DATA_NEXT))
            map_put(&passed, data, vm);
    }
    map_free(&passed);
    salvage_set_static(vm, VM_FIRST_LOADER_DATA, head);
}

/* Every instance's size is a multiple of it. */
static uint64_t find_alignment(struct vm *vm, const word_list *classes) {
    uint32_t sizes = 256;
    VECTOR_EACH (address, classes) {
        const struct klass *klass = klass_at(vm, *address);
        sizes |= klass && klass_record(klass)->layout_helper > 0 ? klass_record(klass)->layout_helper & ~7 : 0;
    }
    return sizes & -sizes;
}

static bool find_mirror_layout(struct vm *vm) {
    struct klass *mirrors = klass_at(vm, klasses_find_boot(vm, "java/lang/Class"));
    const struct java_field *klass = mirrors ? klass_field(vm, mirrors, "klass") : NULL;
    const struct java_field *size = mirrors ? klass_field(vm, mirrors, "oop_size") : NULL;
    const struct java_field *arrays = mirrors ? klass_field(vm, mirrors, "array_klass") : NULL;
    if (!klass || !size || !arrays)
        return false;
    salvage_set_static(vm, VM_MIRROR_KLASS_OFFSET, klass->offset);
    salvage_set_static(vm, VM_MIRROR_ARRAY_KLASS_OFFSET, arrays->offset);
    salvage_set_static(vm, VM_MIRROR_OOP_SIZE_OFFSET, size->offset);
    return true;
}

const char *salvage_classes(struct vm *vm) {
    vm->runtime.object_klass = find_object_klass(vm);
    if (!vm->runtime.object_klass || !make_vm_symbols(vm) || !find_mirror_layout(vm))
        return "its classes";
    word_list classes = {0};
    klasses_list_by_hierarchy(vm, &classes);
    find_loaders(vm, &classes);
    salvage_set_flag(vm, XX_OBJECT_ALIGNMENT_IN_BYTES, find_alignment(vm, &classes));
    VECTOR_FREE(&classes);
    salvage_set_static(vm, VM_SYSTEM_KLASS, klasses_find_boot(vm, "java/lang/System"));
    /* Where the archive of shared classes lies is not known, so any class may be one of its unused ones. */
    salvage_set_static(vm, VM_ARCHIVE_START, 0);
    salvage_set_static(vm, VM_ARCHIVE_END, UINT64_MAX);
    salvage_set_flag(vm, XX_USE_SHARED_SPACES, true);
    return NULL;
}
