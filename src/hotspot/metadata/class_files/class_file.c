#include "hotspot/metadata/class_files/rebuild.h"

#include "hotspot/metadata/klass_facts.h"

enum {
    CLASS_FLAGS = 0x7631 /* Those that the JVM specification defines; the JVM keeps its own in the others. */
};

void rebuild_fail(struct rebuild *rebuild, const char *reason) {
    if (!rebuild->failure)
        rebuild->failure = reason;
}

struct vm_array rebuild_array(struct rebuild *rebuild, uint64_t array, size_t element_size, uint32_t limit) {
    struct vm *vm = rebuild->vm;
    uint32_t length = array ? vm_get(vm, array, VM_ARRAY_LENGTH) : 0;
    if (length > limit)
        rebuild_fail(rebuild, "one of its tables has an impossible length");
    uint64_t header = element_size == 8 ? vm_offset(vm, VM_ARRAY_OF_POINTERS) : vm_offset(vm, VM_ARRAY_OF_U1);
    return (struct vm_array){array + header, rebuild->failure ? 0 : length};
}

uint16_t rebuild_class_fact(struct rebuild *rebuild, enum vm_entry entry) {
    return klass_moved_fact(rebuild->vm, rebuild->klass, entry);
}

struct constant_text rebuild_symbol(struct rebuild *rebuild, uint64_t symbol) {
    struct vm *vm = rebuild->vm;
    size_t length = vm_get(vm, symbol, VM_SYMBOL_LENGTH);
    rebuild->scratch.length = 0;
    target_read(vm->target, symbol + vm_offset(vm, VM_SYMBOL_BODY), buffer_extend(&rebuild->scratch, length), length);
    return (struct constant_text){rebuild->scratch.data, length};
}

uint16_t rebuild_check_index(struct rebuild *rebuild, uint64_t index, enum constant_tag tag) {
    if (index && pool_builder_at(&rebuild->pool, index)->tag != tag)
        rebuild_fail(rebuild, "its metadata does not agree with its constant pool");
    return index;
}

void rebuild_copy(struct rebuild *rebuild, uint64_t address, size_t size) {
    if (rebuild->body.length + size > LARGEST_CLASS)
        rebuild_fail(rebuild, "it would be larger than 64 MiB");
    else
        target_read(rebuild->vm->target, address, buffer_extend(&rebuild->body, size), size);
}

void rebuild_verbatim(struct rebuild *rebuild, struct attribute_list *list, const char *name, uint64_t array) {
    struct vm_array bytes = rebuild_array(rebuild, array, 1, LARGEST_CLASS);
    if (!bytes.length)
        return;
    attribute_begin(list, name);
    rebuild_copy(rebuild, bytes.elements, bytes.length);
    attribute_end(list);
}

static uint16_t add_class_index(struct rebuild *rebuild, uint64_t klass) {
    uint64_t name = klass ? vm_get(rebuild->vm, klass, VM_KLASS_NAME) : 0;
    uint16_t index = klass ? pool_builder_class(&rebuild->pool, rebuild_symbol(rebuild, name)) : 0;
    class_add_u2(&rebuild->body, index);
    return index;
}

static void add_declaration(struct rebuild *rebuild) {
    struct vm *vm = rebuild->vm;
    class_add_u2(&rebuild->body, vm_get(vm, rebuild->klass, VM_KLASS_ACCESS_FLAGS) & CLASS_FLAGS);
    rebuild->class_index = add_class_index(rebuild, rebuild->klass);
    add_class_index(rebuild, vm_get(vm, rebuild->klass, VM_KLASS_SUPER));
    struct vm_array interfaces =
        rebuild_array(rebuild, vm_get(vm, rebuild->klass, VM_KLASS_LOCAL_INTERFACES), 8, UINT16_MAX);
    class_add_u2(&rebuild->body, interfaces.length);
    for (size_t i = 0; i < interfaces.length; i++)
        add_class_index(rebuild, vm_word(vm, interfaces.elements + i * 8));
}

static void assemble(struct rebuild *rebuild, struct buffer *out) {
    class_add_u4(out, 0xcafebabe);
    class_add_u2(out, rebuild_class_fact(rebuild, VM_CLASS_MINOR_VERSION));
    class_add_u2(out, rebuild->major_version);
    pool_builder_write(&rebuild->pool, out);
    buffer_append(out, rebuild->body.data, rebuild->body.length);
}

struct error *class_files_check(const struct vm *vm) {
    if (!unexported_knows_opcodes(vm))
        return error_new(ERROR_UNSUPPORTED,
                         "class files cannot be rebuilt from a JDK older than 8u%d; take them from the class path",
                         OLDEST_KNOWN_UPDATE_OF_8);
    return NULL;
}

struct class_file class_file_rebuild(struct vm *vm, uint64_t klass, struct hierarchy *hierarchy) {
    REQUIRE(vm_is_paused(vm));
    uint64_t faults = vm->target->fault_count;
    struct rebuild rebuild = {.vm = vm, .klass = klass, .hierarchy = hierarchy};
    rebuild.pool_address = vm_get(vm, klass, VM_KLASS_CONSTANTS);
    rebuild.cache = vm_get(vm, rebuild.pool_address, VM_POOL_CACHE);
    rebuild.major_version = rebuild_class_fact(&rebuild, VM_CLASS_MAJOR_VERSION);
    rebuild_constants(&rebuild);
    add_declaration(&rebuild);
    rebuild_fields(&rebuild);
    rebuild_methods(&rebuild);
    rebuild_class_attributes(&rebuild);
    if (rebuild.pool.has_overflowed)
        rebuild_fail(&rebuild, "its constant pool is too large for a class file");

    struct class_file file = {.losses = rebuild.losses,
                              .has_computed_stack_maps = rebuild.has_computed_stack_maps,
                              .failure = rebuild.failure};
    if (!file.failure)
        assemble(&rebuild, &file.bytes);
    if (faults != vm->target->fault_count) {
        file.failure = "some of its metadata cannot be read";
        buffer_free(&file.bytes);
    }
    pool_builder_close(&rebuild.pool);
    buffer_free(&rebuild.body);
    buffer_free(&rebuild.scratch);
    return file;
}
