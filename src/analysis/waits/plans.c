#include "analysis/waits/plans.h"

#include "base/cstring.h"

/* These lead to everything, or to nothing. */
static bool is_left_out(const struct klass *klass) {
    static const char *const names[] = {"java.lang.Class",
                                        "java.lang.ClassLoader",
                                        "java.lang.ThreadGroup",
                                        "java.lang.String",
                                        "java.lang.Module",
                                        "java.lang.Number",
                                        "java.lang.ref.Finalizer",
                                        "java.lang.ref.PhantomReference",
                                        "java.lang.reflect.Method",
                                        "java.lang.invoke.MethodType",
                                        "java.security.AccessControlContext",
                                        "jdk.internal.vm.StackChunk"};
    if (string_starts_with(klass->name, "java.util.concurrent.atomic."))
        return false;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (klass_is_a(klass, names[i]))
            return true;
    }
    return klass->is_array && klass->name[1] != 'L' && klass->name[1] != '[';
}

static bool is_followed(const struct klass *holder, const struct java_field *field) {
    if (field->access & ACC_STATIC || string_equals(holder->name, "java.lang.ref.Reference"))
        return false;
    return !string_equals(field->name, "parkBlocker") && !string_equals(field->name, "scheduler");
}

const struct plan *plans_get(struct plans *plans, struct objects *objects, struct klass *klass) {
    struct plan *plan = map_get(&plans->by_klass, (uintptr_t)klass);
    if (plan)
        return plan;
    plan = ARENA_NEW(&plans->arena, struct plan);
    map_put(&plans->by_klass, (uintptr_t)klass, plan);
    plan->is_left_out = is_left_out(klass);
    plan->is_thread = klass_is_a(klass, "java.lang.Thread");
    VECTOR(struct plan_step) steps = {0};
    for (struct klass *each = klass; each && !plan->is_left_out && !klass->is_array; each = each->super) {
        objects_read_fields(objects, each);
        for (size_t i = 0; i < each->field_count; i++) {
            const struct java_field *field = &each->fields[i];
            offset_list offsets = {0};
            if (is_followed(each, field) && field->flat)
                flat_list_references(field->flat, field->offset, &offsets);
            else if (is_followed(each, field) && field_is_reference(field))
                VECTOR_PUSH(&offsets, field->offset);
            VECTOR_EACH (offset, &offsets)
                VECTOR_PUSH(&steps, {each, field, *offset});
            VECTOR_FREE(&offsets);
        }
    }
    plan->count = steps.count;
    plan->steps = steps.count ? arena_copy(&plans->arena, steps.items, steps.count * sizeof *steps.items) : NULL;
    VECTOR_FREE(&steps);
    return plan;
}

void plans_free(struct plans *plans) {
    map_free(&plans->by_klass);
    arena_free(&plans->arena);
}
