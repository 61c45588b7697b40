/* Value objects that lie flat in a field or an array: their fields alone, without a header or an address to refer to.
 */
#pragma once

#include "hotspot/metadata/klass.h"

struct flat_type {
    struct klass *klass;     /* With its fields read. */
    uint32_t payload_offset; /* Subtract it from the offsets of those fields. */
    bool is_nullable;
    uint32_t null_marker; /* The offset of a byte that is 0 for null. */
};

typedef VECTOR(uint32_t) offset_list;

bool klass_is_value_class(struct vm *vm, uint64_t klass);
/* These two give NULL for a layout that is not understood. `index` counts the fields that `holder` declares. */
const struct flat_type *flat_type_of_field(struct vm *vm, const struct klass *holder, size_t index, bool is_nullable);
const struct flat_type *flat_type_of_array(struct vm *vm, uint64_t array_klass);

/* Of one of the value's instance fields, from the start of the value. */
static inline uint32_t flat_field_offset(const struct flat_type *type, const struct java_field *field) {
    return field->offset - type->payload_offset;
}

/* Appends its instance fields, inherited ones first. */
void flat_list_fields(const struct flat_type *type, java_field_list *out);
/* Appends the offsets of the references within a value at `offset`, however deep. Those of a null value are null. */
void flat_list_references(const struct flat_type *type, uint32_t offset, offset_list *out);
