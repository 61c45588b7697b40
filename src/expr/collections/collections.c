#include "expr/collections/collections.h"

#include "base/cstring.h"

enum {
    DEEPEST_WRAPPING = 16,
    MOST_CELLS = 4096,
    MOST_COUNTED = 1 << 26,      /* So that a chain that loops ends. */
    MOST_COUNTED_REMOTELY = 101, /* Each is a round trip. */
};

struct error *add_counter_cells(struct expr_host *host, uint64_t cells, int64_t *sum) {
    int32_t length = 0;
    if (cells)
        TRY(ASK(host, array_length, cells, &length));
    if (length <= 0)
        return NULL;
    if (length > MOST_CELLS)
        return error_new(ERROR_CORRUPT, "a counter is damaged");
    struct expr_value *each = memory_allocate(length, sizeof *each);
    struct error *error = ASK(host, read_elements, cells, EXPR_OBJECT, 0, length, each);
    for (int32_t i = 0, count = error ? 0 : length; i < count; i++) {
        struct expr_value part = {0};
        struct error *unread = each[i].object ? object_read(host, each[i].object, NULL, "value", &part) : NULL;
        *sum = (int64_t)((uint64_t)*sum + part.integer);
        error_free(error ? unread : NULL); /* The first is passed on. */
        error = error ? error : unread;
    }
    free(each);
    return error;
}

static struct error *count_inline(struct expr_host *host, struct collection *collection) {
    const struct expr_value *parts = collection->parts;
    collection->stored = !parts[0].kind ? 0 : collection->layout->role == ROLE_MAP || !parts[1].object ? 1 : 2;
    if (collection->stored < 2)
        return NULL;
    /* From 15 on, a missing second element is a marker. */
    struct expr_class *holder;
    const struct expr_member *field = NULL;
    struct expr_value marker = object_value(0);
    TRY(ASK(host, find_class, "Ljava/util/ImmutableCollections;", NULL, &holder));
    if (holder)
        TRY(class_find_first_field(host, holder, "EMPTY", &field));
    if (field)
        TRY(ASK(host, read_fields, 0, &field, 1, &marker));
    collection->stored -= objects_are_same(host, marker.object, parts[1].object);
    return NULL;
}

static bool count_entry(void *context, const struct entry *entry UNUSED) {
    ++*(int64_t *)context;
    return true;
}

static struct error *count_up_to(struct expr_host *host, struct collection *collection, int64_t most) {
    struct collection uncounted = *collection;
    uncounted.stored = -1;
    collection->stored = 0;
    TRY(collection_walk(host, &uncounted, 0, most, count_entry, &collection->stored));
    collection->size = collection->stored;
    collection->may_have_more = collection->stored == most;
    return NULL;
}

static struct error *count_by_walking(struct expr_host *host, struct collection *collection) {
    return count_up_to(host, collection, host->ops->await_deferred ? MOST_COUNTED_REMOTELY : MOST_COUNTED);
}

struct error *collection_count_all(struct expr_host *host, struct collection *collection) {
    if (collection->may_have_more && collection->stored < MOST_COUNTED)
        TRY(count_up_to(host, collection, MOST_COUNTED));
    return collection->may_have_more ? error_new(ERROR_UNSUPPORTED, "it has too many entries to count, or is damaged")
                                     : NULL;
}

static struct error *count_array(struct expr_host *host, struct collection *collection) {
    struct expr_value *parts = collection->parts;
    int32_t length = 0;
    if (parts[0].object)
        TRY(ASK(host, array_length, parts[0].object, &length));
    collection->stored = length;
    if (collection->layout->storage == STORAGE_DEQUE) {
        int64_t distance = parts[2].integer - parts[1].integer;
        collection->stored = distance < 0 ? distance + length : distance;
        parts[2] = parts[1];
    }
    return NULL;
}

static struct error *count_stored(struct expr_host *host, struct collection *collection) {
    struct expr_value *parts = collection->parts;
    collection->stored = parts[1].integer;
    switch (collection->layout->storage) {
    case STORAGE_ARRAY:
        return parts[1].kind ? NULL : count_array(host, collection);
    case STORAGE_DEQUE:
        return count_array(host, collection);
    case STORAGE_INLINE:
        return count_inline(host, collection);
    case STORAGE_ENUM_SET:
        collection->stored = __builtin_popcountll(parts[1].integer);
        return NULL;
    case STORAGE_CONCURRENT:
        TRY(add_counter_cells(host, parts[2].object, &collection->stored));
        collection->stored = MAX_OF(collection->stored, 0);
        return NULL;
    case STORAGE_SKIP_LIST:
        collection->has_comparator = parts[1].object;
        if (parts[0].object)
            TRY(object_read(host, parts[0].object, NULL, "node", &parts[0]));
        return count_by_walking(host, collection);
    case STORAGE_CELLS:
        if (parts[1].kind != EXPR_OBJECT)
            return NULL;
        parts[0].object = collection->object;
        return count_by_walking(host, collection);
    case STORAGE_NUMBERED:
        collection->stored = layout_number(collection->layout);
        return NULL;
    case STORAGE_SLICES:
        collection->stored = parts[0].integer;
        return NULL;
    case STORAGE_TRIE:
        TRY(object_read(host, parts[0].object, NULL, "size", &parts[1]));
        collection->stored = parts[1].integer;
        return NULL;
    case STORAGE_TREE:
        collection->has_comparator = parts[2].object;
        return NULL;
    default:
        if (parts[1].kind == EXPR_OBJECT)
            TRY(object_read(host, parts[1].object, NULL, "value", &parts[1]));
        collection->stored = parts[1].integer;
        return parts[1].kind ? NULL : count_by_walking(host, collection);
    }
}

static struct error *open_storage(struct expr_host *host, uint64_t object, struct expr_class *class, int depth,
                                  struct collection *out);

static struct error *open_wrapped(struct expr_host *host, int depth, struct collection *out) {
    struct collection wrapper = *out;
    struct expr_class *class;
    *out = (struct collection){0};
    if (!wrapper.parts[0].object || depth == DEEPEST_WRAPPING)
        return NULL;
    TRY(ASK(host, class_of, wrapper.parts[0].object, &class));
    TRY(open_storage(host, wrapper.parts[0].object, class, depth + 1, out));
    out->role = wrapper.role;
    out->library = wrapper.library;
    out->is_of_jdk &= wrapper.is_of_jdk;
    out->is_assignable &= wrapper.is_assignable;
    out->shows_keys |= wrapper.layout->storage == STORAGE_KEYS;
    if (out->layout && wrapper.layout->storage == STORAGE_WINDOW) {
        int64_t offset = wrapper.parts[1].integer, size = wrapper.parts[2].integer;
        if (offset < 0 || size < 0 || offset + size > out->size)
            return error_new(ERROR_FAILED, "the list under this sublist has shrunk");
        out->offset += offset;
        out->size = size;
    }
    return NULL;
}

static struct error *open_storage(struct expr_host *host, uint64_t object, struct expr_class *class, int depth,
                                  struct collection *out) {
    *out = (struct collection){.class = class, .is_of_jdk = string_starts_with(class->signature, "Ljava/")};
    for (int steps = 0; !out->layout;) {
        TRY(class_step_up(host, &out->class, &steps));
        if (!out->class)
            return NULL;
        TRY(layout_find(host, out->class, &out->layout));
    }
    const struct layout *layout = out->layout;
    out->library = library_of(out->class);
    out->is_of_scala = string_equals(out->library->prefix, "Lscala/");
    out->object = object;
    out->role = layout->role;
    out->is_assignable = layout->role != ROLE_OTHER && !(layout->flags & LAYOUT_FIXED);
    out->compares_identity = layout->flags & LAYOUT_BY_IDENTITY;
    TRY(object_read(host, object, out->class, layout->fields, out->parts));
    if (layout->storage >= STORAGE_WRAPPER)
        return open_wrapped(host, depth, out);
    out->reorders_on_get = layout->storage == STORAGE_CHAIN && out->parts[2].integer;
    TRY(count_stored(host, out));
    out->size = out->stored;
    return out->size < 0 ? error_new(ERROR_CORRUPT, "its size is negative") : NULL;
}

struct error *collection_open(struct expr_host *host, uint64_t object, struct expr_class *class,
                              struct collection *out) {
    return open_storage(host, object, class, 0, out);
}
