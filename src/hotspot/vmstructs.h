/* The tables in which HotSpot describes its own fields, types and constants. */
#pragma once

#include "base/map.h"
#include "target/module.h"

struct vmstructs_entry {
    const char *name;      /* "Type::field", a type or a constant. */
    uint64_t value;        /* A field's offset, a static field's address, a type's size or a constant's value. */
    uint8_t width;         /* Of a field that is a number or pointer; 8 for any other. */
    const char *type_name; /* Of a field; may be NULL. */
};

struct vmstructs {
    struct map by_hash, by_literal;
    struct arena arena;
};

struct error *vmstructs_read(struct vmstructs *tables, struct module *libjvm);
void vmstructs_free(struct vmstructs *tables);

/*
 * `names` is a string literal, since answers are remembered by its address. It holds one name, or several with `|`
 * between them, of which the first that exists is taken. NULL if none does.
 */
const struct vmstructs_entry *vmstructs_find(struct vmstructs *tables, const char *names);
