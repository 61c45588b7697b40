#include "hotspot/metadata/method.h"

#include "base/cstring.h"
#include "hotspot/metadata/method_code.h"
#include "target/symbols.h"

enum {
    MOST_METHODS = 65535 + 1000
};

static const char *read_source_file(struct vm *vm, uint64_t pool, const struct klass *holder, struct arena *arena) {
    uint64_t index = vm_get(vm, vm_has(vm, VM_POOL_MAJOR_VERSION) ? pool : holder->address, VM_CLASS_SOURCE_FILE_INDEX);
    /* The pool of a redefined method is a prefix of its class's, and the index may lie beyond it. */
    const char *name = pool_symbol_text_in(vm, pool, index, arena);
    return name ? name : pool_symbol_text_in(vm, vm_get(vm, holder->address, VM_KLASS_CONSTANTS), index, arena);
}

/* False if no method is there. */
static bool decode(struct vm *vm, uint64_t address, struct arena *arena, struct method_record *out) {
    uint64_t constant_part = vm_get(vm, address, VM_METHOD_CONST_METHOD);
    uint64_t pool = vm_get(vm, constant_part, VM_CONST_METHOD_CONSTANTS);
    struct klass *holder = klass_at(vm, vm_get(vm, pool, VM_POOL_HOLDER));
    if (!holder)
        return false;
    struct method method = {
        .address = address,
        .holder = holder,
        .name = pool_symbol_text_in(vm, pool, vm_get(vm, constant_part, VM_CONST_METHOD_NAME_INDEX), arena),
        .signature = pool_symbol_text_in(vm, pool, vm_get(vm, constant_part, VM_CONST_METHOD_SIGNATURE_INDEX), arena),
        .source_file = read_source_file(vm, pool, holder, arena),
        .access = vm_get(vm, address, VM_METHOD_ACCESS_FLAGS),
        .parameter_slots = vm_get(vm, constant_part, VM_CONST_METHOD_SIZE_OF_PARAMETERS),
        .local_slots = vm_get(vm, constant_part, VM_CONST_METHOD_MAX_LOCALS),
        .code_size = vm_get(vm, constant_part, VM_CONST_METHOD_CODE_SIZE),
    };
    if (!method.name || !method.signature || method.signature[0] != '(')
        return false;
    struct method_record record = {method, .code = constant_part + vm_size_of(vm, VM_CONST_METHOD),
                                   .end = constant_part + 8 * vm_get(vm, constant_part, VM_CONST_METHOD_WORDS)};
    if (vm_get(vm, constant_part, VM_CONST_METHOD_FLAGS) & vm_constant(vm, VM_METHOD_HAS_LINE_TABLE))
        record.line_table = record.code + method.code_size;
    *out = record;
    return true;
}

/* Redefining a class frees its methods, even in the boot loader, and others then get their addresses. */
static bool is_current(struct vm *vm, const struct method_record *kept) {
    struct method_record now;
    const struct method *a = &kept->method, *b = &now.method;
    return decode(vm, a->address, snapshot_arena(vm), &now) && a->holder == b->holder && kept->code == now.code &&
           kept->line_table == now.line_table && kept->end == now.end && a->code_size == b->code_size &&
           a->access == b->access && a->parameter_slots == b->parameter_slots && a->local_slots == b->local_slots &&
           string_equals(a->name, b->name) && string_equals(a->signature, b->signature) &&
           string_equals_or_null(a->source_file, b->source_file);
}

static const struct method *find(struct vm *vm, uint64_t address) {
    struct method_record *kept = metadata_cache_take(&vm->metadata, RECORD_METHOD, address), record;
    if (!kept || !is_current(vm, kept)) {
        size_t room = metadata_arena(vm)->room;
        if (!decode(vm, address, metadata_arena(vm), &record)) {
            vm->metadata.made += room != metadata_arena(vm)->room; /* A wrong guess may have left a name there. */
            return NULL;
        }
        kept = metadata_cache_copy(&vm->metadata, &record, sizeof record);
    }
    klass_read_module(vm, kept->method.holder);
    map_put(&vm->snapshot.method_by_address, address, kept);
    return &kept->method;
}

const struct method *method_at(struct vm *vm, uint64_t address) {
    const struct method *known = map_get(&vm->snapshot.method_by_address, address);
    return LIKELY(known) || !address || address % 8 ? known : find(vm, address);
}

size_t methods_count(struct vm *vm, const struct klass *holder) {
    uint64_t count = vm_get(vm, vm_get(vm, holder->address, VM_KLASS_METHODS), VM_ARRAY_LENGTH);
    return MIN_OF(count, MOST_METHODS);
}

const struct method *methods_get(struct vm *vm, const struct klass *holder, size_t index) {
    uint64_t methods = vm_get(vm, holder->address, VM_KLASS_METHODS);
    return method_at(vm, vm_word(vm, methods + vm_offset(vm, VM_ARRAY_OF_POINTERS) + index * 8));
}

const struct method *method_described(struct vm *vm, const struct klass *holder, const char *name,
                                      const char *descriptor) {
    for (size_t i = 0, count = methods_count(vm, holder); i < count; i++) {
        const struct method *method = methods_get(vm, holder, i);
        if (method && string_equals(method->name, name) &&
            (!descriptor || string_equals(method->signature, descriptor)))
            return method;
    }
    return NULL;
}

const struct method *method_named(struct vm *vm, const struct klass *holder, const char *name) {
    return method_described(vm, holder, name, NULL);
}

/* Entries are not sorted. The first that starts at the bci counts; failing that, the last of the nearest before it. */
static int line_at(struct vm *vm, const struct method *method, uint32_t bci) {
    uint32_t best_start = 0;
    int best_line = -1;
    for (struct line_table table = method_line_table(vm, method); line_table_next(&table);) {
        if (table.bci == bci)
            return (int)table.line;
        if (table.bci < bci && table.bci >= best_start) {
            best_start = table.bci;
            best_line = (int)table.line;
        }
    }
    return best_line;
}

static bool is_same_place(const struct location *a, const struct location *b) {
    return a->kind == b->kind && a->method == b->method && a->bci == b->bci && a->line == b->line && a->pc == b->pc &&
           a->pc_is_return_address == b->pc_is_return_address &&
           (a->kind != LOCATION_STUB || string_equals(a->symbol, b->symbol));
}

/* Keys are addresses: of a bytecode, of a stub, or of a native instruction. */
static const struct location *add_location(struct vm *vm, uint64_t key, struct location_record wanted) {
    struct location_record *kept = metadata_cache_take(&vm->metadata, RECORD_LOCATION, key);
    if (!kept || kept->module_serial != wanted.module_serial || !is_same_place(&kept->location, &wanted.location)) {
        wanted.location.index = vm->metadata.location_count++;
        wanted.location.symbol = arena_copy_string(metadata_arena(vm), wanted.location.symbol);
        kept = metadata_cache_copy(&vm->metadata, &wanted, sizeof wanted);
    }
    map_put(&vm->snapshot.location_by_key, key, kept);
    return &kept->location;
}

const struct location *location_in_method(struct vm *vm, const struct method *method, int64_t bci) {
    if (bci < 0 || bci >= MAX_OF(method->code_size, 1))
        return NULL;
    uint64_t key = method_record(method)->code + bci;
    const struct location *known = map_get(&vm->snapshot.location_by_key, key);
    if (LIKELY(known && known->method == method))
        return known;
    struct location place = {
        .kind = LOCATION_JAVA, .method = method, .bci = (int)bci, .line = line_at(vm, method, bci)};
    return add_location(vm, key, (struct location_record){.location = place});
}

const struct location *location_in_stub(struct vm *vm, uint64_t stub, const char *name) {
    const struct location *known = map_get(&vm->snapshot.location_by_key, stub);
    struct location place = {.kind = LOCATION_STUB, .pc = stub, .symbol = name};
    return known ? known : add_location(vm, stub, (struct location_record){.location = place});
}

const struct location *location_in_native_code(struct vm *vm, uint64_t pc, bool is_return_address) {
    uint64_t key = is_return_address ? ~pc : pc;
    const struct location *known = map_get(&vm->snapshot.location_by_key, key);
    if (known && known->kind == LOCATION_NATIVE && known->pc == pc)
        return known;
    const struct module *module = module_at(vm->target, pc - is_return_address);
    struct location place = {.kind = LOCATION_NATIVE, .pc = pc, .pc_is_return_address = is_return_address};
    return add_location(vm, key, (struct location_record){place, module ? module->serial : 0});
}

/* The names are copied, since a library may be unloaded, and the target closed, before a result is freed. */
void locations_name_native(struct vm *vm) {
    MAP_EACH (entry, &vm->snapshot.location_by_key) {
        struct location *location = entry->value;
        uint64_t inside = location->pc - location->pc_is_return_address;
        struct module *module =
            location->kind == LOCATION_NATIVE && !location->library ? module_at(vm->target, inside) : NULL;
        if (!module)
            continue;
        uint64_t start = module->start;
        location->symbol = arena_copy_string(metadata_arena(vm), symbols_function_at(module, inside, &start));
        location->library = arena_copy_string(metadata_arena(vm), module->name);
        location->offset = location->pc - start;
    }
}
