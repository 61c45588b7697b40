#include "hotspot/metadata/klass.h"

#include "base/cstring.h"
#include "base/text.h"
#include "hotspot/heap/object.h"

#include <inttypes.h>

enum {
    DEEPEST_HIERARCHY = 1000
};

bool symbol_add_bytes(struct vm *vm, uint64_t symbol, struct buffer *out) {
    size_t length = symbol ? (uint16_t)vm_get(vm, symbol, VM_SYMBOL_LENGTH) : 0;
    return length &&
           target_read(vm->target, symbol + vm_offset(vm, VM_SYMBOL_BODY), buffer_extend(out, length), length);
}

const char *symbol_text(struct vm *vm, uint64_t symbol) {
    struct buffer raw = {0}, text = {0};
    const char *copy = NULL;
    if (vm_may_copy_text(vm) && symbol_add_bytes(vm, symbol, &raw)) {
        text_add_modified_utf8(&text, (const uint8_t *)raw.data, raw.length);
        copy = vm_count_text(vm, arena_copy_text(&vm->arena, text.data, text.length));
    }
    buffer_free(&raw);
    buffer_free(&text);
    return copy;
}

const char *pool_symbol_text(struct vm *vm, uint64_t pool, uint64_t index) {
    if (!index || index >= vm_get(vm, pool, VM_POOL_LENGTH))
        return NULL;
    return symbol_text(vm, vm_word(vm, pool + vm_size_of(vm, VM_POOL) + index * 8) & ~UINT64_C(1));
}

/* Before hidden classes (15), the JVM told anonymous classes apart by a suffix that is not in their symbol. */
static const char *add_anonymous_suffix(struct vm *vm, const struct klass *klass) {
    if (klass->is_array)
        return klass->name;
    if (vm_has(vm, VM_LOADER_DATA_IS_ANONYMOUS)) {
        bool is_anonymous =
            vm_get(vm, vm_get(vm, klass->address, VM_KLASS_CLASS_LOADER_DATA), VM_LOADER_DATA_IS_ANONYMOUS);
        return is_anonymous ? arena_printf(&vm->arena, "%s/0x%016" PRIx64, klass->name, klass->address) : klass->name;
    }
    if (!vm->has.anonymous_bit_in_class)
        return klass->name;
    uint64_t flags = klass->address + vm_offset(vm, VM_KLASS_MINOR_VERSION) - MISC_FLAGS_BEFORE_MINOR_VERSION;
    if (!(target_number(vm->target, flags, 2) & MISC_IS_ANONYMOUS))
        return klass->name;
    /* The suffix is the mirror's identity hash, which exists only once the JVM has printed the name itself. */
    uint64_t mark = vm_word(vm, klass_mirror(vm, klass));
    uint64_t hash = (mark & 7) == MARK_UNLOCKED ? mark >> vm_constant(vm, VM_MARK_HASH_SHIFT) % 64 & INT32_MAX : 0;
    return hash ? arena_printf(&vm->arena, "%s/%" PRIu64, klass->name, hash) : klass->name;
}

static const char *external_name(char *name) {
    for (char *slash = name; (slash = strchr(slash, '/'));)
        *slash = '.';
    char *plus = strrchr(name, '+');
    if (plus && string_starts_with(plus, "+0x") && strspn(plus + 3, "0123456789abcdef") >= 8)
        *plus = '/';
    return name;
}

/* A refined class extends the general one. */
static void read_refinement(struct vm *vm, struct klass *klass) {
    uint64_t kind = vm_get(vm, klass->address, VM_KLASS_KIND);
    klass_record(klass)->has_flat_elements = kind == vm_constant(vm, VM_KIND_FLAT_ARRAY);
    if (klass_record(klass)->has_flat_elements || kind == vm_constant(vm, VM_KIND_REFERENCE_ARRAY))
        klass_record(klass)->general = klass->super;
}

static struct klass *decode(struct vm *vm, uint64_t address, int depth) {
    struct klass *klass = map_get(&vm->klass_by_address, address);
    if (klass || !address || address % 8 || depth > DEEPEST_HIERARCHY ||
        vm_get(vm, address, VM_KLASS_PRIMARY_SUPERS) != vm->object_klass)
        return klass;
    uint64_t super_address = vm_get(vm, address, VM_KLASS_SUPER);
    struct klass *super = decode(vm, super_address, depth + 1);
    char *name =
        super || address == vm->object_klass ? (char *)symbol_text(vm, vm_get(vm, address, VM_KLASS_NAME)) : NULL;
    if (!name)
        return NULL;
    struct klass_record *record = ARENA_NEW(&vm->arena, struct klass_record);
    record->layout_helper = (int32_t)vm_get(vm, address, VM_KLASS_LAYOUT_HELPER);
    klass = &record->klass;
    *klass = (struct klass){
        .address = address, .name = external_name(name), .super = super, .is_array = record->layout_helper < 0};
    klass->name = add_anonymous_suffix(vm, klass);
    if (vm->has.value_classes && name[0] == '[')
        read_refinement(vm, klass);
    map_put(&vm->klass_by_address, address, klass);
    return klass;
}

struct klass *klass_at(struct vm *vm, uint64_t address) {
    struct klass *known = map_get(&vm->klass_by_address, address);
    return LIKELY(known) ? known : decode(vm, address, 0);
}

uint64_t klass_mirror(struct vm *vm, const struct klass *klass) {
    return vm_get_object(vm, klass->address, VM_KLASS_JAVA_MIRROR);
}

void klass_read_module(struct vm *vm, struct klass *klass) {
    if (klass_record(klass)->has_module || !vm->has.modules)
        return;
    klass_record(klass)->has_module = true;
    uint64_t module = object_get(vm, klass_mirror(vm, klass), "java.lang.Class.module");
    uint64_t descriptor = object_get(vm, module, "java.lang.Module.descriptor");
    uint64_t version = object_get(vm, descriptor, "java.lang.module.ModuleDescriptor.version");
    klass->module = object_string(vm, object_get(vm, module, "java.lang.Module.name"));
    klass->module_version =
        object_string(vm, object_get(vm, version, "java.lang.module.ModuleDescriptor$Version.version"));
}
