#include "hotspot/runtime/flags.h"

#include "base/cstring.h"

enum {
    MOST_FLAGS = 10000
};

static int compare_names(const void *a, const void *b) {
    return strcmp(((const struct vm_flag *)a)->name, ((const struct vm_flag *)b)->name);
}

static void index_flags(struct vm *vm) {
    VECTOR_SORT(&vm->runtime.flags, compare_names);
    for (size_t row = NO_FLAG + 1; row < XX_FLAG_COUNT; row++) {
        struct vm_flag wanted = {.name = flag_rows[row].name};
        vm->runtime.flag_by_row[row] =
            vm->runtime.flags.count
                ? bsearch(&wanted, vm->runtime.flags.items, vm->runtime.flags.count, sizeof wanted, compare_names)
                : NULL;
    }
}

void vm_flags_clear(struct vm *vm) {
    vm->runtime.flags.count = 0;
    index_flags(vm);
}

static const char *describe_origin(const struct vm *vm, uint64_t bits) {
    const char *origin = unexported_flag_origin(bits & FLAG_ORIGIN_MASK);
    bool was_given = vm->runtime.has.command_line_bit && bits & FLAG_WAS_ON_COMMAND_LINE;
    return was_given && string_equals(origin, "ergonomic") ? "command line, ergonomic" : origin;
}

struct error *vm_flags_read(struct vm *vm) {
    uint64_t row = vm_static(vm, VM_FLAGS);
    uint64_t count = vm_static(vm, VM_FLAG_COUNT);
    bool types_are_names = vm_is_wide(vm, VM_FLAG_TYPE);
    for (uint64_t i = 0; i < MIN_OF(count, MOST_FLAGS); i++, row += vm_size_of(vm, VM_FLAG)) {
        uint64_t type = vm_get(vm, row, VM_FLAG_TYPE);
        uint64_t bits = vm_get(vm, row, VM_FLAG_BITS);
        struct vm_flag flag = {
            .name = vm_c_string_in(vm, vm_get(vm, row, VM_FLAG_NAME), runtime_arena(vm)),
            .type = types_are_names ? vm_c_string_in(vm, type, runtime_arena(vm)) : unexported_flag_type(type),
            .origin = describe_origin(vm, bits),
            .address = vm_get(vm, row, VM_FLAG_ADDR),
        };
        if (flag.name && flag.type && flag.address && !(types_are_names && bits & FLAG_IS_DEBUG_ONLY))
            VECTOR_PUSH(&vm->runtime.flags, flag);
    }
    index_flags(vm);
    if (!vm->runtime.flags.count)
        return error_new(ERROR_CORRUPT, "the JVM's flags cannot be read in %s, so its objects cannot be decoded",
                         vm->target->name);
    return NULL;
}

void vm_flags_add(struct vm *vm, struct vm_flag flag) {
    VECTOR_PUSH(&vm->runtime.flags, flag);
    index_flags(vm);
}

struct flag_value vm_flag_value(struct vm *vm, const struct vm_flag *flag) {
    static const struct {
        const char *type;
        enum flag_form form;
        size_t size;
    } types[] = {
        {"bool", FLAG_BOOLEAN, 1}, {"int", FLAG_SIGNED, 4}, {"uint", FLAG_UNSIGNED, 4},  {"intx", FLAG_SIGNED, 8},
        {"double", FLAG_REAL, 8},  {"ccstr", FLAG_TEXT, 8}, {"ccstrlist", FLAG_TEXT, 8}, {NULL, FLAG_UNSIGNED, 8},
    };
    size_t i = 0;
    while (types[i].type && !string_equals(types[i].type, flag->type))
        i++;
    struct flag_value value = {.form = types[i].form,
                               .number = target_number(vm->target, flag->address, types[i].size)};
    if (value.form == FLAG_SIGNED && types[i].size == 4)
        value.number = (uint64_t)(int32_t)value.number;
    memcpy(&value.real, &value.number, sizeof value.real);
    const char *text = value.form == FLAG_TEXT ? vm_c_string(vm, value.number) : NULL;
    value.text = text ? text : "";
    return value;
}

uint64_t vm_flag_number(struct vm *vm, enum xx_flag flag) {
    return vm_has_flag(vm, flag) ? vm_flag_value(vm, vm->runtime.flag_by_row[flag]).number : layout_miss_flag(vm, flag);
}

const char *vm_flag_text(struct vm *vm, enum xx_flag flag) {
    if (vm_has_flag(vm, flag))
        return vm_flag_value(vm, vm->runtime.flag_by_row[flag]).text;
    layout_miss_flag(vm, flag);
    return "";
}
