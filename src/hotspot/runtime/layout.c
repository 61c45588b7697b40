#include "hotspot/runtime/layout.h"

#include "base/cstring.h"
#include "hotspot/runtime/vm.h"
#include "hotspot/runtime/vmstructs.h"

enum {
    LAST_RELEASE_BIT = 63 /* It stands for all later ones too. */
};

#define ALWAYS UINT64_MAX
#define FROM(first) (ALWAYS << (first))
#define UNTIL(last) (~FROM((last) + 1))
#define BETWEEN(first, last) (FROM(first) & UNTIL(last))

const struct entry_row entry_rows[ENTRY_COUNT] = {
#define OF(flag) .collector = (flag)
#define ENTRY(name, texts, ...) [name] = {.names = (texts), .releases = __VA_ARGS__},
#include "hotspot/runtime/rows/entries.def"
};

const struct flag_row flag_rows[XX_FLAG_COUNT] = {
#define OFF_IN(releases) .off_in = (releases)
#define ON_IN(releases) .on_in = (releases)
#define GONE_IN(releases) .gone_in = (releases)
#define FLAG(flag, ...) [flag] = {.name = __VA_ARGS__},
#include "hotspot/runtime/rows/flags.def"
};

const struct field_row field_rows[] = {
#define JAVA_FIELD(...) {__VA_ARGS__},
#include "hotspot/runtime/rows/java_fields.def"
    {0}};

bool layout_is_in(const struct vm *vm, uint64_t releases) {
    return releases >> MIN_OF((unsigned)vm->runtime.release, LAST_RELEASE_BIT) & 1;
}

static struct layout_entry resolve(const struct vmstructs *tables, const char *names) {
    for (uint8_t choice = 0; *names; choice++) {
        size_t length = strcspn(names, "|");
        const struct vmstructs_entry *found = vmstructs_find(tables, names, length);
        if (found)
            return (struct layout_entry){found->value, found->width, choice, found->is_static,
                                         found->type_name && string_equals(found->type_name, "OopHandle")};
        names += length + (names[length] == '|');
    }
    return (struct layout_entry){0};
}

struct error *layout_read(struct vm *vm) {
    struct vmstructs tables = {0};
    struct error *error = vmstructs_read(&tables, vm->libjvm);
    vm->runtime.layout.gap = NULL;
    for (size_t entry = NO_ENTRY + 1; entry < ENTRY_COUNT; entry++)
        vm->runtime.layout.entries[entry] = resolve(&tables, entry_rows[entry].names);
    vmstructs_free(&tables);
    return error;
}

void layout_require_essentials(struct vm *vm) {
    for (size_t entry = NO_ENTRY + 1; entry < ENTRY_COUNT; entry++) {
        if (entry_rows[entry].need == ESSENTIAL && !vm->runtime.layout.entries[entry].width)
            layout_miss_entry(vm, entry);
    }
}

void layout_find_capabilities(struct vm *vm) {
#define IN(releases) layout_is_in(vm, releases)
#define WITH(entry) vm_has(vm, entry)
#define CAPABILITY(name, condition) vm->runtime.has.name = (condition);
#include "hotspot/runtime/rows/capabilities.def"
}

bool layout_expects(const struct vm *vm, enum vm_entry entry) {
    const struct entry_row *row = &entry_rows[entry];
    return row->need != OPTIONAL && layout_is_in(vm, row->releases) &&
           !(row->is_frame_pointer && vm->target->arch->has_back_chain);
}

/* The warning is for a result that is shown all the same. */
static void leave_gap(struct vm *vm, const char *what) {
    vm->runtime.layout.gap = what;
    vm->runtime.before_gap = warnings_mark(vm->warnings);
    warn_partial(vm->warnings, "this JVM lacks %s; what depends on it is missing or wrong", what);
}

void layout_miss_entry(struct vm *vm, enum vm_entry entry) {
    if (!vm->runtime.layout.gap)
        leave_gap(vm, arena_printf(runtime_arena(vm), "the table entry %s", entry_rows[entry].names));
}

uint64_t layout_miss_flag(struct vm *vm, enum xx_flag flag) {
    const struct flag_row *row = &flag_rows[flag];
    if (!vm->runtime.layout.gap && !layout_is_in(vm, row->off_in | row->on_in))
        leave_gap(vm, arena_printf(runtime_arena(vm), "the flag %s", row->name));
    return layout_is_in(vm, row->on_in);
}

void layout_miss_field(struct vm *vm, const char *class_name, const char *field) {
    for (const struct field_row *row = field_rows; row->name && !vm->runtime.layout.gap; row++) {
        if (string_equals(row->name, field) && string_equals(row->class_name, class_name) &&
            layout_is_in(vm, row->releases))
            leave_gap(vm, arena_printf(runtime_arena(vm), "the field %s.%s", class_name, field));
    }
}
