/*
 * Value objects that lie flat in a field or an array: their fields alone, without a header or an address to refer to.
 * Under a pause. A type lives as long as the snapshot.
 */
#pragma once

#include "hotspot/metadata/klass.h"

bool klass_is_value_class(struct vm *vm, uint64_t klass);
/* These two give NULL for a layout that is not understood. `index` counts the fields that `holder` declares. */
const struct flat_type *flat_type_of_field(struct vm *vm, const struct klass *holder, size_t index, bool is_nullable);
const struct flat_type *flat_type_of_array(struct vm *vm, uint64_t array_klass);
