/* Prints what each row of the layout table comes to in a JVM: its kind, what it expects, what is there, and its name.
 */
#include "base/cstring.h"
#include "hotspot/metadata/klass.h"
#include "hotspot/runtime/flags.h"
#include "hotspot/runtime/self_check.h"

#include <stdio.h>

static void check(struct error *error) {
    if (error) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static void print_entries(struct vm *vm) {
    for (size_t entry = NO_ENTRY + 1; entry < ENTRY_COUNT; entry++) {
        const struct entry_row *row = &entry_rows[entry];
        const struct layout_entry *found = &vm->runtime.layout.entries[entry];
        bool is_expected = layout_is_in(vm, row->releases) && (!row->collector || vm_has_flag(vm, row->collector));
        const char *absence = row->need == OPTIONAL ? "either" : "absent";
        printf("entry\t%s\t%d\t%s\n", is_expected ? "present" : absence, found->width ? found->choice : -1, row->names);
    }
}

static void print_flags(struct vm *vm) {
    for (size_t flag = NO_FLAG + 1; flag < XX_FLAG_COUNT; flag++) {
        const struct flag_row *row = &flag_rows[flag];
        /* A flag that was added can come to the updates of an older release. */
        const char *absence = row->off_in & 1 && layout_is_in(vm, row->off_in) ? "either" : "absent";
        printf("flag\t%s\t%d\t%s\n", layout_is_in(vm, row->off_in | row->on_in | row->gone_in) ? absence : "present",
               vm_has_flag(vm, flag) ? 0 : -1, row->name);
    }
}

static bool declares(struct vm *vm, const klass_list *klasses, const struct field_row *row) {
    VECTOR_EACH (klass, klasses) {
        if (!string_equals((*klass)->name, row->class_name))
            continue;
        klass_read_fields(vm, *klass);
        for (size_t i = 0; i < (*klass)->field_count; i++) {
            if (string_equals((*klass)->fields[i].name, row->name))
                return true;
        }
    }
    return false;
}

static void print_fields(struct vm *vm) {
    klass_list klasses = {0};
    klasses_read(vm, &klasses);
    for (const struct field_row *row = field_rows; row->name; row++) {
        const char *absence = row->releases & 1 ? "absent" : "either"; /* As with flags. */
        printf("field\t%s\t%d\t%s.%s\n", layout_is_in(vm, row->releases) ? "present" : absence,
               declares(vm, &klasses, row) ? 0 : -1, row->class_name, row->name);
    }
    VECTOR_FREE(&klasses);
}

int main(int count, char **arguments) {
    struct warnings warnings = {0};
    struct target *target;
    struct vm *vm;
    if (count != 2)
        return 2;
    check(target_open(arguments[1], NULL, &warnings, &target));
    check(vm_open(target, &vm));
    check(vm_prepare(vm));
    const char *problem = self_check(vm);
    check(problem ? error_new(ERROR_FAILED, "the self-check fails at %s", problem) : NULL);
    check(vm_pause(vm));
    print_entries(vm);
    print_flags(vm);
    print_fields(vm);
    check(vm_resume(vm));
    vm_close(vm);
    target_close(target);
    warnings_free(&warnings);
    return 0;
}
