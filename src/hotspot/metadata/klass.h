/* Loaded classes, each decoded once. */
#pragma once

#include "base/access_flags.h"
#include "base/words.h"
#include "hotspot/runtime/vm.h"

struct java_field {
    const char *name, *signature;
    uint32_t offset; /* In the instance, or in the class's mirror if static. */
    uint16_t access;
    bool is_injected;             /* By the VM; Java code does not see it. */
    const struct flat_type *flat; /* If a value object lies in the field itself, which is then no reference. */
};

typedef VECTOR(const struct java_field *) java_field_list;

static inline bool field_is_reference(const struct java_field *field) {
    return (field->signature[0] == 'L' || field->signature[0] == '[') && !field->flat;
}

struct klass {
    uint64_t address;
    const char *name; /* As Class.getName() gives it. */
    struct klass *super;
    int32_t layout_helper; /* An instance's size, or an array's shape if negative. */
    /* Of a refined array class, which only says how elements are stored: the class that Java code sees. Else NULL. */
    struct klass *general;
    bool has_flat_elements;

    bool lacks_fields;           /* Some cannot be read. */
    bool has_fields, has_module; /* These parts are read when first asked for. */
    struct java_field *fields;
    size_t field_count;
    const char *module, *module_version;
};

typedef VECTOR(struct klass *) klass_list;

/* NULL if no class is there. Only the header of an array leads to a refined class. */
struct klass *klass_at(struct vm *vm, uint64_t address);

static inline struct klass *klass_general(struct klass *klass) {
    return klass && klass->general ? klass->general : klass;
}

bool klass_is_a(const struct klass *klass, const char *name);
uint64_t klass_mirror(struct vm *vm, const struct klass *klass);
/* Sets `module` and `module_version`, which stay NULL for the unnamed module. */
void klass_read_module(struct vm *vm, struct klass *klass);
/* Sets `fields`: those that the class itself declares. */
void klass_read_fields(struct vm *vm, struct klass *klass);
/*
 * `name` is a string literal: "java.lang.Thread.name" for the field declared by that class among this one and its
 * ancestors, or a bare "name" for the nearest. NULL if there is none, which leaves a gap in the vm if the field is
 * among those of runtime/rows/java_fields.def.
 */
const struct java_field *klass_field(struct vm *vm, struct klass *klass, const char *name);

/* The address of every loaded class. Returns false if a list was broken. */
bool klasses_list(struct vm *vm, word_list *out);
/* The same decoded, without those that are still being defined. Warns and returns false if any may be missing. */
bool klasses_read(struct vm *vm, klass_list *out);
/* The addresses from the tree of subclasses, unsorted. It may lack a class that is being defined. */
bool klasses_list_by_hierarchy(struct vm *vm, word_list *out);
/* By its name with slashes. Safe while the process runs, as boot classes are never unloaded. 0 if not loaded. */
uint64_t klasses_find_boot(struct vm *vm, const char *internal_name);

/* Appends a Symbol as it is, in modified UTF-8. False if it is unreadable. */
bool symbol_add_bytes(struct vm *vm, uint64_t symbol, struct buffer *out);
/* The text of a Symbol; NULL if unreadable. */
const char *symbol_text(struct vm *vm, uint64_t symbol);
const char *pool_symbol_text(struct vm *vm, uint64_t pool, uint64_t index);

static inline unsigned klass_array_header_size(const struct klass *klass) {
    return (uint32_t)klass->layout_helper >> 16 & 0xff;
}

static inline unsigned klass_array_element_shift(const struct klass *klass) {
    return klass->layout_helper & (klass->has_flat_elements ? 15 : 3);
}
