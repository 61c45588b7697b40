/*
 * Loaded classes. They are records of the metadata cache: decoded once, and checked once in each later reading. All of
 * it needs a pause unless it says otherwise, and classes, fields and texts live as long as the snapshot.
 */
#pragma once

#include "base/access_flags.h"
#include "base/words.h"
#include "hotspot/runtime/vm.h"
#include "model/classes.h"

/* What lies behind each struct klass that this layer gives out. */
struct klass_record {
    struct klass klass;
    int32_t layout_helper; /* An instance's size, or an array's shape if negative. */
    /* Of a refined array class, which only says how elements are stored: the class that Java code sees. Else NULL. */
    struct klass *general;
    bool has_flat_elements;
    bool lacks_fields;           /* Some cannot be read. */
    bool has_fields, has_module; /* These parts are read when first asked for. */
    bool has_code_source;
    bool is_permanent;      /* It cannot be unloaded, and all that has been read of it is whole. */
    bool module_is_checked; /* In this reading. */
    bool module_is_final;
};

static inline struct klass_record *klass_record(const struct klass *klass) {
    return (struct klass_record *)klass;
}

/* NULL if no class is there. Only the header of an array leads to a refined class. */
struct klass *klass_at(struct vm *vm, uint64_t address);

static inline struct klass *klass_general(struct klass *klass) {
    return klass && klass_record(klass)->general ? klass_record(klass)->general : klass;
}

uint64_t klass_mirror(struct vm *vm, const struct klass *klass);
/* Sets `module` and `module_version`, which stay NULL for the unnamed module, and `code_source`. */
void klass_read_module(struct vm *vm, struct klass *klass);
/* Sets `fields`: those that the class itself declares. */
void klass_read_fields(struct vm *vm, struct klass *klass);
/* For klass_at(): whether the class at its address still declares the fields that were read. */
bool klass_fields_are_current(struct vm *vm, const struct klass *klass);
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
const char *symbol_text_in(struct vm *vm, uint64_t symbol, struct arena *arena);
const char *pool_symbol_text_in(struct vm *vm, uint64_t pool, uint64_t index, struct arena *arena);

static inline const char *symbol_text(struct vm *vm, uint64_t symbol) {
    return symbol_text_in(vm, symbol, snapshot_arena(vm));
}

static inline const char *pool_symbol_text(struct vm *vm, uint64_t pool, uint64_t index) {
    return pool_symbol_text_in(vm, pool, index, snapshot_arena(vm));
}

static inline unsigned klass_array_header_size(const struct klass *klass) {
    return (uint32_t)klass_record(klass)->layout_helper >> 16 & 0xff;
}

static inline unsigned klass_array_element_shift(const struct klass *klass) {
    return klass_record(klass)->layout_helper & (klass_record(klass)->has_flat_elements ? 15 : 3);
}
