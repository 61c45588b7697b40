#include "hotspot/metadata/klass.h"

#include "base/cstring.h"
#include "base/text.h"
#include "hotspot/heap/object.h"
#include "hotspot/runtime/guess.h"

#include <inttypes.h>

enum {
    DEEPEST_HIERARCHY = 1000
};

bool symbol_add_bytes(struct vm *vm, uint64_t symbol, struct buffer *out) {
    size_t length = symbol ? (uint16_t)vm_get(vm, symbol, VM_SYMBOL_LENGTH) : 0;
    return length &&
           target_read(vm->target, symbol + vm_offset(vm, VM_SYMBOL_BODY), buffer_extend(out, length), length);
}

const char *symbol_text_in(struct vm *vm, uint64_t symbol, struct arena *arena) {
    struct buffer raw = {0}, text = {0};
    const char *copy = NULL;
    if (vm_may_copy_text(vm) && symbol_add_bytes(vm, symbol, &raw)) {
        text_add_modified_utf8(&text, (const uint8_t *)raw.data, raw.length);
        copy = vm_count_text(vm, arena_copy_text(arena, text.data, text.length));
    }
    buffer_free(&raw);
    buffer_free(&text);
    return copy;
}

const char *pool_symbol_text_in(struct vm *vm, uint64_t pool, uint64_t index, struct arena *arena) {
    if (!index || index >= vm_get(vm, pool, VM_POOL_LENGTH))
        return NULL;
    return symbol_text_in(vm, vm_word(vm, pool + vm_size_of(vm, VM_POOL) + index * 8) & ~UINT64_C(1), arena);
}

/* Before hidden classes (15), the JVM told anonymous classes apart by a suffix that is not in their symbol. */
static const char *add_anonymous_suffix(struct vm *vm, const struct klass *klass, struct arena *arena) {
    if (klass->is_array)
        return klass->name;
    if (vm_has(vm, VM_LOADER_DATA_IS_ANONYMOUS)) {
        bool is_anonymous =
            vm_get(vm, vm_get(vm, klass->address, VM_KLASS_CLASS_LOADER_DATA), VM_LOADER_DATA_IS_ANONYMOUS);
        return is_anonymous ? arena_printf(arena, "%s/0x%016" PRIx64, klass->name, klass->address) : klass->name;
    }
    if (!vm->runtime.has.anonymous_bit_in_class)
        return klass->name;
    uint64_t flags = klass->address + vm_offset(vm, VM_KLASS_MINOR_VERSION) - MISC_FLAGS_BEFORE_MINOR_VERSION;
    if (!(target_number(vm->target, flags, 2) & MISC_IS_ANONYMOUS))
        return klass->name;
    /* The suffix is the mirror's identity hash, which exists only once the JVM has printed the name itself. */
    uint64_t mark = vm_word(vm, klass_mirror(vm, klass));
    uint64_t hash = (mark & 7) == MARK_UNLOCKED ? mark >> vm_constant(vm, VM_MARK_HASH_SHIFT) % 64 & INT32_MAX : 0;
    return hash ? arena_printf(arena, "%s/%" PRIu64, klass->name, hash) : klass->name;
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

/* All but its fields and its module. False if no class is there. */
static bool decode(struct vm *vm, uint64_t address, struct klass *super, struct arena *arena,
                   struct klass_record *out) {
    char *name = (char *)symbol_text_in(vm, vm_get(vm, address, VM_KLASS_NAME), arena);
    if (!name)
        return false;
    int32_t layout_helper = (int32_t)vm_get(vm, address, VM_KLASS_LAYOUT_HELPER);
    *out = (struct klass_record){
        .klass = {.address = address, .name = external_name(name), .super = super, .is_array = layout_helper < 0},
        .layout_helper = layout_helper};
    out->klass.name = add_anonymous_suffix(vm, &out->klass, arena);
    if (vm->runtime.has.value_classes && name[0] == '[')
        read_refinement(vm, &out->klass);
    return true;
}

static bool is_of_boot_loader(struct vm *vm, uint64_t address) {
    uint64_t loader = vm_get(vm, address, VM_KLASS_CLASS_LOADER_DATA);
    return loader && loader == vm_get(vm, vm->runtime.object_klass, VM_KLASS_CLASS_LOADER_DATA);
}

/* The boot loader unloads nothing. But it frees a class that fails to be defined, or only served to redefine another.
 */
static bool is_permanent(struct vm *vm, const struct klass *klass) {
    for (size_t i = 0; i < klass->field_count; i++) {
        if (klass->fields[i].flat)
            return false; /* It points to the record of another class, which may be replaced. */
    }
    return !klass->is_array && is_of_boot_loader(vm, klass->address) &&
           (uint8_t)vm_get(vm, klass->address, VM_KLASS_INIT_STATE) ==
               vm_constant(vm, VM_KLASS_STATE_FULLY_INITIALIZED);
}

/* A Klass has no identity but its address, and a reloaded class often gets the same one. So the content decides. */
static bool is_current(struct vm *vm, struct klass_record *kept, struct klass *super) {
    if (kept->klass.super != super || kept->lacks_fields)
        return false;
    if (kept->is_permanent)
        return true;
    uint64_t faults = vm->target->fault_count;
    struct klass_record now;
    if (!decode(vm, kept->klass.address, super, snapshot_arena(vm), &now) ||
        !string_equals(now.klass.name, kept->klass.name) || now.layout_helper != kept->layout_helper ||
        now.general != kept->general || now.has_flat_elements != kept->has_flat_elements ||
        (kept->has_fields && !klass_fields_are_current(vm, &kept->klass)))
        return false;
    kept->is_permanent = vm_is_paused(vm) && is_permanent(vm, &kept->klass) && faults == vm->target->fault_count;
    return true;
}

struct module_name {
    const char *name, *version;
};

static struct module_name read_module(struct vm *vm, const struct klass *klass) {
    uint64_t module = object_get(vm, klass_mirror(vm, klass), "java.lang.Class.module");
    uint64_t descriptor = object_get(vm, module, "java.lang.Module.descriptor");
    uint64_t version = object_get(vm, descriptor, "java.lang.module.ModuleDescriptor.version");
    return (struct module_name){
        object_string(vm, object_get(vm, module, "java.lang.Module.name")),
        object_string(vm, object_get(vm, version, "java.lang.module.ModuleDescriptor$Version.version"))};
}

static bool is_in_module(const struct klass *klass, struct module_name module) {
    return string_equals_or_null(klass->module, module.name) &&
           string_equals_or_null(klass->module_version, module.version);
}

/* A class of the boot loader can only have got its module since, and reading a module needs such classes. */
static bool has_other_module(struct vm *vm, struct klass_record *kept) {
    if (!kept->has_module || kept->is_permanent || is_of_boot_loader(vm, kept->klass.address))
        return false;
    kept->module_is_checked = is_in_module(&kept->klass, read_module(vm, &kept->klass));
    return !kept->module_is_checked;
}

static struct klass *find(struct vm *vm, uint64_t address, int depth) {
    struct map *table = &vm->snapshot.klass_by_address;
    struct klass *known = map_get(table, address);
    if (known || !address || address % 8 || depth > DEEPEST_HIERARCHY)
        return known;
    struct klass_record *kept = metadata_cache_take(&vm->metadata, RECORD_KLASS, address), record;
    bool is_trusted = kept && kept->is_permanent;
    if (!is_trusted && vm_get(vm, address, VM_KLASS_PRIMARY_SUPERS) != vm->runtime.object_klass)
        return NULL;
    uint64_t super_address =
        is_trusted ? (kept->klass.super ? kept->klass.super->address : 0) : vm_get(vm, address, VM_KLASS_SUPER);
    struct klass *super = find(vm, super_address, depth + 1);
    if (!super && address != vm->runtime.object_klass)
        return NULL;
    if (kept && is_current(vm, kept, super)) {
        kept->module_is_checked = kept->module_is_final;
        map_put(table, address, kept);
        if (!has_other_module(vm, kept))
            return &kept->klass;
        map_remove(table, address);
    }
    if (!decode(vm, address, super, metadata_arena(vm), &record))
        return NULL;
    struct klass *klass = metadata_cache_copy(&vm->metadata, &record, sizeof record);
    map_put(table, address, klass);
    return klass;
}

struct klass *klass_at(struct vm *vm, uint64_t address) {
    struct klass *known = map_get(&vm->snapshot.klass_by_address, address);
    return LIKELY(known) ? known : find(vm, address, 0);
}

uint64_t klass_mirror(struct vm *vm, const struct klass *klass) {
    return vm_get_object(vm, klass->address, VM_KLASS_JAVA_MIRROR);
}

/* It is only a hint, so what cannot be read is no damage. The field was the JVM's own before it became the class's. */
static void read_code_source(struct vm *vm, struct klass *klass) {
    struct guess guess;
    guess_begin(vm, &guess);
    uint64_t mirror = is_of_boot_loader(vm, klass->address) ? 0 : klass_mirror(vm, klass);
    uint64_t domain = object_get(vm, mirror, "protectionDomain") ?: object_get(vm, mirror, "protection_domain");
    uint64_t location = object_get(vm, object_get(vm, domain, "codesource"), "location");
    klass->code_source = arena_copy_string(metadata_arena(vm), object_string(vm, object_get(vm, location, "file")));
    klass_record(klass)->has_code_source = true;
    guess_end(vm, &guess);
}

void klass_read_module(struct vm *vm, struct klass *klass) {
    struct klass_record *record = klass_record(klass);
    if (!record->has_code_source)
        read_code_source(vm, klass);
    if (record->module_is_checked || !vm->runtime.has.modules)
        return;
    bool was_read = record->has_module;
    record->has_module = record->module_is_checked = true;
    struct module_name module = read_module(vm, klass);
    if (is_in_module(klass, module)) {
        /* Two readings agree, so neither has met a moving object or a module that was half made. */
        record->module_is_final = record->is_permanent && module.name && module.version;
        return;
    }
    vm->metadata.made += was_read;
    klass->module = arena_copy_string(metadata_arena(vm), module.name);
    klass->module_version = arena_copy_string(metadata_arena(vm), module.version);
}
