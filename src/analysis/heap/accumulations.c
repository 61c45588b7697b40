#include "analysis/heap/accumulations.h"

enum {
    SMALLEST_HOLDER = 32 << 10,
    TELLING_SHARE = 10 /* One in this many bytes. */
};

static bool holds_its_own(const struct place *holder, const struct place *place) {
    return place->kind != PLACE_FIELD ||
           (place->bytes >= SMALLEST_HOLDER && place_takes_over(holder, place) &&
            (place_is_bottleneck(holder, place) || place->bytes >= holder->bytes / TELLING_SHARE));
}

static uint32_t holder_of_route(const struct accumulations *accumulations, uint32_t route) {
    return accumulations->holder_of[accumulations->ownership->place_of[route]];
}

static int compare_accumulations(const void *a, const void *b) {
    const struct accumulation *first = a, *second = b;
    return first->bytes != second->bytes ? COMPARE(second->bytes, first->bytes) : COMPARE(first->key, second->key);
}

static void divide_places(struct accumulations *out, struct map *by_key) {
    const struct ownership *ownership = out->ownership;
    const struct place *places = ownership->places.items;
    for (uint32_t i = 1; i < ownership->places.count; i++) {
        uint32_t above = out->holder_of[places[i].parent];
        out->holder_of[i] = holds_its_own(&places[above], &places[i]) ? i : above;
        out->held_bytes[out->holder_of[i]] += places[i].own_bytes;
    }
    for (uint32_t i = 1; i < ownership->places.count; i++) {
        if (out->holder_of[i] != i)
            continue;
        if (!map_get(by_key, places[i].key)) {
            VECTOR_PUSH(&out->all, {.key = places[i].key, .largest_place = i});
            map_put(by_key, places[i].key, (void *)out->all.count);
        }
        struct accumulation *accumulation = &out->all.items[(uintptr_t)map_get(by_key, places[i].key) - 1];
        accumulation->bytes += out->held_bytes[i];
        accumulation->threads += place_thread_count(ownership, i);
        if (out->held_bytes[i] > out->held_bytes[accumulation->largest_place])
            accumulation->largest_place = i;
    }
}

void accumulations_find(const struct ownership *ownership, struct accumulations *out) {
    const struct route *routes = ownership->routes.all.items;
    size_t count = ownership->routes.all.count;
    struct map by_key = {0};
    *out = (struct accumulations){
        .ownership = ownership,
        .holder_of = memory_allocate(ownership->places.count, sizeof(uint32_t)),
        .held_bytes = memory_allocate(ownership->places.count, sizeof(uint64_t)),
        .bytes_under = memory_allocate(count, sizeof(uint64_t)),
        .largest_child = memory_allocate(count, sizeof(uint32_t)),
        .next_route = memory_allocate(count, sizeof(uint32_t)),
    };
    divide_places(out, &by_key);
    for (uint32_t i = count - 1; i > 0; i--) {
        uint32_t holder = holder_of_route(out, i), parent = routes[i].parent;
        struct accumulation *accumulation =
            &out->all.items[(uintptr_t)map_get(&by_key, ownership->places.items[holder].key) - 1];
        out->next_route[i] = accumulation->last_route;
        accumulation->last_route = i;
        out->bytes_under[i] += routes[i].bytes;
        if (holder_of_route(out, parent) != holder)
            continue;
        out->bytes_under[parent] += out->bytes_under[i];
        if (out->bytes_under[i] > out->bytes_under[out->largest_child[parent]])
            out->largest_child[parent] = i;
    }
    VECTOR_SORT(&out->all, compare_accumulations);
    map_free(&by_key);
}

void accumulations_free(struct accumulations *accumulations) {
    VECTOR_FREE(&accumulations->all);
    free(accumulations->holder_of);
    free(accumulations->held_bytes);
    free(accumulations->bytes_under);
    free(accumulations->largest_child);
    free(accumulations->next_route);
}
