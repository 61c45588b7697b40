#include "analysis/waits/collections.h"

#include "analysis/waits/libraries.h"
#include "base/loop_guard.h"
#include "model/field_types.h"

enum {
    MOST_SLOTS = 1 << 21,
    DEEPEST_WRAPPING = 3
};

static void add_bins(struct objects *objects, uint64_t table, map_member_list *out) {
    for (uint32_t i = 0, length = objects_length(objects, table); i < MIN_OF(length, MOST_SLOTS); i++) {
        uint64_t node = objects_element(objects, table, i);
        node = objects_get(objects, node, "java.util.concurrent.ConcurrentHashMap$TreeBin.first") ?: node;
        for (struct loop_guard guard = {0}; loop_guard_admits(&guard, node);
             node = objects_get(objects, node, "next")) {
            struct map_member member = {objects_get(objects, node, "key"),
                                        objects_get(objects, node, "value") ?: objects_get(objects, node, "val")};
            if (member.key)
                VECTOR_PUSH(out, member);
        }
    }
}

bool collection_list_map(struct objects *objects, uint64_t map, map_member_list *out) {
    const struct klass *klass = objects_class_of(objects, map);
    if (!klass_is_a(klass, "java.util.HashMap") && !klass_is_a(klass, "java.util.concurrent.ConcurrentHashMap"))
        return false;
    add_bins(objects, objects_get(objects, map, "table"), out);
    add_bins(objects, objects_get(objects, map, "nextTable"), out);
    return true;
}

static bool list_keys(struct objects *objects, uint64_t map, size_t limit, word_list *out) {
    map_member_list members = {0};
    bool is_known = collection_list_map(objects, map, &members);
    for (size_t i = 0; i < members.count && out->count < limit; i++)
        VECTOR_PUSH(out, members.items[i].key);
    VECTOR_FREE(&members);
    return is_known;
}

/* JCTools' queues go on in further arrays, and mark the place with a plain Object. */
static void list_slots(struct objects *objects, uint64_t slots, size_t limit, word_list *out) {
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, slots) && out->count < limit;) {
        uint64_t further = 0;
        uint32_t length = MIN_OF(objects_length(objects, slots), MOST_SLOTS);
        for (uint32_t i = 0; i < length && out->count < limit; i++) {
            uint64_t member = objects_element(objects, slots, i);
            const struct klass *klass = member ? objects_class_of(objects, member) : NULL;
            if (klass && klass == objects_class_of(objects, slots))
                further = member;
            else if (klass && klass->super)
                VECTOR_PUSH(out, member);
        }
        slots = further;
    }
}

static void list_nodes(struct objects *objects, uint64_t node, size_t limit, word_list *out) {
    for (struct loop_guard guard = {0}; loop_guard_admits(&guard, node) && out->count < limit;) {
        uint64_t member = objects_get(objects, node, "item");
        if (member && member != node)
            VECTOR_PUSH(out, member);
        node = objects_get(objects, node, "next");
    }
}

/* The first of these fields whose type starts or ends so. */
static const struct java_field *find_typed(struct objects *objects, uint64_t object, const char *const *names,
                                           const char *type) {
    for (; *names; names++) {
        const struct java_field *field = objects_find_field(objects, objects_class_of(objects, object), *names);
        if (field && !(field->access & ACC_STATIC) && field_type_has(objects, object, field, type))
            return field;
    }
    return NULL;
}

static bool list_members(struct objects *objects, uint64_t collection, size_t limit, int depth, word_list *out) {
    static const char *const arrays[] = {"elementData", "array",          "items",  "queue", "elements",
                                         "_elements",   "consumerBuffer", "buffer", NULL};
    static const char *const chains[] = {"head", "first", NULL};
    static const char *const maps[] = {"map", "m", NULL};
    static const char *const wrapped[] = {"queue", "delegate", NULL};
    struct klass *klass = objects_class_of(objects, collection);
    const struct java_field *field;
    if (!klass || klass->is_array)
        return false;
    if ((field = find_typed(objects, collection, arrays, "[L")))
        list_slots(objects, objects_read_field(objects, collection, field), limit, out);
    else if ((field = find_typed(objects, collection, chains, "Node;")))
        list_nodes(objects, objects_read_field(objects, collection, field), limit, out);
    else if ((field = find_typed(objects, collection, maps, "Map;")))
        return list_keys(objects, objects_read_field(objects, collection, field), limit, out);
    else if (depth < DEEPEST_WRAPPING && (field = find_typed(objects, collection, wrapped, "Queue;")))
        return list_members(objects, objects_read_field(objects, collection, field), limit, depth + 1, out);
    return field || klass_is_a(klass, "java.util.concurrent.SynchronousQueue");
}

bool collection_list(struct objects *objects, uint64_t collection, size_t limit, word_list *out) {
    return list_members(objects, collection, limit, 0, out);
}

bool collection_count(struct objects *objects, uint64_t collection, size_t *out) {
    static const char *const counts[] = {"count", "size", "_size"};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (object_has_field(objects, collection, counts[i])) {
            int64_t count = object_number(objects, collection, counts[i]);
            *out = count > 0 ? (size_t)count : 0;
            return true;
        }
    }
    word_list members = {0};
    bool is_known = collection_list(objects, collection, MOST_SLOTS, &members);
    *out = members.count;
    VECTOR_FREE(&members);
    return is_known;
}
