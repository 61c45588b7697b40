#include "analysis/heap/retained.h"

#include "analysis/heap/retained_sizes.h"

enum {
    SHOWN_CHILDREN = 3,
    SMALLEST_SHOWN_SHARE = 100 /* One in this many bytes. */
};

struct holding sizes_holding_of(const struct sizes *sizes, uint32_t node) {
    const struct root *root = map_get(&sizes->root_by_object, sizes->tree.address[node]);
    if (root)
        return (struct holding){root, true};
    const struct root_span *span = VECTOR_FLOOR(&sizes->tree.spans, node);
    return (struct holding){span ? span->root : NULL, false};
}

static void read_own_sizes(struct sizes *sizes) {
    struct retained *out = sizes->out;
    VECTOR_EACH (shape, &sizes->cursor.heap->shapes)
        VECTOR_PUSH(&out->classes, {.shape = *shape});
    VECTOR_PUSH(&out->classes, {0}); /* For archived objects of classes that are not loaded. */
    for (uint32_t node = 1; node < sizes->tree.count; node++) {
        struct heap_object object;
        bool is_shown = heap_object_at(&sizes->cursor, sizes->tree.address[node], &object) && object.shape->is_loaded;
        sizes->shape[node] = is_shown ? object.shape->index : out->classes.count - 1;
        sizes->bytes[node] = is_shown ? object.size : 0;
        sizes->objects[node] = is_shown;
        out->classes.items[sizes->shape[node]].instances++;
        out->classes.items[sizes->shape[node]].own_bytes += sizes->bytes[node];
    }
}

static uint64_t own_loader(struct sizes *sizes, uint32_t node) {
    const struct shape *shape = sizes->out->classes.items[sizes->shape[node]].shape;
    uint64_t address = sizes->tree.address[node];
    if (shape && shape->kind == SHAPE_MIRROR)
        shape = heap_mirrored_shape(&sizes->cursor, address);
    else if (shape && shape->is_loader)
        return address;
    if (shape && shape->loader)
        return shape->loader;
    const struct root *root = sizes->tree.dominator[node] ? NULL : sizes_holding_of(sizes, node).root;
    return root && root->kind == ROOT_STATIC ? root->owner->loader : 0;
}

/* While each node still has only its own size. */
static void sum_by_loader(struct sizes *sizes) {
    struct retained *out = sizes->out;
    struct map index_by_loader = {0};
    uint32_t *owner = memory_allocate(sizes->tree.count, sizeof *owner);
    VECTOR_PUSH(&out->loaders, {.holding.is_direct = true});
    for (uint32_t node = 1; node < sizes->tree.count; node++) {
        uint64_t loader = own_loader(sizes, node);
        owner[node] = loader ? (uintptr_t)map_get(&index_by_loader, loader) : owner[sizes->tree.dominator[node]];
        if (loader && !owner[node]) {
            owner[node] = out->loaders.count;
            map_put(&index_by_loader, loader, (void *)(uintptr_t)owner[node]);
            VECTOR_PUSH(&out->loaders, {.facts = object_facts_read(&sizes->cursor, loader, 0, REACH_STRONG),
                                        .holding = sizes_holding_of(sizes, node)});
        }
        struct retained_loader *entry = &out->loaders.items[owner[node]];
        if (loader == sizes->tree.address[node])
            entry->holding = sizes_holding_of(sizes, node);
        entry->bytes += sizes->bytes[node];
        entry->objects += sizes->objects[node];
    }
    free(owner);
    map_free(&index_by_loader);
}

static void sum_up_the_tree(struct sizes *sizes) {
    sizes->first_child = memory_allocate(sizes->tree.count, sizeof(uint32_t));
    sizes->next_sibling = memory_allocate(sizes->tree.count, sizeof(uint32_t));
    for (uint32_t node = sizes->tree.count - 1; node > 0; node--) {
        uint32_t dominator = sizes->tree.dominator[node];
        sizes->bytes[dominator] += sizes->bytes[node];
        sizes->objects[dominator] += sizes->objects[node];
        sizes->next_sibling[node] = sizes->first_child[dominator];
        sizes->first_child[dominator] = node;
    }
}

/* An instance under another of its class is in that one's size already. */
static void sum_by_class(struct sizes *sizes) {
    size_t class_count = sizes->out->classes.count;
    uint32_t *open = memory_allocate(class_count, sizeof *open),
             *largest = memory_allocate(class_count, sizeof *largest);
    for (uint32_t node = sizes->first_child[0]; node;) {
        uint32_t shape = sizes->shape[node];
        if (!open[shape]++) {
            sizes->out->classes.items[shape].bytes += sizes->bytes[node];
            largest[shape] =
                !largest[shape] || sizes->bytes[node] > sizes->bytes[largest[shape]] ? node : largest[shape];
        }
        uint32_t next = sizes->first_child[node];
        for (; node && !next; node = sizes->tree.dominator[node]) {
            open[sizes->shape[node]]--;
            next = sizes->next_sibling[node];
        }
        node = next;
    }
    for (size_t shape = 0; shape < class_count; shape++)
        sizes->out->classes.items[shape].holding = sizes_holding_of(sizes, largest[shape]);
    free(open);
    free(largest);
}

struct ranked {
    uint64_t smallness; /* Sorts first for the largest. */
    uint32_t node;
};

static void list_children(struct sizes *sizes, uint32_t parent, uint32_t depth) {
    VECTOR(struct ranked) children = {0};
    size_t limit = depth ? SHOWN_CHILDREN : sizes->limits.entries;
    uint64_t smallest = depth ? sizes->bytes[0] / SMALLEST_SHOWN_SHARE : 0;
    for (uint32_t child = sizes->first_child[parent]; child; child = sizes->next_sibling[child]) {
        if (sizes->bytes[child] > smallest)
            VECTOR_PUSH(&children, {~sizes->bytes[child], child});
        if (children.count / 2 > MAX_OF(limit, 1000)) {
            VECTOR_SORT(&children, words_compare_first);
            smallest = ~children.items[(children.count = limit) - 1].smallness;
        }
    }
    VECTOR_SORT(&children, words_compare_first);
    for (size_t i = 0; i < MIN_OF(children.count, limit); i++) {
        uint32_t node = children.items[i].node;
        VECTOR_PUSH(
            &sizes->out->largest,
            {object_facts_read(&sizes->cursor, sizes->tree.address[node], sizes->tree.address[parent], REACH_STRONG),
             sizes->bytes[node], sizes->objects[node], depth, sizes_holding_of(sizes, node)});
        if (depth < sizes->limits.depth)
            list_children(sizes, node, depth + 1);
    }
    VECTOR_FREE(&children);
}

static int compare_classes(const void *a, const void *b) {
    const struct retained_class *first = a, *second = b;
    return first->bytes != second->bytes ? COMPARE(second->bytes, first->bytes)
                                         : strcmp(first->shape->klass->name, second->shape->klass->name);
}

static int compare_loaders(const void *a, const void *b) {
    return COMPARE(((const struct retained_loader *)b)->bytes, ((const struct retained_loader *)a)->bytes);
}

struct error *retained_build(struct heap *heap, const struct roots *roots, struct retained_limits limits,
                             struct retained *out) {
    struct sizes sizes = {.cursor.heap = heap, .out = out, .limits = limits};
    *out = (struct retained){0};
    TRY(object_tree_build(heap, roots, &sizes.tree));
    for (size_t i = roots->all.count; i--;)
        map_put(&sizes.root_by_object, roots->all.items[i].object, &roots->all.items[i]);
    sizes.bytes = memory_allocate(sizes.tree.count, sizeof(uint64_t));
    sizes.objects = memory_allocate(sizes.tree.count, sizeof(uint32_t));
    sizes.shape = memory_allocate(sizes.tree.count, sizeof(uint32_t));
    read_own_sizes(&sizes);
    sum_by_loader(&sizes);
    sum_up_the_tree(&sizes);
    sum_by_class(&sizes);
    list_children(&sizes, 0, 0);
    if (limits.parts)
        sizes_list_parts(&sizes);

    out->bytes = sizes.bytes[0];
    out->objects = sizes.objects[0];
    out->classes.count--;
    VECTOR_SORT(&out->classes, compare_classes);
    VECTOR_SORT(&out->loaders, compare_loaders);
    while (out->classes.count && (out->classes.count > limits.entries || !VECTOR_LAST(&out->classes)->instances))
        out->classes.count--;
    out->loaders.count = MIN_OF(out->loaders.count, limits.entries);

    void *arrays[] = {sizes.bytes, sizes.objects, sizes.shape, sizes.first_child, sizes.next_sibling};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    map_free(&sizes.root_by_object);
    object_tree_free(&sizes.tree);
    heap_cursor_free(&sizes.cursor);
    return NULL;
}

void retained_free(struct retained *retained) {
    VECTOR_FREE(&retained->largest);
    VECTOR_FREE(&retained->classes);
    VECTOR_FREE(&retained->loaders);
    VECTOR_FREE(&retained->parts);
}
