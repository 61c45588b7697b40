/* Walks over the immutable collections of Scala, which are like none of the JDK's. */
#include "base/cstring.h"
#include "expr/collections/walk.h"

#include <stdio.h>

enum {
    BRANCHING = 32,
    DEEPEST_TRIE = 8,
};

static const struct expr_value no_key = {.kind = EXPR_VOID};

/* The way from one node to the next is waited for, and only what is done with an entry may be deferred. */
struct descent {
    struct walk *walk;
    bool may_defer;
};

static void yield(const struct descent *descent, struct expr_value key, struct expr_value value) {
    descent->walk->host->may_defer = descent->may_defer;
    walk_yield(descent->walk, key, value, (struct expr_place){0});
    descent->walk->host->may_defer = false;
}

static struct error *damaged(void) {
    return error_new(ERROR_CORRUPT, "its nodes do not fit together");
}

static struct error *walk_cells(const struct descent *descent, uint64_t cell) {
    struct expr_host *host = descent->walk->host;
    while (cell && descent->walk->wanted > 0) {
        struct expr_class *class;
        struct expr_value fields[MOST_NAMED_FIELDS];
        bool is_cell;
        TRY(ASK(host, class_of, cell, &class));
        TRY(class_has_fields(host, class, "head", &is_cell));
        if (!is_cell)
            break;
        TRY(object_read(host, cell, class, descent->walk->collection->layout->node_fields, fields));
        yield(descent, no_key, fields[0]);
        cell = fields[1].object;
    }
    return NULL;
}

/* A field that a nested class reads has its class's name before its own. Gives EXPR_VOID if there is none. */
static struct error *read_numbered(const struct descent *descent, const char *stem, int number,
                                   struct expr_value *out) {
    const struct collection *collection = descent->walk->collection;
    char name[16];
    snprintf(name, sizeof name, "%s%d", stem, number);
    *out = no_key;
    for (size_t i = 0; i < collection->class->field_count; i++) {
        const struct expr_member *field = &collection->class->fields[i];
        if (string_ends_with(field->name, name))
            return ASK(descent->walk->host, read_fields, collection->object, &field, 1, out);
    }
    return NULL;
}

static struct error *walk_numbered_fields(const struct descent *descent) {
    const struct collection *collection = descent->walk->collection;
    bool is_map = collection->layout->role == ROLE_MAP;
    for (int number = 1; number <= collection->stored; number++) {
        struct expr_value key = no_key, value;
        if (is_map)
            TRY(read_numbered(descent, "key", number, &key));
        TRY(read_numbered(descent, is_map ? "value" : "elem", number, &value));
        if (value.kind != EXPR_OBJECT)
            return damaged();
        yield(descent, key, value);
    }
    return NULL;
}

/* The caller frees the items in any case. */
static struct error *read_array(struct expr_host *host, uint64_t array, int32_t most, struct expr_value **items,
                                int32_t *length) {
    *length = 0;
    *items = memory_allocate(most, sizeof **items);
    if (array)
        TRY(ASK(host, array_length, array, length));
    if (!array || *length < 0 || *length > most)
        return damaged();
    return *length ? ASK(host, read_elements, array, EXPR_OBJECT, 0, *length, *items) : NULL;
}

/* Arrays within arrays, of which all but the outermost are full. */
static struct error *walk_slice(const struct descent *descent, uint64_t array, int levels) {
    struct walk *walk = descent->walk;
    struct expr_value *items = NULL;
    int32_t length = 0;
    struct error *error = walk->wanted > 0 ? read_array(walk->host, array, 2 * BRANCHING, &items, &length) : NULL;
    int64_t below_each = INT64_C(1) << 5 * (levels - 1);
    for (int32_t i = 0; i < length && !error && walk->wanted > 0; i++) {
        if (walk->to_skip >= below_each)
            walk->to_skip -= below_each;
        else if (levels == 1)
            yield(descent, no_key, items[i]);
        else
            error = walk_slice(descent, items[i].object, levels - 1);
    }
    free(items);
    return error;
}

/* Its slices get deeper towards the middle: prefix1, prefix2, data3, suffix2, suffix1. */
static struct error *walk_vector(const struct descent *descent) {
    const struct collection *collection = descent->walk->collection;
    int deepest = layout_number(collection->layout);
    for (int slice = 1; slice < 2 * deepest; slice++) {
        int levels = MIN_OF(slice, 2 * deepest - slice);
        struct expr_value array;
        char name[24];
        snprintf(name, sizeof name, "%s%d", slice < deepest ? "prefix" : slice > deepest ? "suffix" : "data", levels);
        TRY(object_read(descent->walk->host, collection->object, collection->class, name, &array));
        TRY(walk_slice(descent, array.object, levels));
    }
    return NULL;
}

static bool yield_colliding(void *context, const struct entry *entry) {
    const struct descent *descent = context;
    struct walk *walk = descent->walk;
    struct expr_value pair[MOST_NAMED_FIELDS] = {no_key, entry->value};
    if (walk->collection->layout->role == ROLE_MAP &&
        walk_fails(walk, object_read(walk->host, entry->value.object, NULL, "_1 _2", pair), 1))
        return false;
    yield(descent, pair[0], pair[1]);
    return walk->wanted > 0;
}

/* Keys with one hash code are in a Vector, and those of a map as pairs with their values. */
static struct error *walk_collisions(struct descent *descent, uint64_t node) {
    struct expr_host *host = descent->walk->host;
    struct expr_value content;
    struct expr_class *class;
    struct collection vector;
    TRY(object_read(host, node, NULL, "content", &content));
    if (!content.object)
        return damaged();
    TRY(ASK(host, class_of, content.object, &class));
    if (!string_starts_with(class->signature, "Lscala/collection/immutable/Vector"))
        return damaged();
    TRY(collection_open(host, content.object, class, &vector));
    return vector.layout ? collection_walk(host, &vector, 0, vector.size, yield_colliding, descent) : damaged();
}

/* A node's array has its own entries from the start, and the nodes below it from the end. */
static struct error *walk_trie(struct descent *descent, uint64_t node, int depth) {
    struct walk *walk = descent->walk;
    struct expr_class *class;
    struct expr_value fields[MOST_NAMED_FIELDS], *items = NULL;
    if (!node || depth > DEEPEST_TRIE)
        return damaged();
    TRY(ASK(walk->host, class_of, node, &class));
    if (strstr(class->signature, "/HashCollision"))
        return walk_collisions(descent, node);
    TRY(object_read(walk->host, node, class, "dataMap nodeMap content size", fields));
    if (fields[3].integer <= 0)
        return NULL;
    if (walk->to_skip >= fields[3].integer) {
        walk->to_skip -= fields[3].integer;
        return NULL;
    }
    int stride = walk->collection->layout->role == ROLE_MAP ? 2 : 1;
    int32_t own = stride * __builtin_popcount((uint32_t)fields[0].integer), length;
    struct error *error = read_array(walk->host, fields[2].object, 2 * BRANCHING, &items, &length);
    if (!error && length != own + __builtin_popcount((uint32_t)fields[1].integer))
        error = damaged();
    for (int32_t i = 0; i < own && !error; i += stride)
        yield(descent, items[i], items[i + stride - 1]);
    for (int32_t i = length - 1; i >= own && !error && walk->wanted > 0; i--)
        error = walk_trie(descent, items[i].object, depth + 1);
    free(items);
    return error;
}

void walk_scala(struct walk *walk) {
    const struct collection *collection = walk->collection;
    enum storage storage = collection->layout->storage;
    struct descent descent = {walk, walk->host->may_defer};
    walk->host->may_defer = false;
    struct error *error = storage == STORAGE_CELLS      ? walk_cells(&descent, collection->parts[0].object)
                          : storage == STORAGE_NUMBERED ? walk_numbered_fields(&descent)
                          : storage == STORAGE_SLICES   ? walk_vector(&descent)
                                                        : walk_trie(&descent, collection->parts[0].object, 0);
    walk_fails(walk, error, 0);
    walk->host->may_defer = descent.may_defer;
}
