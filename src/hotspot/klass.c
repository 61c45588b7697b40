#include "hotspot/klass.h"

#include "base/cstring.h"
#include "base/loop_guard.h"
#include "base/text.h"
#include "hotspot/object.h"

#include <inttypes.h>

enum {
    DEEPEST_HIERARCHY = 1000,
    MOST_CLASSES = 1 << 22
};

static bool add_symbol(struct vm *vm, uint64_t symbol, struct buffer *out) {
    size_t length = symbol ? (uint16_t)vm_get(vm, symbol, "Symbol::_length") : 0;
    return length &&
           target_read(vm->target, symbol + vm_offset(vm, "Symbol::_body"), buffer_extend(out, length), length);
}

const char *symbol_text(struct vm *vm, uint64_t symbol) {
    struct buffer raw = {0}, text = {0};
    const char *copy = NULL;
    if (vm_may_copy_text(vm) && add_symbol(vm, symbol, &raw)) {
        text_add_modified_utf8(&text, (const uint8_t *)raw.data, raw.length);
        copy = vm_count_text(vm, arena_copy_text(&vm->arena, text.data, text.length));
    }
    buffer_free(&raw);
    buffer_free(&text);
    return copy;
}

const char *pool_symbol_text(struct vm *vm, uint64_t pool, uint64_t index) {
    if (!index || index >= vm_get(vm, pool, "ConstantPool::_length"))
        return NULL;
    return symbol_text(vm, vm_word(vm, pool + vm_size_of(vm, "ConstantPool") + index * 8) & ~UINT64_C(1));
}

/* Before hidden classes (15), the JVM told anonymous classes apart by a suffix that is not in their symbol. */
static const char *add_anonymous_suffix(struct vm *vm, const struct klass *klass) {
    if (klass->layout_helper < 0)
        return klass->name;
    if (vm_has(vm, "ClassLoaderData::_is_anonymous|ClassLoaderData::_is_unsafe_anonymous")) {
        bool is_anonymous = vm_get(vm, vm_get(vm, klass->address, "Klass::_class_loader_data"),
                                   "ClassLoaderData::_is_anonymous|ClassLoaderData::_is_unsafe_anonymous");
        return is_anonymous ? arena_printf(&vm->arena, "%s/0x%016" PRIx64, klass->name, klass->address) : klass->name;
    }
    if (vm->release != 8)
        return klass->name;
    uint64_t flags = klass->address + vm_offset(vm, "InstanceKlass::_minor_version") - MISC_FLAGS_BEFORE_MINOR_VERSION;
    if (!(target_number(vm->target, flags, 2) & MISC_IS_ANONYMOUS))
        return klass->name;
    /* The suffix is the mirror's identity hash, which exists only once the JVM has printed the name itself. */
    uint64_t mark = vm_word(vm, klass_mirror(vm, klass));
    uint64_t hash =
        (mark & 7) == MARK_UNLOCKED ? mark >> vm_constant(vm, "markOopDesc::hash_shift") % 64 & INT32_MAX : 0;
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

static struct klass *decode(struct vm *vm, uint64_t address, int depth) {
    struct klass *klass = map_get(&vm->klass_by_address, address);
    if (klass || !address || address % 8 || depth > DEEPEST_HIERARCHY ||
        vm_get(vm, address, "Klass::_primary_supers[0]") != vm->object_klass)
        return klass;
    uint64_t super_address = vm_get(vm, address, "Klass::_super");
    struct klass *super = decode(vm, super_address, depth + 1);
    char *name =
        super || address == vm->object_klass ? (char *)symbol_text(vm, vm_get(vm, address, "Klass::_name")) : NULL;
    if (!name)
        return NULL;
    klass = ARENA_NEW(&vm->arena, struct klass);
    *klass = (struct klass){.address = address,
                            .name = external_name(name),
                            .super = super,
                            .layout_helper = (int32_t)vm_get(vm, address, "Klass::_layout_helper")};
    klass->name = add_anonymous_suffix(vm, klass);
    map_put(&vm->klass_by_address, address, klass);
    return klass;
}

struct klass *klass_at(struct vm *vm, uint64_t address) {
    struct klass *known = map_get(&vm->klass_by_address, address);
    return LIKELY(known) ? known : decode(vm, address, 0);
}

bool klass_is_a(const struct klass *klass, const char *name) {
    while (klass && !string_equals(klass->name, name))
        klass = klass->super;
    return klass;
}

uint64_t klass_mirror(struct vm *vm, const struct klass *klass) {
    return vm_get_object(vm, klass->address, "Klass::_java_mirror");
}

void klass_read_module(struct vm *vm, struct klass *klass) {
    if (klass->has_module || vm->release < 9)
        return;
    klass->has_module = true;
    uint64_t module = object_get(vm, klass_mirror(vm, klass), "java.lang.Class.module");
    uint64_t descriptor = object_get(vm, module, "java.lang.Module.descriptor");
    uint64_t version = object_get(vm, descriptor, "java.lang.module.ModuleDescriptor.version");
    klass->module = object_string(vm, object_get(vm, module, "java.lang.Module.name"));
    klass->module_version =
        object_string(vm, object_get(vm, version, "java.lang.module.ModuleDescriptor$Version.version"));
}

/* In 8 the loaders' lists are not exported, but every class hangs in the tree of subclasses, or from its element. */
bool klasses_list_by_hierarchy(struct vm *vm, word_list *out) {
    size_t first = out->count;
    struct map children = {0}, arrays = {0};
    bool is_whole = true;
    VECTOR_PUSH(out, vm->object_klass);
    for (size_t i = first; i < out->count && out->count <= MOST_CLASSES; i++) {
        uint64_t child = vm_get(vm, out->items[i], "Klass::_subklass");
        for (; child && !map_get(&children, child); child = vm_get(vm, child, "Klass::_next_sibling")) {
            map_put(&children, child, out);
            VECTOR_PUSH(out, child);
        }
        bool is_array = (int32_t)vm_get(vm, out->items[i], "Klass::_layout_helper") < 0;
        /* An array class is met both ways, and so its children are met twice. */
        is_whole &= !child || is_array;
        uint64_t array =
            vm_get(vm, out->items[i], is_array ? "ArrayKlass::_higher_dimension" : "InstanceKlass::_array_klasses");
        if (array && !map_get(&arrays, array)) {
            map_put(&arrays, array, out);
            VECTOR_PUSH(out, array);
        }
    }
    map_free(&children);
    map_free(&arrays);
    return is_whole && out->count <= MOST_CLASSES;
}

static bool list_of_loader(struct vm *vm, uint64_t loader_data, word_list *out) {
    struct loop_guard guard = {0};
    for (uint64_t klass = vm_get(vm, loader_data, "ClassLoaderData::_klasses"); loop_guard_admits(&guard, klass);
         klass = vm_get(vm, klass, "Klass::_next_link")) {
        if (out->count > MOST_CLASSES)
            return false;
        VECTOR_PUSH(out, klass);
    }
    return !guard.has_looped;
}

bool klasses_list(struct vm *vm, word_list *out) {
    uint64_t faults = vm->target->fault_count;
    bool is_whole = true;
    if (vm_has(vm, "ClassLoaderData::_klasses")) {
        struct loop_guard guard = {0};
        for (uint64_t data = vm_static(vm, "ClassLoaderDataGraph::_head"); loop_guard_admits(&guard, data);
             data = vm_get(vm, data, "ClassLoaderData::_next"))
            is_whole &= list_of_loader(vm, data, out);
        is_whole &= !guard.has_looped;
    } else {
        is_whole = klasses_list_by_hierarchy(vm, out);
    }
    words_make_set(out);
    return is_whole && faults == vm->target->fault_count;
}

uint64_t klasses_find_boot(struct vm *vm, const char *internal_name) {
    word_list candidates = {0};
    if (vm_has(vm, "ClassLoaderData::_klasses"))
        list_of_loader(vm, vm_get(vm, vm->object_klass, "Klass::_class_loader_data"), &candidates);
    else
        klasses_list_by_hierarchy(vm, &candidates);
    struct buffer name = {0};
    uint64_t found = 0;
    for (size_t i = 0; i < candidates.count && !found; i++) {
        name.length = 0;
        if (add_symbol(vm, vm_get(vm, candidates.items[i], "Klass::_name"), &name) &&
            string_equals(buffer_string(&name), internal_name))
            found = candidates.items[i];
    }
    buffer_free(&name);
    VECTOR_FREE(&candidates);
    return found;
}
