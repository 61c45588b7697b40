#include "expr/collections/walk.h"

enum {
    LARGEST_CHUNK = 16384,
    MOST_SLOTS_CHECKED_REMOTELY = 4096,
};

static const struct expr_value no_key = {.kind = EXPR_VOID};

void walk_yield(struct walk *walk, struct expr_value key, struct expr_value value, struct expr_place place) {
    const struct collection *collection = walk->collection;
    if (walk->wanted <= 0 || walk->to_skip-- > 0)
        return;
    struct entry entry = {collection->role == ROLE_MAP ? key : no_key, collection->shows_keys ? key : value, {0}};
    if (collection->is_assignable)
        entry.place = place;
    walk->is_stopped = !walk->visit(walk->context, &entry);
    walk->wanted = walk->is_stopped ? 0 : walk->wanted - 1;
    walk->expected--;
}

bool walk_fails(struct walk *walk, struct error *error, int64_t entries) {
    if (!error)
        return false;
    error_free(walk->error ? error : NULL); /* The first is passed on. */
    walk->error = walk->error ? walk->error : error;
    int64_t skipped = MAX_OF(0, MIN_OF(walk->to_skip, entries));
    walk->to_skip -= skipped;
    walk->wanted = walk->host->may_defer ? walk->wanted - (entries - skipped) : 0;
    return true;
}

static struct expr_place element_place(uint64_t array, int32_t index) {
    return (struct expr_place){.kind = EXPR_IN_ELEMENT, .index = index, .object = array};
}

static void walk_array(struct walk *walk) {
    const struct collection *collection = walk->collection;
    uint64_t array = collection->parts[0].object;
    int32_t length = 0;
    if (!array || walk_fails(walk, ASK(walk->host, array_length, array, &length), walk->to_skip + walk->wanted))
        return;
    int64_t start = collection->parts[2].integer;
    if (collection->stored > length || start < 0 || start > length)
        return;
    int32_t index = (int32_t)((start + walk->to_skip) % length);
    struct expr_value *chunk = memory_allocate(MIN_OF(walk->wanted, LARGEST_CHUNK), sizeof *chunk);
    for (walk->to_skip = 0; walk->wanted > 0;) {
        int32_t count = (int32_t)MIN_OF(MIN_OF(walk->wanted, LARGEST_CHUNK), length - index);
        if (!walk_fails(walk, ASK(walk->host, read_elements, array, EXPR_OBJECT, index, count, chunk), count))
            for (int32_t i = 0; i < count; i++)
                walk_yield(walk, no_key, chunk[i], element_place(array, index + i));
        index = (index + count) % length;
    }
    free(chunk);
}

void walk_slots(struct walk *walk, uint64_t array, int stride,
                void (*visit)(struct walk *walk, const struct expr_value *slot, int32_t index, int32_t length)) {
    int32_t length = 0;
    if (!array || walk_fails(walk, ASK(walk->host, array_length, array, &length), walk->to_skip + walk->wanted))
        return;
    length = ALIGN_DOWN(length, stride);
    bool is_backwards = walk->collection->layout->flags & LAYOUT_BACKWARDS;
    double entries_per_slot = (double)walk->collection->stored / MAX_OF(length, 1);
    double likely = (double)(walk->to_skip + walk->wanted) / entries_per_slot;
    bool is_worth_checking =
        !walk->host->ops->await_deferred || length <= MAX_OF(MOST_SLOTS_CHECKED_REMOTELY, 4 * walk->wanted);
    int32_t size = 2 * (int32_t)MIN_OF(likely + 16, LARGEST_CHUNK / 2.0);
    struct expr_value *chunk = memory_allocate(size, sizeof *chunk);
    for (int32_t done = 0, count; done < length && walk->wanted > 0 && (walk->expected > 0 || is_worth_checking);
         done += count) {
        count = MIN_OF(size, length - done);
        int32_t first = is_backwards ? length - done - count : done;
        if (walk_fails(walk, ASK(walk->host, read_elements, array, EXPR_OBJECT, first, count, chunk),
                       (int64_t)MIN_OF(count * entries_per_slot, INT32_MAX)))
            continue;
        for (int32_t i = 0; i < count && walk->wanted > 0; i += stride) {
            int32_t at = is_backwards ? count - stride - i : i;
            if (chunk[at].object)
                visit(walk, &chunk[at], first + at, length);
        }
    }
    free(chunk);
}

/* Where null means an empty slot, a marker in a static field stands for a real null. */
static struct error *unmask_null(const struct walk *walk, const char *marker_name, struct expr_value *value) {
    const struct expr_member *field;
    struct expr_value marker = object_value(0);
    TRY(class_find_first_field(walk->host, walk->collection->class, marker_name, &field));
    if (field)
        TRY(ASK(walk->host, read_fields, 0, &field, 1, &marker));
    if (objects_are_same(walk->host, marker.object, value->object))
        value->object = 0;
    return NULL;
}

static void visit_element(struct walk *walk, const struct expr_value *slot, int32_t index UNUSED,
                          int32_t length UNUSED) {
    walk_yield(walk, no_key, *slot, (struct expr_place){0});
}

static void visit_pair(struct walk *walk, const struct expr_value *slot, int32_t index, int32_t length UNUSED) {
    struct expr_value key = slot[0];
    if (!walk_fails(walk, unmask_null(walk, "NULL_KEY", &key), 1))
        walk_yield(walk, key, slot[1], element_place(walk->collection->parts[0].object, index + 1));
}

static struct error *read_constant(const struct walk *walk, uint64_t universe, int32_t ordinal,
                                   struct expr_value *out) {
    int32_t length = 0;
    if (universe)
        TRY(ASK(walk->host, array_length, universe, &length));
    if (ordinal >= length)
        return error_new(ERROR_CORRUPT, "its enum has no constant number %d", ordinal);
    return ASK(walk->host, read_elements, universe, EXPR_OBJECT, ordinal, 1, out);
}

static void visit_enum_entry(struct walk *walk, const struct expr_value *slot, int32_t index, int32_t length UNUSED) {
    struct expr_value key = {0}, value = *slot;
    if (!walk_fails(walk, read_constant(walk, walk->collection->parts[2].object, index, &key), 1) &&
        !walk_fails(walk, unmask_null(walk, "NULL", &value), 1))
        walk_yield(walk, key, value, (struct expr_place){0});
}

static void walk_enum_set(struct walk *walk) {
    const struct expr_value *parts = walk->collection->parts;
    for (uint64_t bits = parts[1].integer; bits && walk->wanted > 0; bits &= bits - 1) {
        struct expr_value constant = {0};
        if (!walk_fails(walk, read_constant(walk, parts[0].object, __builtin_ctzll(bits), &constant), 1))
            walk_yield(walk, no_key, constant, (struct expr_place){0});
    }
}

static void walk_storage(struct walk *walk) {
    const struct collection *collection = walk->collection;
    const struct expr_value *parts = collection->parts;
    bool has_keys = collection->layout->role == ROLE_MAP;
    switch (collection->layout->storage) {
    case STORAGE_ARRAY:
    case STORAGE_DEQUE:
        walk_array(walk);
        break;
    case STORAGE_INLINE:
        for (int64_t i = 0; i < collection->stored; i++)
            walk_yield(walk, parts[0], parts[has_keys ? 1 : i], (struct expr_place){0});
        break;
    case STORAGE_SPARSE:
        walk_slots(walk, parts[0].object, has_keys ? 2 : 1, has_keys ? visit_pair : visit_element);
        break;
    case STORAGE_ENUM_MAP:
        walk_slots(walk, parts[0].object, 1, visit_enum_entry);
        break;
    case STORAGE_ENUM_SET:
        walk_enum_set(walk);
        break;
    case STORAGE_CELLS:
    case STORAGE_NUMBERED:
    case STORAGE_SLICES:
    case STORAGE_TRIE:
        walk_scala(walk);
        break;
    default:
        walk_nodes(walk);
    }
}

struct error *collection_walk(struct expr_host *host, const struct collection *collection, int64_t first, int64_t count,
                              bool (*visit)(void *context, const struct entry *entry), void *context) {
    bool is_counting = collection->stored < 0;
    int64_t expected = is_counting ? count : MIN_OF(count, collection->size - first);
    /* A node is linked before it is counted, and threads that race can lose counts for good. */
    bool may_exceed = collection->layout->node_class && !collection->may_have_more && expected >= 0;
    struct walk walk = {.host = host,
                        .collection = collection,
                        .to_skip = collection->offset + first,
                        .wanted = may_exceed ? count : expected,
                        .expected = expected,
                        .visit = visit,
                        .context = context};
    if (walk.wanted > 0)
        walk_storage(&walk);
    if (!walk.error && !is_counting && !walk.is_stopped && expected >= 0 && walk.expected)
        return error_new(ERROR_FAILED, "it has %s entries than its size says: a thread was changing it",
                         walk.expected > 0 ? "fewer" : "more");
    return walk.error;
}
