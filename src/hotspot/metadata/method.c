#include "hotspot/metadata/method.h"

#include "base/cstring.h"
#include "hotspot/metadata/method_code.h"
#include "target/symbols.h"

enum {
    MOST_METHODS = 65535 + 1000
};

static const char *read_source_file(struct vm *vm, uint64_t pool, const struct klass *holder) {
    uint64_t index = vm_get(vm, vm_has(vm, VM_POOL_MAJOR_VERSION) ? pool : holder->address, VM_CLASS_SOURCE_FILE_INDEX);
    /* The pool of a redefined method is a prefix of its class's, and the index may lie beyond it. */
    const char *name = pool_symbol_text(vm, pool, index);
    return name ? name : pool_symbol_text(vm, vm_get(vm, holder->address, VM_KLASS_CONSTANTS), index);
}

static const struct method *decode(struct vm *vm, uint64_t address) {
    uint64_t constant_part = vm_get(vm, address, VM_METHOD_CONST_METHOD);
    uint64_t pool = vm_get(vm, constant_part, VM_CONST_METHOD_CONSTANTS);
    struct klass *holder = klass_at(vm, vm_get(vm, pool, VM_POOL_HOLDER));
    if (!holder)
        return NULL;
    struct method method = {
        .address = address,
        .holder = holder,
        .name = pool_symbol_text(vm, pool, vm_get(vm, constant_part, VM_CONST_METHOD_NAME_INDEX)),
        .signature = pool_symbol_text(vm, pool, vm_get(vm, constant_part, VM_CONST_METHOD_SIGNATURE_INDEX)),
        .source_file = read_source_file(vm, pool, holder),
        .access = vm_get(vm, address, VM_METHOD_ACCESS_FLAGS),
        .parameter_slots = vm_get(vm, constant_part, VM_CONST_METHOD_SIZE_OF_PARAMETERS),
        .local_slots = vm_get(vm, constant_part, VM_CONST_METHOD_MAX_LOCALS),
        .code_size = vm_get(vm, constant_part, VM_CONST_METHOD_CODE_SIZE),
    };
    if (!method.name || !method.signature || method.signature[0] != '(')
        return NULL;
    struct method_record record = {method, .code = constant_part + vm_size_of(vm, VM_CONST_METHOD),
                                   .end = constant_part + 8 * vm_get(vm, constant_part, VM_CONST_METHOD_WORDS)};
    if (vm_get(vm, constant_part, VM_CONST_METHOD_FLAGS) & vm_constant(vm, VM_METHOD_HAS_LINE_TABLE))
        record.line_table = record.code + method.code_size;
    klass_read_module(vm, holder);
    struct method *kept = arena_copy(&vm->arena, &record, sizeof record);
    map_put(&vm->method_by_address, address, kept);
    return kept;
}

const struct method *method_at(struct vm *vm, uint64_t address) {
    const struct method *known = map_get(&vm->method_by_address, address);
    return LIKELY(known) || !address || address % 8 ? known : decode(vm, address);
}

const struct method *method_named(struct vm *vm, const struct klass *holder, const char *name) {
    uint64_t methods = vm_get(vm, holder->address, VM_KLASS_METHODS);
    uint64_t count = vm_get(vm, methods, VM_ARRAY_LENGTH);
    for (uint64_t i = 0; i < MIN_OF(count, MOST_METHODS); i++) {
        const struct method *method = method_at(vm, vm_word(vm, methods + vm_offset(vm, VM_ARRAY_OF_POINTERS) + i * 8));
        if (method && string_equals(method->name, name))
            return method;
    }
    return NULL;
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

/* Keys are addresses: of a bytecode, of a stub, or of a native instruction. */
static struct location *add_location(struct vm *vm, uint64_t key, struct location location) {
    location.index = vm->location_count++;
    struct location *kept =
        arena_copy(&vm->arena, &(struct location_record){.location = location}, sizeof(struct location_record));
    map_put(&vm->location_by_key, key, kept);
    return kept;
}

const struct location *location_in_method(struct vm *vm, const struct method *method, int64_t bci) {
    if (bci < 0 || bci >= MAX_OF(method->code_size, 1))
        return NULL;
    const struct location *known = map_get(&vm->location_by_key, method_record(method)->code + bci);
    if (LIKELY(known && known->method == method))
        return known;
    return add_location(
        vm, method_record(method)->code + bci,
        (struct location){.kind = LOCATION_JAVA, .method = method, .bci = (int)bci, .line = line_at(vm, method, bci)});
}

const struct location *location_in_stub(struct vm *vm, uint64_t stub, const char *name) {
    const struct location *known = map_get(&vm->location_by_key, stub);
    return known ? known : add_location(vm, stub, (struct location){.kind = LOCATION_STUB, .pc = stub, .symbol = name});
}

const struct location *location_in_native_code(struct vm *vm, uint64_t pc, bool is_return_address) {
    const struct location *known = map_get(&vm->location_by_key, pc);
    if (known && known->kind == LOCATION_NATIVE && known->pc_is_return_address == is_return_address)
        return known;
    return add_location(
        vm, known ? ~pc : pc,
        (struct location){.kind = LOCATION_NATIVE, .pc = pc, .pc_is_return_address = is_return_address});
}

void locations_name_native(struct vm *vm) {
    MAP_EACH (entry, &vm->location_by_key) {
        struct location *location = entry->value;
        uint64_t inside = location->pc - location->pc_is_return_address;
        struct module *module = location->kind == LOCATION_NATIVE ? module_at(vm->target, inside) : NULL;
        if (!module)
            continue;
        uint64_t start = module->start;
        location->symbol = symbols_function_at(module, inside, &start);
        location->library = module->name;
        location->offset = location->pc - start;
    }
}
