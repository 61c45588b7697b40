/* What an object's retained size is made of, where no single part of it stands out. */
#include "analysis/heap/retained_sizes.h"

enum {
    SAMPLED_MEMBERS = 256 /* These stand for all, in what the members hold in turn. */
};

typedef VECTOR(uint32_t) node_list;

/* Of the outermost objects under the nodes that are neither parts of collections nor of the class `skipped`. */
static uint32_t largest_class_under(struct sizes *sizes, const node_list *nodes, uint32_t skipped, uint64_t *bytes) {
    const struct object_tree *tree = sizes->tree;
    const struct heap *heap = sizes->cursor.heap;
    uint64_t *by_shape = memory_allocate(heap->shapes.count + 1, sizeof *by_shape);
    uint32_t largest = heap->shapes.count;
    VECTOR_EACH (top, nodes) {
        for (uint32_t node = *top + 1; node < tree->end[*top];) {
            uint32_t shape = tree->shape[node];
            if (shape == skipped || sizes->is_container[shape]) {
                node++;
                continue;
            }
            by_shape[shape] += object_tree_bytes(tree, node);
            largest = by_shape[shape] > by_shape[largest] ? shape : largest;
            node = tree->end[node];
        }
    }
    *bytes = by_shape[largest];
    free(by_shape);
    return largest;
}

/* Replaces the nodes with the first few outermost ones of a class under them. Returns what those retain. */
static uint64_t descend(const struct object_tree *tree, node_list *nodes, uint32_t shape) {
    node_list found = {0};
    uint64_t bytes = 0;
    VECTOR_EACH (top, nodes) {
        for (uint32_t node = *top + 1; node < tree->end[*top] && found.count < SAMPLED_MEMBERS;) {
            if (tree->shape[node] == shape) {
                VECTOR_PUSH(&found, node);
                bytes += object_tree_bytes(tree, node);
            }
            node = tree->shape[node] == shape ? tree->end[node] : node + 1;
        }
    }
    VECTOR_FREE(nodes);
    *nodes = found;
    return bytes;
}

struct retained_contents sizes_find_contents(struct sizes *sizes, uint32_t top) {
    const struct object_tree *tree = sizes->tree;
    const struct heap *heap = sizes->cursor.heap;
    struct retained_contents contents = {0};
    node_list nodes = {0};
    VECTOR_PUSH(&nodes, top);
    uint32_t shape = largest_class_under(sizes, &nodes, UINT32_MAX, &contents.bytes);
    for (uint32_t node = top + 1; node < tree->end[top]; node++)
        contents.instances += tree->shape[node] == shape;
    if (contents.instances < 2 || 5 * contents.bytes < object_tree_bytes(tree, top))
        shape = heap->shapes.count;
    for (size_t i = 0; i < COUNT_OF(contents.classes) && shape < heap->shapes.count; i++) {
        contents.classes[i] = heap->shapes.items[shape];
        if (klass_is_a(contents.classes[i]->klass, "java.lang.String"))
            break;
        uint64_t outer = descend(tree, &nodes, shape), inner;
        shape = largest_class_under(sizes, &nodes, shape, &inner);
        shape = 3 * inner < outer ? heap->shapes.count : shape;
    }
    VECTOR_FREE(&nodes);
    return contents;
}
