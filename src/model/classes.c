#include "model/classes.h"

#include "base/cstring.h"

bool klass_is_a(const struct klass *klass, const char *name) {
    while (klass && !string_equals(klass->name, name))
        klass = klass->super;
    return klass;
}

bool method_is(const struct method *method, const char *holder, const char *name) {
    return string_equals(method->name, name) && string_equals(method->holder->name, holder);
}

void flat_list_fields(const struct flat_type *type, java_field_list *out) {
    size_t first = out->count;
    for (const struct klass *klass = type->klass; klass; klass = klass->super) {
        for (size_t i = klass->field_count; i--;) {
            if (!(klass->fields[i].access & ACC_STATIC) && !klass->fields[i].is_injected)
                VECTOR_PUSH(out, &klass->fields[i]);
        }
    }
    java_field_list added = {out->items + first, out->count - first, 0};
    VECTOR_REVERSE(&added);
}

void flat_list_references(const struct flat_type *type, uint32_t offset, offset_list *out) {
    java_field_list fields = {0};
    flat_list_fields(type, &fields);
    VECTOR_EACH (field, &fields) {
        if ((*field)->flat)
            flat_list_references((*field)->flat, offset + flat_field_offset(type, *field), out);
        else if (field_is_reference(*field))
            VECTOR_PUSH(out, offset + flat_field_offset(type, *field));
    }
    VECTOR_FREE(&fields);
}
