/*
 * The collections of the JDK, Kotlin and Scala, read from their fields. No Java code runs, so a thread may have been
 * stopped in the middle of a change: what does not fit together is an error, and no walk is endless.
 */
#pragma once

#include "expr/expr.h"
#include "expr/types/classes.h"

enum collection_role {
    ROLE_LIST,
    ROLE_MAP,
    ROLE_OTHER,
};

/* The comments give the fields that a layout names, in order. */
enum storage {
    STORAGE_ARRAY,      /* array [size [start]]: it wraps round */
    STORAGE_DEQUE,      /* array start end */
    STORAGE_INLINE,     /* up to two elements, or a key and a value */
    STORAGE_SPARSE,     /* array size: with gaps; in a map, keys and values take turns */
    STORAGE_CHAIN,      /* first [size [is in access order]] */
    STORAGE_SKIP_LIST,  /* index comparator */
    STORAGE_BUCKETS,    /* table size */
    STORAGE_CONCURRENT, /* table count cells */
    STORAGE_TREE,       /* root size comparator */
    STORAGE_ENUM_MAP,   /* values size universe */
    STORAGE_ENUM_SET,   /* universe bits */
    STORAGE_CELLS,      /* Scala's List, which is its own first cell, or first size */
    STORAGE_NUMBERED,   /* none: as many entries as the class's name says, in fields of their own */
    STORAGE_SLICES,     /* size: Scala's Vector, with as many levels as the class's name says */
    STORAGE_TRIE,       /* root */
    STORAGE_WRAPPER,    /* collection */
    STORAGE_KEYS,       /* map */
    STORAGE_VALUES,     /* map */
    STORAGE_WINDOW,     /* list offset size */
};

enum layout_flag {
    LAYOUT_FIXED = 1,       /* Its elements must not be assigned to. */
    LAYOUT_SKIPS_NULL = 2,  /* A node with no value is a placeholder. */
    LAYOUT_BACKWARDS = 4,   /* Iteration starts at the last bucket. */
    LAYOUT_BY_IDENTITY = 8, /* Keys are compared with ==. */
};

struct layout {
    const char *class; /* Under its library's package. */
    enum collection_role role;
    enum storage storage;
    const char *fields;
    unsigned flags;
    const char *node_class;
    const char *node_fields; /* The value, the next node, and then the key. A tree has value left key right. */
};

struct collection_library {
    const char *prefix; /* Of the signatures of all its classes. */
    const char *package;
    const struct layout *layouts;
    size_t count;
};

struct collection {
    const struct collection_library *library; /* Of the outermost object. */
    uint64_t object;                          /* The innermost. */
    const struct layout
        *layout;              /* Of what is inside any wrappers. NULL if the object is no collection that is known. */
    struct expr_class *class; /* The one that the layout names. */
    struct expr_value parts[MOST_NAMED_FIELDS];
    int64_t stored;       /* How many entries the storage has. */
    int64_t offset, size; /* Those of them that belong to the object. */
    enum collection_role role;
    bool shows_keys; /* It is a set of the keys in the storage. */
    bool is_assignable, has_comparator, compares_identity;
    bool reorders_on_get;
    bool may_have_more; /* It keeps no count, and counting was given up at `size`. */
    bool is_of_scala;   /* So it has none of the methods of java.util. */
    bool is_of_jdk;     /* No subclass from elsewhere is involved. */
};

struct entry {
    struct expr_value key; /* EXPR_VOID except in a map. */
    struct expr_value value;
    struct expr_place place; /* An array element's lacks its signature. */
};

struct error *collection_open(struct expr_host *host, uint64_t object, struct expr_class *class,
                              struct collection *out);
/* Makes `size` exact, whatever that takes. */
struct error *collection_count_all(struct expr_host *host, struct collection *collection);
/* A `count` beyond the size also finds entries that the size leaves out, and then gives an error. `visit` returns
 * whether to go on. While the host defers, the walk goes on past what fails, and may skip entries. */
struct error *collection_walk(struct expr_host *host, const struct collection *collection, int64_t first, int64_t count,
                              bool (*visit)(void *context, const struct entry *entry), void *context);
/* Adds the `value` of each object in an array that may be null: how concurrent counters are kept. */
struct error *add_counter_cells(struct expr_host *host, uint64_t cells, int64_t *sum);

/* NULL for a class that is not in the package of any. */
const struct collection_library *library_of(const struct expr_class *class);
/* The digit at the end of its class's name. */
int layout_number(const struct layout *layout);
/* The name that the source has for a class whose own only tells how it is stored, as Vector2 does. Or NULL. */
const char *collection_name_in_source(const struct expr_class *class);
/* The layout of exactly that class, or NULL. */
struct error *layout_find(struct expr_host *host, struct expr_class *class, const struct layout **out);
