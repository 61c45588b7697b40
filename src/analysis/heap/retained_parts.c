/* The dominator tree made small enough to draw: under each part, all but the large objects are merged by class. */
#include "analysis/heap/retained_sizes.h"

enum {
    DEEPEST_PART = 10,
    LARGE_SHARE = 200,         /* An object that retains one in this many bytes stands alone. */
    LARGE_NAMESAKE_SHARE = 10, /* The same where many loaders have its class, as their number says more. */
    MOST_GROUPS = 1 << 20
};

struct group {
    uint64_t bytes, objects, instances;
    uint32_t parent, node; /* The node that retains most. */
    uint32_t shape, namesakes;
    uint32_t part; /* Its index in the result, plus one. */
};

typedef VECTOR(struct group) group_list;

static void count_namesake(struct map *seen, group_list *groups, uint32_t index, uint32_t shape) {
    uint64_t key = (uint64_t)index << 32 | shape;
    if (!map_get(seen, key)) {
        map_put(seen, key, seen);
        groups->items[index].namesakes++;
    }
}

/* A group's objects may lie under each other, as in a list. Then only the outermost count towards its size. */
static void form_groups(const struct sizes *sizes, group_list *groups) {
    const struct object_tree *tree = sizes->tree;
    uint64_t total = object_tree_bytes(tree, 0);
    struct {
        uint32_t group, end;
    } open[DEEPEST_PART + 1] = {{0, tree->count}};
    struct map by_parent_and_shape = {0}, seen = {0};
    VECTOR_PUSH(groups, {.bytes = total, .shape = UINT32_MAX});
    for (uint32_t node = 1, depth = 0; node < tree->count; node++) {
        while (node >= open[depth].end)
            depth--;
        struct namesakes namesakes = sizes->namesakes[tree->shape[node]];
        uint32_t parent = open[depth].group, shape = namesakes.first;
        uint64_t bytes = object_tree_bytes(tree, node);
        bool is_nested = groups->items[parent].shape == shape;
        if (is_nested && depth < DEEPEST_PART) {
            groups->items[parent].instances++;
            if (namesakes.are_several)
                count_namesake(&seen, groups, parent, tree->shape[node]);
        }
        if (is_nested || depth == DEEPEST_PART || !bytes)
            continue;
        bool is_large = bytes > total / (namesakes.are_several ? LARGE_NAMESAKE_SHARE : LARGE_SHARE);
        uint64_t key = (uint64_t)parent << 32 | shape;
        uint32_t index = is_large ? 0 : (uintptr_t)map_get(&by_parent_and_shape, key);
        if (!index && groups->count == MOST_GROUPS)
            continue;
        if (!index) {
            index = groups->count;
            VECTOR_PUSH(groups, {.parent = parent, .node = node, .shape = shape});
            if (!is_large)
                map_put(&by_parent_and_shape, key, (void *)(uintptr_t)index);
        }
        open[++depth].group = index;
        open[depth].end = tree->end[node];
        struct group *group = &groups->items[index];
        group->node = bytes > object_tree_bytes(tree, group->node) ? node : group->node;
        group->bytes += bytes;
        group->objects += object_tree_objects(tree, node);
        group->instances++;
        if (namesakes.are_several)
            count_namesake(&seen, groups, index, tree->shape[node]);
    }
    map_free(&seen);
    map_free(&by_parent_and_shape);
}

static int compare_groups(const void *a, const void *b) {
    const struct group *first = *(struct group *const *)a, *second = *(struct group *const *)b;
    return first->bytes != second->bytes ? COMPARE(second->bytes, first->bytes) : COMPARE(first, second);
}

void sizes_list_parts(struct sizes *sizes) {
    const struct object_tree *tree = sizes->tree;
    group_list groups = {0};
    VECTOR(struct group *) largest = {0};
    form_groups(sizes, &groups);
    for (size_t i = 1; i < groups.count; i++)
        VECTOR_PUSH(&largest, &groups.items[i]);
    /* No group is larger than its parent, or older, so each parent comes first. */
    VECTOR_SORT(&largest, compare_groups);
    for (size_t i = 0; i < MIN_OF(largest.count, sizes->limits.parts); i++) {
        struct group *group = largest.items[i];
        uint64_t address = object_tree_address(tree, group->node);
        /* Finding the edge means searching the referrer, which is worth it only for an object that stands alone. */
        bool is_large = object_tree_bytes(tree, group->node) > object_tree_bytes(tree, 0) / LARGE_SHARE;
        uint64_t referrer = is_large ? object_tree_address(tree, tree->dominator[group->node]) : 0;
        group->part = i + 1;
        VECTOR_PUSH(&sizes->out->parts, {.facts = object_facts_read(&sizes->cursor, address, referrer, REACH_STRONG),
                                         .instances = group->instances,
                                         .bytes = group->bytes,
                                         .objects = group->objects,
                                         .namesakes = MAX_OF(group->namesakes, 1),
                                         .parent = groups.items[group->parent].part,
                                         .holding = object_tree_holding(tree, group->node)});
    }
    VECTOR_FREE(&largest);
    VECTOR_FREE(&groups);
}
