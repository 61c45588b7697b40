/*
 * What expressions need of some evidence beyond model/objects.h, under the same rules. Here a value that cannot be read
 * is told from 0, and one that has no address can be given. Evidence that has these serves `print` and `objects`.
 */
#pragma once

#include "model/class_list.h"
#include "model/objects.h"
#include "model/values.h"

struct value_operations {
    /* `object` is the class's mirror for a static field. */
    struct local_value (*field)(struct objects *objects, uint64_t object, const struct java_field *field);
    /* False if the object is no array, or one that is not understood. */
    bool (*length)(struct objects *objects, uint64_t array, uint32_t *out);
    /* `type` is the first letter of the elements' descriptor, with 'L' for arrays too. The index is in bounds. */
    struct local_value (*element)(struct objects *objects, uint64_t array, uint32_t index, char type);
    /* Appends a java.lang.String, or at least `enough` of its UTF-16 units. False if that cannot be read. */
    bool (*add_string)(struct objects *objects, struct local_value string, size_t enough, struct buffer *out);
    /* Whether the address lay in a part that the evidence has lost. */
    bool (*has_lost)(struct objects *objects, uint64_t address);

    /* Such as "Ljava/lang/String;" or "[I". It belongs to the reading. */
    const char *(*signature)(struct objects *objects, const struct klass *klass);
    /* Its java.lang.Class, or 0 if that cannot be read. */
    uint64_t (*mirror)(struct objects *objects, const struct klass *klass);
    /* Its ProtectionDomain, or 0. */
    uint64_t (*protection_domain)(struct objects *objects, const struct klass *klass);
    /* Gives the flags of a class that is no array, and appends its direct interfaces. False if it is damaged. */
    bool (*describe)(struct objects *objects, const struct klass *klass, uint32_t *access, klass_list *interfaces);
    /* The caller frees the list. */
    void (*list_classes)(struct objects *objects, struct class_list *out);
    /* Appends them. False if some may be missing. */
    bool (*list_array_classes)(struct objects *objects, klass_list *out);
    /* Then `describe` lists none, and marks as an interface whatever is not seen to be a class. */
    bool lacks_interfaces;
};
