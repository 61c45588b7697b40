/* Strings and primitive arrays with the same content, which a 64-bit hash stands for. */
#include "analysis/heap/waste_kinds.h"
#include "analysis/phrases.h"
#include "analysis/wording.h"
#include "base/cstring.h"
#include "base/parallel.h"

enum {
    /* A longer array is hashed by its start, and read whole only if another starts alike. */
    FIRST_PIECE = 1024,
    PIECE = 1 << 16,
    LEAST_READ_WHOLE = 64 << 20,
    READ_WHOLE_PER_OBJECT = 32,

    LOOKAHEAD = 12,
    FEWEST_IN_PART = 1 << 16,
    LONGEST_VALUE = 80
};

struct content {
    uint64_t hash;
    uint32_t visit;
    uint32_t words : 30; /* The array's size; 0 if it cannot be read. */
    uint32_t is_partial : 1, is_copy : 1;
};

struct comparison {
    struct waste_search *search;
    bool *is_of_string; /* By route. */
    struct content *contents;
    size_t count;
    uint32_t *copies; /* Of each that is the first with its content. */
    size_t parts;
};

static bool is_of_string(const struct comparison *comparison, const struct content *content) {
    return comparison->is_of_string[comparison->search->routes->visits.items[content->visit].route];
}

static void hash_content(const struct comparison *comparison, struct heap_cursor *cursor, struct content *content,
                         uint64_t most_bytes) {
    struct heap_object array;
    content->words = 0;
    if (!heap_object_at(cursor, comparison->search->routes->visits.items[content->visit].address, &array))
        return;
    uint64_t size = (uint64_t)array.length << array.shape->element_shift, end = MIN_OF(size, most_bytes);
    content->hash = key_with(key_with(size, is_of_string(comparison, content)), array.shape->index);
    for (uint64_t done = 0; done < end; done += PIECE) {
        const uint8_t *bytes = heap_part(cursor, array.address, array.shape->size + done, MIN_OF(end - done, PIECE));
        if (!bytes)
            return;
        content->hash = key_with(content->hash, hash_bytes(bytes, MIN_OF(end - done, PIECE)));
    }
    content->words = MIN_OF(array.size / 8, INT32_MAX / 2);
    content->is_partial = end < size;
}

static void hash_starts(void *context, UNUSED size_t worker, size_t first, size_t end) {
    const struct comparison *comparison = context;
    const struct routes *routes = comparison->search->routes;
    struct heap_cursor cursor = {.heap = routes->heap};
    for (size_t i = first; i < end; i++) {
        if (i + LOOKAHEAD < end)
            heap_prefetch(&cursor, routes->visits.items[comparison->contents[i + LOOKAHEAD].visit].address + 12);
        hash_content(comparison, &cursor, &comparison->contents[i], FIRST_PIECE);
    }
    heap_cursor_free(&cursor);
}

static void hash_long_arrays(struct comparison *comparison, struct heap_cursor *cursor) {
    uint64_t allowed = LEAST_READ_WHOLE + READ_WHOLE_PER_OBJECT * comparison->search->routes->visits.count;
    struct content *end = comparison->contents + comparison->count;
    struct map alike = {0};
    for (const struct content *content = comparison->contents; content < end; content++) {
        if (content->is_partial)
            map_put(&alike, content->hash, (void *)((uintptr_t)map_get(&alike, content->hash) + 1));
    }
    for (struct content *content = comparison->contents; content < end; content++) {
        uint64_t size = 8 * (uint64_t)content->words;
        if (!content->is_partial || (uintptr_t)map_get(&alike, content->hash) == 1)
            continue;
        if (size > allowed) {
            enum waste_kind kind = is_of_string(comparison, content) ? WASTE_DUPLICATE_STRINGS : WASTE_DUPLICATE_ARRAYS;
            comparison->search->out->kinds[kind].bytes_not_compared += size;
            continue;
        }
        allowed -= size;
        hash_content(comparison, cursor, content, UINT64_MAX);
    }
    map_free(&alike);
}

static size_t first_slot(const struct content *content, size_t slot_count) {
    return (content->hash >> 32) * slot_count >> 32;
}

/* Equal contents fall into the same part, so each part has a table of its own. */
static void find_copies(void *context, UNUSED size_t worker, size_t part) {
    const struct comparison *comparison = context;
    struct content *contents = comparison->contents;
    visit_list own = {0};
    for (uint32_t i = 0; i < comparison->count; i++) {
        if ((contents[i].hash & UINT32_MAX) * comparison->parts >> 32 == part && contents[i].words &&
            !contents[i].is_partial)
            VECTOR_PUSH(&own, i);
    }
    size_t slot_count = 2 * own.count + 1;
    uint32_t *slots = memory_allocate(slot_count, sizeof *slots); /* An index plus one. */
    for (size_t i = 0; i < own.count; i++) {
        if (i + 2 * LOOKAHEAD < own.count) {
            __builtin_prefetch(&slots[first_slot(&contents[own.items[i + 2 * LOOKAHEAD]], slot_count)], 1);
            uint32_t taken_by = slots[first_slot(&contents[own.items[i + LOOKAHEAD]], slot_count)];
            __builtin_prefetch(&contents[LESS_BY(taken_by, 1)]);
        }
        struct content *content = &contents[own.items[i]];
        size_t slot = first_slot(content, slot_count);
        while (slots[slot] && contents[slots[slot] - 1].hash != content->hash)
            slot = slot + 1 == slot_count ? 0 : slot + 1;
        content->is_copy = slots[slot] != 0;
        if (content->is_copy)
            comparison->copies[slots[slot] - 1]++;
        else
            slots[slot] = own.items[i] + 1;
    }
    free(slots);
    VECTOR_FREE(&own);
}

static void describe(const struct waste_search *search, struct heap_cursor *cursor, enum waste_kind kind,
                     uint32_t index) {
    const struct visit *visits = search->routes->visits.items;
    struct waste_of_kind *out = &search->out->kinds[kind];
    struct arena *arena = &out->holders.arena;
    struct object_facts array = object_facts_read(cursor, visits[index].address, 0, REACH_STRONG);
    if (kind == WASTE_DUPLICATE_ARRAYS) {
        struct buffer text = {0};
        add_class_name(&text, array.shape->klass->name, array.length);
        out->description = arena_copy_string(arena, buffer_string(&text));
        buffer_free(&text);
        return;
    }
    struct objects *objects = cursor->heap->objects;
    uint64_t string = visits[visits[index].previous].address;
    uint32_t length = array.length >> !!objects_get(objects, string, "java.lang.String.coder");
    out->description = arena_printf(arena, "a string of %s", phrase_count(arena, length, "character"));
    const char *value = search->shows_values ? objects_string(objects, string) : NULL;
    out->value = value ? arena_copy_string(arena, phrase_shortened(arena, value, LONGEST_VALUE)) : NULL;
}

static void count_copies(struct comparison *comparison, struct heap_cursor *cursor) {
    struct waste_search *search = comparison->search;
    const struct routes *routes = search->routes;
    uint32_t commonest[WASTE_KINDS] = {0};
    for (uint32_t i = 0; i < comparison->count; i++) {
        const struct content *content = &comparison->contents[i];
        uint32_t copies = comparison->copies[i];
        if (!content->is_copy && !copies)
            continue;
        const struct visit *visit = &routes->visits.items[content->visit];
        bool is_string = comparison->is_of_string[visit->route];
        enum waste_kind kind = is_string ? WASTE_DUPLICATE_STRINGS : WASTE_DUPLICATE_ARRAYS;
        uint64_t bytes = 8 * (uint64_t)content->words + (is_string ? routes->all.items[visit->route].owner->size : 0);
        if (content->is_copy)
            waste_add(search, kind, is_string ? visit->previous : content->visit, bytes);
        struct waste_of_kind *out = &search->out->kinds[kind];
        if (copies * bytes > out->bytes_of_copies) {
            out->copies = copies;
            out->bytes_of_copies = copies * bytes;
            commonest[kind] = content->visit;
        }
    }
    for (enum waste_kind kind = WASTE_DUPLICATE_STRINGS; kind <= WASTE_DUPLICATE_ARRAYS; kind++) {
        if (search->out->kinds[kind].copies)
            describe(search, cursor, kind, commonest[kind]);
    }
}

void waste_find_duplicates(struct waste_search *search) {
    const struct routes *routes = search->routes;
    struct heap_cursor cursor = {.heap = routes->heap};
    struct comparison comparison = {search, .is_of_string = memory_allocate(routes->all.count, sizeof(bool))};
    bool *is_array = memory_allocate(routes->heap->shapes.count, sizeof *is_array);
    VECTOR_EACH (shape, &routes->heap->shapes)
        is_array[(*shape)->index] = (*shape)->kind == SHAPE_PRIMITIVE_ARRAY;
    for (size_t i = 1; i < routes->all.count; i++) {
        const struct route *route = &routes->all.items[i];
        comparison.is_of_string[i] =
            route->edge == EDGE_FIELD && string_equals(route->owner->klass->name, "java.lang.String");
    }
    visit_list arrays = routes_list_visits(routes, is_array);
    size_t count = comparison.count = arrays.count;
    comparison.contents = memory_allocate(count, sizeof *comparison.contents);
    for (size_t i = 0; i < count; i++)
        comparison.contents[i].visit = arrays.items[i];
    VECTOR_FREE(&arrays);
    parallel_for_ranges(routes->heap->workers, count, hash_starts, &comparison);
    hash_long_arrays(&comparison, &cursor);
    comparison.parts = MIN_OF(routes->heap->workers, count / FEWEST_IN_PART + 1);
    comparison.copies = memory_allocate(count, sizeof *comparison.copies);
    parallel_for(comparison.parts, comparison.parts, find_copies, &comparison);
    count_copies(&comparison, &cursor);
    free(is_array);
    free(comparison.is_of_string);
    free(comparison.contents);
    free(comparison.copies);
    heap_cursor_free(&cursor);
}
