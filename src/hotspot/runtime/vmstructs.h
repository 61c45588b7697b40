/*
 * The tables in which HotSpot describes its own fields, types and constants. Readers use runtime/layout.h. They need no
 * pause. Entries live until the tables are freed, which the caller does on failure too.
 */
#pragma once

#include "base/map.h"
#include "target/module.h"

struct vmstructs_entry {
    const char *name; /* "Type::field", a type or a constant. */
    uint64_t value;   /* A field's offset, a static field's address, a type's size or a constant's value. */
    uint8_t width;    /* Of a field that is a number or pointer; 8 for any other. */
    bool is_static;
    const char *type_name; /* Of a field; may be NULL. */
};

struct vmstructs {
    struct map by_hash;
    struct arena arena;
};

struct error *vmstructs_read(struct vmstructs *tables, struct module *libjvm);
void vmstructs_free(struct vmstructs *tables);

/* NULL if there is none of that name. */
const struct vmstructs_entry *vmstructs_find(const struct vmstructs *tables, const char *name, size_t length);
