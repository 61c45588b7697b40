/* Collections that are empty, or have far more room than they use. */
#include "analysis/heap/waste_kinds.h"
#include "base/parallel.h"

enum {
    SMALLEST_OVERSIZED = 32,
    OVERSIZED_FACTOR = 4,
    LOOKAHEAD = 16
};

static const struct collection_row {
    const char *class_name;
    const char *size;     /* With `start`, the end of a ring. */
    const char *array;    /* NULL if it has none. */
    unsigned spare_slots; /* That it needs for each element. */
    const char *start;
    const char *other_counts; /* While this is not null, `size` is only a part. */
} rows[] = {
    {"java.util.ArrayList", .size = "java.util.ArrayList.size", .array = "java.util.ArrayList.elementData"},
    {"java.util.Vector", .size = "java.util.Vector.elementCount", .array = "java.util.Vector.elementData"},
    {"java.util.PriorityQueue", .size = "java.util.PriorityQueue.size", .array = "java.util.PriorityQueue.queue"},
    {"java.util.ArrayDeque", .size = "java.util.ArrayDeque.tail", .array = "java.util.ArrayDeque.elements",
     .start = "java.util.ArrayDeque.head"},
    {"java.util.HashMap", .size = "java.util.HashMap.size", .array = "java.util.HashMap.table", .spare_slots = 1},
    {"java.util.Hashtable", .size = "java.util.Hashtable.count", .array = "java.util.Hashtable.table",
     .spare_slots = 1},
    {"java.util.WeakHashMap", .size = "java.util.WeakHashMap.size", .array = "java.util.WeakHashMap.table",
     .spare_slots = 1},
    {"java.util.IdentityHashMap", .size = "java.util.IdentityHashMap.size", .array = "java.util.IdentityHashMap.table",
     .spare_slots = 3},
    {"java.util.concurrent.ConcurrentHashMap", .size = "java.util.concurrent.ConcurrentHashMap.baseCount",
     .array = "java.util.concurrent.ConcurrentHashMap.table", .spare_slots = 1,
     .other_counts = "java.util.concurrent.ConcurrentHashMap.counterCells"},
    {"java.util.LinkedList", .size = "java.util.LinkedList.size"},
    {"java.util.TreeMap", .size = "java.util.TreeMap.size"},
};

struct layout {
    bool is_known;
    const struct collection_row *row; /* NULL for other classes. */
    const struct java_field *size, *array, *start, *other_counts;
};

static const struct java_field *find_field(struct heap *heap, const struct shape *shape, const char *name) {
    return name ? objects_find_field(heap->objects, shape->klass, name) : NULL;
}

/* Properties has been a Hashtable in name only since JDK 9. */
static struct layout find_layout(struct heap *heap, const struct shape *shape) {
    for (const struct collection_row *row = rows; row < rows + COUNT_OF(rows); row++) {
        if (!klass_is_a(shape->klass, row->class_name) || find_field(heap, shape, "java.util.Properties.map"))
            continue;
        struct layout layout = {true,
                                row,
                                find_field(heap, shape, row->size),
                                find_field(heap, shape, row->array),
                                find_field(heap, shape, row->start),
                                find_field(heap, shape, row->other_counts)};
        if (layout.size && (layout.array || !row->array) && (layout.start || !row->start))
            return layout;
    }
    return (struct layout){.is_known = true};
}

/* What one collection wastes. */
struct slack {
    uint64_t bytes;
    enum waste_kind kind;
};

struct examination {
    const struct routes *routes;
    const struct layout *by_shape;
    const uint32_t *visits;
    struct slack *found; /* In step with the visits. */
};

static struct slack examine(const struct examination *examination, struct heap_cursor *cursor, uint32_t index) {
    const struct visit *visit = &examination->routes->visits.items[index];
    const struct shape *shape = examination->routes->all.items[visit->route].shape;
    const struct layout *layout = &examination->by_shape[shape->index];
    uint64_t address = visit->address;
    struct heap_object array = {0};
    uint64_t elements = layout->array ? heap_load_field(cursor, address, layout->array->offset) : 0;
    if ((layout->other_counts && heap_load_field(cursor, address, layout->other_counts->offset)) ||
        (elements && !heap_object_at(cursor, elements, &array)))
        return (struct slack){0};
    uint64_t size = heap_field_number(cursor, address, layout->size->offset, layout->size->signature[0] == 'J' ? 8 : 4);
    if (layout->start && array.length)
        size = (size + array.length - heap_field_number(cursor, address, layout->start->offset, 4)) % array.length;
    uint64_t needed = size * (1 + layout->row->spare_slots);
    /* An array without room is one that all empty collections share. */
    if (!size)
        return (struct slack){shape->size + (array.length ? array.size : 0), WASTE_EMPTY_COLLECTIONS};
    bool is_oversized = array.length >= SMALLEST_OVERSIZED && array.length / OVERSIZED_FACTOR >= needed;
    return (struct slack){is_oversized ? (array.length - needed) << array.shape->element_shift : 0,
                          WASTE_OVERSIZED_COLLECTIONS};
}

static void examine_range(void *context, UNUSED size_t worker, size_t first, size_t end) {
    const struct examination *examination = context;
    struct heap_cursor cursor = {.heap = examination->routes->heap};
    for (size_t i = first; i < end; i++) {
        if (i + LOOKAHEAD < end)
            heap_prefetch(&cursor, examination->routes->visits.items[examination->visits[i + LOOKAHEAD]].address + 16);
        examination->found[i] = examine(examination, &cursor, examination->visits[i]);
    }
    heap_cursor_free(&cursor);
}

void waste_find_slack(struct waste_search *search) {
    const struct routes *routes = search->routes;
    struct layout *by_shape = memory_allocate(routes->heap->shapes.count, sizeof *by_shape);
    bool *has_row = memory_allocate(routes->heap->shapes.count, sizeof *has_row);
    VECTOR_EACH (route, &routes->all) {
        if (route->roles & ROLE_CONTAINER && !by_shape[route->shape->index].is_known) {
            by_shape[route->shape->index] = find_layout(routes->heap, route->shape);
            has_row[route->shape->index] = by_shape[route->shape->index].row;
        }
    }
    visit_list visits = routes_list_visits(routes, has_row);
    struct slack *found = memory_allocate(visits.count, sizeof *found);
    parallel_for_ranges(routes->heap->workers, visits.count, examine_range,
                        &(struct examination){routes, by_shape, visits.items, found});
    for (size_t i = 0; i < visits.count; i++) {
        if (found[i].bytes)
            waste_add(search, found[i].kind, visits.items[i], found[i].bytes);
    }
    VECTOR_FREE(&visits);
    free(found);
    free(by_shape);
    free(has_row);
}
