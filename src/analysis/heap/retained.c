#include "analysis/heap/retained.h"

#include "analysis/heap/class_roles.h"
#include "analysis/heap/retained_sizes.h"
#include "base/intern.h"
#include "base/parallel.h"

enum {
    LISTS = 4,
    SHOWN_CHILDREN = 3,
    DEEPEST_FOLLOWED = 24,
    FOLLOWED_SHARE = 10,
    SMALLEST_SHOWN_SHARE = 100 /* One in this many bytes. */
};

/* An instance under another of its class is in that one's size already. */
static void sum_by_class(struct sizes *sizes) {
    const struct object_tree *tree = sizes->tree;
    const struct heap *heap = sizes->cursor.heap;
    struct tally {
        uint64_t own_bytes, bytes, largest_bytes;
        uint32_t instances, counted_until, largest, namesakes;
        bool is_seen;
    } *tallies = memory_allocate(heap->shapes.count + 1, sizeof *tallies);
    for (uint32_t node = 1; node < tree->count; node++) {
        struct tally *own = &tallies[tree->shape[node]], *tally = &tallies[sizes->namesakes[tree->shape[node]].first];
        tally->namesakes += !own->is_seen;
        own->is_seen = true;
        tally->instances++;
        tally->own_bytes += object_tree_own_bytes(tree, node);
        if (node < tally->counted_until)
            continue;
        uint64_t bytes = object_tree_bytes(tree, node);
        tally->counted_until = tree->end[node];
        tally->bytes += bytes;
        if (bytes > tally->largest_bytes) {
            tally->largest_bytes = bytes;
            tally->largest = node;
        }
    }
    for (size_t i = 0; i < heap->shapes.count; i++) {
        if (tallies[i].instances)
            VECTOR_PUSH(&sizes->out->classes,
                        {heap->shapes.items[i], tallies[i].namesakes, tallies[i].instances, tallies[i].own_bytes,
                         tallies[i].bytes, object_tree_holding(tree, tallies[i].largest)});
    }
    free(tallies);
}

static uint64_t own_loader(struct sizes *sizes, uint32_t node) {
    const struct object_tree *tree = sizes->tree;
    const struct heap *heap = sizes->cursor.heap;
    const struct shape *shape = tree->shape[node] < heap->shapes.count ? heap->shapes.items[tree->shape[node]] : NULL;
    if (shape && shape->kind == SHAPE_MIRROR)
        shape = heap_mirrored_shape(&sizes->cursor, object_tree_address(tree, node));
    else if (shape && shape->is_loader)
        return object_tree_address(tree, node);
    if (shape && shape->loader)
        return shape->loader;
    const struct root *root = tree->dominator[node] ? NULL : object_tree_holding(tree, node).root;
    return root && root->kind == ROOT_STATIC ? root->owner->loader : 0;
}

/* The nodes up to `end` belong to that loader, but for those under a later owner. */
struct owner {
    uint64_t loader;
    uint32_t index, end;
};

static uint32_t index_of_loader(struct sizes *sizes, struct map *index_by_loader, uint64_t loader, uint32_t node) {
    uint32_t index = (uintptr_t)map_get(index_by_loader, loader);
    if (index)
        return index;
    map_put(index_by_loader, loader, (void *)sizes->out->loaders.count);
    VECTOR_PUSH(&sizes->out->loaders, {.facts = object_facts_read(&sizes->cursor, loader, 0, REACH_STRONG),
                                       .holding = object_tree_holding(sizes->tree, node)});
    return sizes->out->loaders.count - 1;
}

static void sum_by_loader(struct sizes *sizes) {
    const struct object_tree *tree = sizes->tree;
    struct map index_by_loader = {0};
    VECTOR(struct owner) outer = {0};
    struct owner owner = {.end = tree->count};
    VECTOR_PUSH(&sizes->out->loaders, {.holding.is_direct = true});
    for (uint32_t node = 1; node < tree->count; node++) {
        while (node >= owner.end && outer.count)
            owner = outer.items[--outer.count];
        uint64_t loader = own_loader(sizes, node), bytes = object_tree_own_bytes(tree, node);
        if (loader && loader != owner.loader) {
            VECTOR_PUSH(&outer, owner);
            owner = (struct owner){loader, index_of_loader(sizes, &index_by_loader, loader, node), tree->end[node]};
        }
        struct retained_loader *entry = &sizes->out->loaders.items[owner.index];
        if (loader && loader == object_tree_address(tree, node))
            entry->holding = object_tree_holding(tree, node);
        entry->bytes += bytes;
        entry->objects += bytes > 0;
    }
    VECTOR_FREE(&outer);
    map_free(&index_by_loader);
}

struct ranked {
    uint64_t smallness; /* Sorts first for the largest. */
    uint32_t node;
};

/* The child that retains most of the node, or 0. */
static uint32_t main_part(const struct object_tree *tree, uint32_t node) {
    OBJECT_TREE_EACH_CHILD (child, tree, node) {
        if (2 * object_tree_bytes(tree, child) > object_tree_bytes(tree, node))
            return child;
    }
    return 0;
}

/* The first link of a list holds the others, but stands out no more than they do. */
static bool has_outstanding_part(const struct object_tree *tree, uint32_t node) {
    uint32_t part = main_part(tree, node), next = part ? main_part(tree, part) : 0;
    return part && !(next && tree->shape[next] == tree->shape[part]);
}

static void list_children(struct sizes *sizes, uint32_t parent, uint32_t depth, bool wants_contents) {
    const struct object_tree *tree = sizes->tree;
    VECTOR(struct ranked) children = {0};
    size_t limit = depth ? SHOWN_CHILDREN : sizes->limits.entries;
    uint64_t smallest = depth ? object_tree_bytes(tree, 0) / SMALLEST_SHOWN_SHARE : 0;
    OBJECT_TREE_EACH_CHILD (child, tree, parent) {
        if (object_tree_bytes(tree, child) > smallest)
            VECTOR_PUSH(&children, {~object_tree_bytes(tree, child), child});
        if (children.count / 2 > MAX_OF(limit, 1000)) {
            VECTOR_SORT(&children, words_compare_first);
            smallest = ~children.items[(children.count = limit) - 1].smallness;
        }
    }
    VECTOR_SORT(&children, words_compare_first);
    for (size_t i = 0; i < MIN_OF(children.count, limit); i++) {
        uint32_t node = children.items[i].node;
        struct retained_object object = {.facts = object_facts_read(&sizes->cursor, object_tree_address(tree, node),
                                                                    object_tree_address(tree, parent), REACH_STRONG),
                                         .bytes = object_tree_bytes(tree, node),
                                         .objects = object_tree_objects(tree, node),
                                         .depth = depth,
                                         .holding = object_tree_holding(tree, node)};
        bool is_large = object.bytes >= object_tree_bytes(tree, 0) / SMALLEST_SHOWN_SHARE;
        bool has_main_part = is_large && has_outstanding_part(tree, node);
        bool goes_on = depth < sizes->limits.depth ||
                       (sizes->limits.follows_largest && has_main_part && depth < DEEPEST_FOLLOWED &&
                        object.bytes >= object_tree_bytes(tree, 0) / FOLLOWED_SHARE);
        if (wants_contents && is_large && !(has_main_part && goes_on))
            object.contents = sizes_find_contents(sizes, node);
        VECTOR_PUSH(&sizes->out->largest, object);
        if (goes_on)
            list_children(sizes, node, depth + 1, wants_contents && !object.contents.classes[0]);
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

/* Each list is a job, with a cursor of its own. */
static void fill_list(void *context, UNUSED size_t worker, size_t number) {
    struct sizes sizes = *(const struct sizes *)context;
    if (number == 0)
        sum_by_loader(&sizes);
    else if (number == 1)
        sum_by_class(&sizes);
    else if (number == 2)
        list_children(&sizes, 0, 0, true);
    else if (sizes.limits.parts)
        sizes_list_parts(&sizes);
    heap_cursor_free(&sizes.cursor);
}

static struct namesakes *find_namesakes(const struct heap *heap, bool merges) {
    struct namesakes *all = memory_allocate(heap->shapes.count + 1, sizeof *all);
    struct arena arena = {0};
    struct interner names = {0};
    for (uint32_t i = 0; i <= heap->shapes.count; i++) {
        all[i].first = i;
        if (!merges || i == heap->shapes.count)
            continue;
        const char *name = heap->shapes.items[i]->klass->name;
        struct interned *known = intern(&names, &arena, name, strlen(name));
        struct namesakes *first = known->value;
        if (first) {
            first->are_several = true;
            all[i] = *first;
        } else {
            known->value = &all[i];
        }
    }
    interner_free(&names);
    arena_free(&arena);
    return all;
}

void retained_from_tree(struct heap *heap, const struct object_tree *tree, struct retained_limits limits,
                        struct retained *out) {
    *out = (struct retained){.bytes = object_tree_bytes(tree, 0), .objects = object_tree_objects(tree, 0)};
    struct class_roles roles = {.heap = heap};
    bool *is_container = memory_allocate(heap->shapes.count + 1, sizeof *is_container);
    VECTOR_EACH (shape, &heap->shapes)
        is_container[(*shape)->index] = class_roles_of(&roles, *shape) & ROLE_CONTAINER;
    struct namesakes *namesakes = find_namesakes(heap, limits.merges_namesakes);
    parallel_for(heap->workers, LISTS, fill_list,
                 &(struct sizes){{.heap = heap}, tree, out, limits, is_container, namesakes});
    free(namesakes);
    free(is_container);
    class_roles_free(&roles);
    VECTOR_SORT(&out->classes, compare_classes);
    VECTOR_SORT(&out->loaders, compare_loaders);
    out->classes.count = MIN_OF(out->classes.count, limits.entries);
    out->loaders.count = MIN_OF(out->loaders.count, limits.entries);
}

struct error *retained_build(struct heap *heap, const struct roots *roots, struct retained_limits limits,
                             struct retained *out) {
    struct object_tree tree;
    *out = (struct retained){0};
    struct error *error = object_tree_build(heap, roots, &tree);
    if (!error)
        retained_from_tree(heap, &tree, limits, out);
    object_tree_free(&tree);
    return error;
}

void retained_free(struct retained *retained) {
    VECTOR_FREE(&retained->largest);
    VECTOR_FREE(&retained->classes);
    VECTOR_FREE(&retained->loaders);
    VECTOR_FREE(&retained->parts);
}
