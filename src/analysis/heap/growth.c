/* Growth by holder. Both readings are divided among the same holders: those that either of them has. */
#include "analysis/heap/suspects.h"

enum {
    SMALLEST_CHANGE = 16 << 10,
    SHARE_OF_LARGEST = 100
};

struct change {
    struct holder_growth growth;
    const struct leak_suspect *earlier;
};

struct comparison {
    VECTOR(struct change) changes;
    struct map by_key; /* An index plus one. */
};

static struct change *change_of(const struct comparison *comparison, uint64_t key) {
    uintptr_t number = (uintptr_t)map_get(&comparison->by_key, key);
    return number ? &comparison->changes.items[number - 1] : NULL;
}

static void add_holders(struct comparison *comparison, const struct heap_findings *findings, bool is_later) {
    VECTOR_EACH (place, &findings->places) {
        if (place->is_holder && !change_of(comparison, place->key)) {
            VECTOR_PUSH(&comparison->changes, {0});
            map_put(&comparison->by_key, place->key, (void *)comparison->changes.count);
        }
    }
    VECTOR_EACH (suspect, &findings->described) {
        struct change *change = change_of(comparison, suspect->holders.items->key);
        if (change && suspect->kind <= SUSPECT_THREAD_LOCAL)
            *(is_later ? &change->growth.holder : &change->earlier) = suspect;
    }
}

static void add_sizes(const struct comparison *comparison, const struct heap_findings *findings, int sign) {
    struct change **holder_of = memory_allocate(findings->places.count, sizeof(struct change *));
    for (size_t i = 0; i < findings->places.count; i++) {
        const struct place_record *place = &findings->places.items[i];
        struct change *own = change_of(comparison, place->key);
        struct holder_growth *growth = &(holder_of[i] = own ? own : holder_of[place->parent])->growth;
        growth->bytes += sign * (int64_t)place->own_bytes;
        growth->members += own ? sign * (int64_t)place->members : 0;
        growth->bytes_now += sign > 0 ? place->own_bytes : 0;
    }
    free(holder_of);
}

static int compare_growth(const void *a, const void *b) {
    const struct holder_growth *first = a, *second = b;
    return first->bytes != second->bytes ? COMPARE(second->bytes, first->bytes)
                                         : strcmp(first->holder->summary, second->holder->summary);
}

void heap_growth_find(const struct heap_findings *later, const struct heap_findings *earlier, struct heap_growth *out) {
    struct comparison comparison = {0};
    *out = (struct heap_growth){.bytes = (int64_t)later->bytes - (int64_t)earlier->bytes};
    add_holders(&comparison, later, true);
    add_holders(&comparison, earlier, false);
    add_sizes(&comparison, later, 1);
    add_sizes(&comparison, earlier, -1);
    long long smallest = SMALLEST_CHANGE;
    VECTOR_EACH (change, &comparison.changes)
        smallest = MAX_OF(smallest, llabs(change->growth.bytes) / SHARE_OF_LARGEST);
    VECTOR_EACH (change, &comparison.changes) {
        if (!change->growth.holder || (change->growth.bytes < 0 && change->earlier))
            change->growth.holder = change->earlier;
        if (change->growth.holder && llabs(change->growth.bytes) >= smallest)
            VECTOR_PUSH(&out->holders, change->growth);
    }
    VECTOR_SORT(&out->holders, compare_growth);
    VECTOR_FREE(&comparison.changes);
    map_free(&comparison.by_key);
}

void heap_growth_free(struct heap_growth *growth) {
    VECTOR_FREE(&growth->holders);
}
