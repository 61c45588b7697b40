#include "hotspot/heap/java_maps.h"

static bool add_bins(struct vm *vm, uint64_t table, word_list *out) {
    struct java_array bins = object_as_array(vm, table);
    uint64_t faults = vm->target->fault_count;
    for (uint32_t i = 0; i < bins.length && faults == vm->target->fault_count; i++) {
        uint64_t node = object_load(vm, bins.elements + (uint64_t)i * bins.element_size);
        if (node)
            VECTOR_PUSH(out, node);
    }
    return (!table || bins.elements) && faults == vm->target->fault_count;
}

/* Chains are followed a link at a time for all bins together, in address order, so that reads run forwards. */
static bool collect(struct vm *vm, uint64_t map, bool wants_keys, word_list *out) {
    word_list nodes = {0}, following = {0};
    struct map seen = {0};
    uint64_t table = object_get(vm, map, "table");
    bool is_whole = (!map || object_klass(vm, map)) && add_bins(vm, table, &nodes);
    for (int depth = 0; nodes.count; depth++) {
        words_make_set(&nodes);
        following.count = 0;
        VECTOR_EACH (node, &nodes) {
            /* Nearly all nodes lie within the first few links, so only deeper ones are checked for loops. */
            if (depth > 3 && map_get(&seen, *node))
                continue;
            if (depth > 3)
                map_put(&seen, *node, node);
            struct klass *klass = object_klass(vm, *node);
            is_whole &= klass != NULL;
            uint64_t resized = object_get_as(vm, *node, klass, "nextTable");
            uint64_t tree = object_get_as(vm, *node, klass, "first");
            uint64_t next = tree ? tree : object_get_as(vm, *node, klass, "next");
            if (resized && !map_get(&seen, resized)) {
                map_put(&seen, resized, node);
                is_whole &= add_bins(vm, resized, &following);
            }
            uint64_t key = object_get_as(vm, *node, klass, "key");
            if (key)
                VECTOR_PUSH(out, wants_keys ? key : *node);
            if (next)
                VECTOR_PUSH(&following, next);
        }
        word_list done = nodes;
        nodes = following;
        following = done;
    }
    VECTOR_FREE(&nodes);
    VECTOR_FREE(&following);
    map_free(&seen);
    return is_whole;
}

bool java_map_entries(struct vm *vm, uint64_t map, word_list *out) {
    return collect(vm, map, false, out);
}

bool java_key_set_members(struct vm *vm, uint64_t set, word_list *out) {
    uint64_t map = object_get(vm, set, "java.util.concurrent.ConcurrentHashMap$CollectionView.map");
    return (map || !set) && collect(vm, map, true, out);
}
