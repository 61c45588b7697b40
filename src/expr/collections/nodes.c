/* Walks over collections that are made of nodes. */
#include "base/cstring.h"
#include "expr/collections/walk.h"

#include <stdio.h>

enum {
    VALUE,
    NEXT,
    KEY,
    HASH,
    LEFT = NEXT,
    RIGHT = HASH,
};

enum {
    HASH_OF_MOVED_BIN = -1,
    HASH_OF_TREE_BIN = -2,
    DEEPEST_TREE = 64, /* A red-black tree of 2^31 nodes is no deeper. */
    MOST_RESIZES = 8,
    MOST_PLACEHOLDERS = 1 << 20,
    /* Each node of a chain needs a pass of its own, so a long one is cheaper to wait for. */
    MOST_DEFERRED_LINKS = 16,
};

static bool read_node(struct walk *walk, uint64_t node, struct expr_value *out) {
    return !walk_fails(walk,
                       object_read(walk->host, node, walk->node_class, walk->collection->layout->node_fields, out), 1);
}

static void yield_node(struct walk *walk, uint64_t node, const struct expr_value *fields) {
    const struct expr_member *field = walk->value_field;
    walk_yield(
        walk, fields[KEY], fields[VALUE],
        (struct expr_place){.kind = EXPR_IN_FIELD, .signature = field->signature, .object = node, .field = field});
}

static void fail_for_loop(struct walk *walk) {
    walk_fails(walk, error_new(ERROR_CORRUPT, "its nodes form a loop"), 0);
    walk->wanted = 0;
}

static void walk_chain(struct walk *walk, uint64_t node) {
    const struct layout *layout = walk->collection->layout;
    bool may_defer = walk->host->may_defer;
    struct expr_value fields[MOST_NAMED_FIELDS] = {0};
    for (int64_t links = 0, placeholders = 0; node && walk->wanted > 0; node = fields[NEXT].object, links++) {
        walk->host->may_defer = may_defer && links < MOST_DEFERRED_LINKS;
        bool is_read = read_node(walk, node, fields);
        walk->host->may_defer = may_defer;
        if (!is_read)
            return;
        if (!(layout->flags & LAYOUT_SKIPS_NULL) || (fields[VALUE].object && (!fields[KEY].kind || fields[KEY].object)))
            yield_node(walk, node, fields);
        else if (++placeholders > MOST_PLACEHOLDERS)
            fail_for_loop(walk);
    }
}

static void visit_bucket(struct walk *walk, const struct expr_value *slot, int32_t index UNUSED,
                         int32_t length UNUSED) {
    walk_chain(walk, slot->object);
}

static void walk_bin(struct walk *walk, uint64_t node, int32_t index, int32_t length, int resizes);

/* During a resize, a bin's entries are in two bins of the next table. */
static struct error *walk_moved_bin(struct walk *walk, uint64_t node, int32_t index, int32_t length, int resizes) {
    struct expr_value table, bin;
    int32_t new_length = 0;
    TRY(object_read(walk->host, node, NULL, "nextTable", &table));
    if (table.object)
        TRY(ASK(walk->host, array_length, table.object, &new_length));
    if (new_length / 2 != length || resizes == MOST_RESIZES)
        return error_new(ERROR_CORRUPT, "its tables do not fit together");
    for (int32_t at = index; at < 2 * length; at += length) {
        TRY(ASK(walk->host, read_elements, table.object, EXPR_OBJECT, at, 1, &bin));
        if (bin.object)
            walk_bin(walk, bin.object, at, new_length, resizes + 1);
    }
    return NULL;
}

static void walk_bin(struct walk *walk, uint64_t node, int32_t index, int32_t length, int resizes) {
    struct expr_value fields[MOST_NAMED_FIELDS];
    if (!read_node(walk, node, fields))
        return;
    if (fields[HASH].integer >= 0)
        walk_chain(walk, node);
    else if (fields[HASH].integer == HASH_OF_MOVED_BIN)
        walk_fails(walk, walk_moved_bin(walk, node, index, length, resizes), 1);
    else if (fields[HASH].integer == HASH_OF_TREE_BIN &&
             !walk_fails(walk, object_read(walk->host, node, NULL, "first", fields), 1))
        walk_chain(walk, fields[0].object);
}

static void visit_bin(struct walk *walk, const struct expr_value *slot, int32_t index, int32_t length) {
    walk_bin(walk, slot->object, index, length, 0);
}

static void walk_tree(struct walk *walk, uint64_t node, int depth) {
    struct expr_value fields[MOST_NAMED_FIELDS];
    if (!node || walk->wanted <= 0)
        return;
    if (depth > DEEPEST_TREE) {
        fail_for_loop(walk);
    } else if (read_node(walk, node, fields)) {
        walk_tree(walk, fields[LEFT].object, depth + 1);
        yield_node(walk, node, fields);
        walk_tree(walk, fields[RIGHT].object, depth + 1);
    }
}

/* Knowing the class saves asking each node for it. */
static struct error *find_node_class(struct walk *walk) {
    const struct layout *layout = walk->collection->layout;
    struct expr_class *class = walk->collection->class;
    char signature[96];
    snprintf(signature, sizeof signature, "%s%s;", library_of(class)->package, layout->node_class);
    TRY(ASK(walk->host, find_class, signature, string_starts_with(signature, "Ljava/") ? NULL : class,
            &walk->node_class));
    if (walk->node_class)
        TRY(class_find_first_field(walk->host, walk->node_class, layout->node_fields, &walk->value_field));
    return walk->value_field ? NULL : error_new(ERROR_UNSUPPORTED, "this JDK lays out its nodes in an unknown way");
}

void walk_nodes(struct walk *walk) {
    enum storage storage = walk->collection->layout->storage;
    uint64_t start = walk->collection->parts[0].object;
    if (!start || walk_fails(walk, find_node_class(walk), 0))
        return;
    if (storage == STORAGE_BUCKETS || storage == STORAGE_CONCURRENT)
        walk_slots(walk, start, 1, storage == STORAGE_BUCKETS ? visit_bucket : visit_bin);
    else if (storage == STORAGE_TREE)
        walk_tree(walk, start, 0);
    else
        walk_chain(walk, start);
}
