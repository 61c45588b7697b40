#include "model/field_types.h"

#include "base/cstring.h"
#include "model/value_operations.h"

const char UNKNOWN_FIELD_TYPE[] = "Ljava/lang/Object;";

bool field_type_has(struct objects *objects, uint64_t object, const struct java_field *field, const char *part) {
    const char *type = field->signature;
    if (type == UNKNOWN_FIELD_TYPE) {
        const struct klass *held = objects_class_of(objects, objects_read_field(objects, object, field));
        type = held ? objects->values->signature(objects, held) : part;
    }
    return string_starts_with(type, part) || string_ends_with(type, part);
}

bool field_holds_task(const struct java_field *field) {
    static const char *const names[] = {"task", "target", "runnable", "callable", "command"};
    for (size_t i = 0; field->signature == UNKNOWN_FIELD_TYPE && i < COUNT_OF(names); i++) {
        if (strcasestr(field->name, names[i]))
            return true;
    }
    return string_equals(field->signature, "Ljava/lang/Runnable;") ||
           string_equals(field->signature, "Ljava/util/concurrent/Callable;");
}
