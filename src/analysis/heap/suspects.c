#include "analysis/heap/suspects.h"

#include "analysis/heap/accumulations.h"
#include "analysis/heap/loader_suspects.h"
#include "analysis/heap/netty_pools.h"
#include "analysis/phrases.h"
#include "base/cstring.h"

enum {
    /* A suspect is large both for what is reachable and in itself. In a small heap the JDK's own tables are neither. */
    SUSPECT_SHARE = 10,
    SUSPECT_BYTES = 8 << 20,
    SUSPECT_SHARE_OF_MAXIMUM = 20,
    SMALLEST_SUSPECT = 2 << 20,

    MOST_DESCRIBED = 500,
    SMALLEST_DESCRIBED = 16 << 10,
    MOST_OTHERS = 3,
    OTHERS_SHARE = 100,
    MOST_SPREAD_HOLDERS = 5
};

static uint64_t smallest_suspect(const struct heap_findings *findings, struct findings_request request) {
    uint64_t share_of_maximum = request.maximum_heap_bytes / SUSPECT_SHARE_OF_MAXIMUM;
    uint64_t bytes = share_of_maximum ? MIN_OF(share_of_maximum, SUSPECT_BYTES) : SUSPECT_BYTES;
    return MAX_OF(MAX_OF(bytes, SMALLEST_SUSPECT), findings->bytes / SUSPECT_SHARE);
}

static bool is_safely_bounded(const struct leak_suspect *suspect, struct findings_request request) {
    return (double)suspect->bytes < suspect->fullness * (double)request.maximum_heap_bytes / 2;
}

/* Constants of classes and the directories of jars grow with the program's code. They are large in any large one. */
static bool comes_with_the_code(const struct ownership *ownership, const struct accumulation *accumulation) {
    const struct routes *routes = &ownership->routes;
    const struct route *entry = &routes->all.items[ownership->places.items[accumulation->largest_place].route];
    const struct shape *owner = routes->all.items[accumulation->member_route].owner;
    enum root_kind root = entry->parent ? ROOT_STATIC : routes_root_of(routes, entry->first_visit)->kind;
    return root == ROOT_LOADER || (owner && string_equals(owner->klass->name, "java.util.zip.ZipFile$Source"));
}

static void summarize(struct arena *arena, struct leak_suspect *suspect) {
    size_t further = suspect->holders.count + suspect->holders_left_out - 1;
    const char *rest = "";
    if (suspect->sharers.count)
        rest = arena_printf(arena, " and by %s", suspect->sharers.items->name);
    else if (suspect->fullness >= 0.01)
        rest = arena_printf(arena, ", at %.0f%% of its own limit", 100 * suspect->fullness);
    else if (further && suspect->kind >= SUSPECT_SPREAD)
        rest = arena_printf(arena, " and %s", phrase_count(arena, further, "other"));
    if (string_equals_or_null(suspect->class_name, "java.lang.ref.Finalizer") && strstr(suspect->contents, ARROW))
        rest = "; they wait for the finalizer thread, which is stuck or too slow";
    suspect->summary = arena_printf(arena, "%s, held by %s%s", suspect->contents, suspect->holders.items->name, rest);
}

/* Every program has many holders of strings and arrays, so those must add up to more. */
static bool is_common_class(const char *name) {
    return name[0] == '[' || string_starts_with(name, "java.");
}

static bool is_part_of(const struct leak_suspect *spread, const struct leak_suspect *holder) {
    return holder->class_name && !holder->is_expected && string_equals(holder->class_name, spread->class_name);
}

/* Takes the holders with the class of the one at `first` out of the list, if they are large together. */
static void gather_spread(struct heap_findings *findings, suspect_list *small, size_t first, uint64_t smallest) {
    const struct leak_suspect *largest = &small->items[first];
    struct leak_suspect spread = {.kind = SUSPECT_SPREAD, .class_name = largest->class_name};
    for (size_t i = first; i < small->count && is_part_of(&spread, largest); i++) {
        bool is_alike = is_part_of(&spread, &small->items[i]);
        spread.bytes += is_alike ? small->items[i].bytes : 0;
        spread.count += is_alike ? small->items[i].count : 0;
    }
    if (spread.bytes < smallest || (is_common_class(spread.class_name) && spread.bytes < findings->bytes / 2))
        return;
    spread.contents = arena_printf(&findings->arena, "%s%s", phrase_number(&findings->arena, spread.count),
                                   strstr(largest->contents, TIMES));
    VECTOR_PUSH(&spread.holders, *largest->holders.items);
    size_t kept = first;
    for (size_t i = first + 1; i < small->count; i++) {
        if (!is_part_of(&spread, &small->items[i]))
            small->items[kept++] = small->items[i];
        else if (spread.holders.count < MOST_SPREAD_HOLDERS)
            VECTOR_PUSH(&spread.holders, *small->items[i].holders.items);
        else
            spread.holders_left_out++;
    }
    small->count = kept;
    summarize(&findings->arena, &spread);
    VECTOR_PUSH(&findings->described, spread);
    VECTOR_PUSH(&findings->suspects, spread);
}

static void keep_places(const struct accumulations *accumulations, struct heap_findings *out) {
    const struct ownership *ownership = accumulations->ownership;
    for (uint32_t i = 0; i < ownership->places.count; i++) {
        const struct place *place = &ownership->places.items[i];
        VECTOR_PUSH(&out->places,
                    {place->key, place->own_bytes, place->parent, place->members > place->owners ? place->members : 0,
                     accumulations->holder_of[i] == i});
    }
}

static int compare_suspects(const void *a, const void *b) {
    const struct leak_suspect *first = a, *second = b;
    return first->bytes != second->bytes ? COMPARE(second->bytes, first->bytes)
                                         : strcmp(first->summary, second->summary);
}

void heap_findings_build(const struct ownership *ownership, struct findings_request request,
                         struct heap_findings *out) {
    *out = (struct heap_findings){.bytes = ownership_bytes(ownership)};
    VECTOR_EACH (route, &ownership->routes.all)
        out->objects += route->bytes ? route->count : 0;
    uint64_t *kept_by_loaders = memory_allocate(ownership->routes.all.count, sizeof *kept_by_loaders);
    loader_suspects_find(ownership, &out->arena, &out->described, kept_by_loaders);
    VECTOR_EACH (suspect, &out->described) {
        summarize(&out->arena, suspect);
        VECTOR_PUSH(&out->suspects, *suspect);
    }

    struct accumulations accumulations;
    uint64_t smallest = smallest_suspect(out, request);
    accumulations_find(ownership, &accumulations);
    VECTOR_EACH (accumulation, &accumulations.all) {
        if (accumulation->bytes < SMALLEST_DESCRIBED || out->described.count == MOST_DESCRIBED)
            break;
        struct leak_suspect suspect =
            accumulation_describe(&accumulations, accumulation, accumulation->bytes >= smallest, &out->arena);
        summarize(&out->arena, &suspect);
        uint64_t in_use;
        bool is_pool = netty_pool_read(&accumulations, accumulation, &in_use);
        if (is_pool)
            suspect.summary = arena_printf(&out->arena, "%s; it is Netty's pool, with %s handed out and not released",
                                           suspect.summary, phrase_size(&out->arena, in_use));
        VECTOR_PUSH(&out->described, suspect);
        if (kept_by_loaders[accumulation->member_route] < suspect.bytes / 2) {
            suspect.is_expected =
                is_safely_bounded(&suspect, request) || (is_pool && in_use < smallest) ||
                (suspect.bytes < request.maximum_heap_bytes / 4 && comes_with_the_code(ownership, accumulation));
            bool is_suspect = suspect.bytes >= smallest && !suspect.is_expected;
            VECTOR_PUSH(is_suspect ? &out->suspects : &out->others, suspect);
        }
    }
    keep_places(&accumulations, out);
    accumulations_free(&accumulations);
    free(kept_by_loaders);

    for (size_t i = 0; i < out->others.count;) {
        size_t before = out->others.count;
        gather_spread(out, &out->others, i, smallest);
        i += out->others.count == before;
    }
    VECTOR_SORT(&out->suspects, compare_suspects);
    while (out->others.count > MOST_OTHERS ||
           (out->others.count && VECTOR_LAST(&out->others)->bytes < out->bytes / OTHERS_SHARE))
        out->others.count--;
    if (request.finds_waste)
        waste_find(ownership, request.shows_values, &out->waste);
}

void heap_findings_free(struct heap_findings *findings) {
    VECTOR_EACH (suspect, &findings->described) {
        VECTOR_FREE(&suspect->holders);
        VECTOR_FREE(&suspect->sharers);
    }
    VECTOR_FREE(&findings->described);
    VECTOR_FREE(&findings->suspects);
    VECTOR_FREE(&findings->others);
    VECTOR_FREE(&findings->places);
    waste_free(&findings->waste);
    arena_free(&findings->arena);
}
