#include "analysis/heap/loader_groups.h"

#include "analysis/heap/places.h"
#include "base/cstring.h"
#include "model/loaders.h"

enum {
    FEWEST_COPIES = 4,     /* Programs do keep two or three copies apart on purpose. */
    FEWEST_NUMBERED = 100, /* Of loaders whose classes differ in their numbers, as compiled scripts do. */
    SAME_PERCENT = 80
};

struct definition {
    uint64_t loader;
    const struct shape *shape;
};

struct candidate {
    struct loader_group group;
    size_t classes; /* Of the loader that began it. */
    size_t copies, undeployed, matches;
};

struct grouping {
    struct heap_cursor cursor;
    VECTOR(struct candidate) candidates;
    struct map candidate_by_name, exact_names;
};

static int compare_definitions(const void *a, const void *b) {
    const struct definition *first = a, *second = b;
    return first->loader != second->loader ? COMPARE(first->loader, second->loader)
                                           : COMPARE(second->shape->index, first->shape->index);
}

static uint64_t name_key(const struct shape *loader_class, const struct definition *definition) {
    const char *name = definition->shape->klass->name;
    return key_with(class_name_key(loader_class->klass->name), numbered_name_key(name, strlen(name)));
}

/* Its index plus one, or 0. Classes load lazily, so one loader's may be only a part of another's. */
static uintptr_t find_candidate(struct grouping *grouping, const struct shape *loader_class,
                                const struct definition *definitions, size_t count) {
    struct candidate *all = grouping->candidates.items;
    word_list met = {0};
    uintptr_t best = 0;
    for (size_t i = 0; i < count; i++) {
        uintptr_t number = (uintptr_t)map_get(&grouping->candidate_by_name, name_key(loader_class, &definitions[i]));
        if (number && !all[number - 1].matches++)
            VECTOR_PUSH(&met, number);
        best = number && (!best || all[number - 1].matches > all[best - 1].matches) ? number : best;
    }
    if (best && 100 * all[best - 1].matches < SAME_PERCENT * MIN_OF(count, all[best - 1].classes))
        best = 0;
    VECTOR_EACH (number, &met)
        all[*number - 1].matches = 0;
    VECTOR_FREE(&met);
    return best;
}

static void add_loader(struct grouping *grouping, const struct definition *definitions, size_t count) {
    struct heap_object loader;
    /* Reflection makes a loader for each method that it calls often. */
    if (!heap_object_at(&grouping->cursor, definitions->loader, &loader) ||
        string_ends_with(loader.shape->klass->name, ".DelegatingClassLoader"))
        return;
    uintptr_t number = find_candidate(grouping, loader.shape, definitions, count);
    bool is_first = !number;
    if (is_first) {
        VECTOR_PUSH(&grouping->candidates,
                    {{.loader_class = loader.shape, .example = definitions->shape}, .classes = count});
        number = grouping->candidates.count;
    }
    size_t repeats = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = name_key(loader.shape, &definitions[i]);
        uint64_t exact = key_with(number, class_name_key(definitions[i].shape->klass->name));
        if (!map_get(&grouping->candidate_by_name, key))
            map_put(&grouping->candidate_by_name, key, (void *)number);
        repeats += map_get(&grouping->exact_names, exact) != NULL;
        map_put(&grouping->exact_names, exact, grouping);
    }
    struct candidate *candidate = &grouping->candidates.items[number - 1];
    enum loader_state state = loader_read_state(grouping->cursor.heap->objects, loader.address);
    candidate->group.in_use += state == LOADER_IN_USE;
    if (state == LOADER_IN_USE)
        return;
    VECTOR_PUSH(&candidate->group.loaders, loader.address);
    candidate->copies += is_first || 100 * repeats >= SAME_PERCENT * MIN_OF(count, candidate->classes);
    candidate->group.stopped += state != LOADER_STATE_UNKNOWN;
    candidate->undeployed += state == LOADER_UNDEPLOYED;
}

static bool looks_leaked(const struct candidate *candidate) {
    return candidate->undeployed || candidate->copies >= (candidate->group.stopped ? 2 : FEWEST_COPIES) ||
           candidate->group.loaders.count >= FEWEST_NUMBERED;
}

static int compare_groups(const void *a, const void *b) {
    return COMPARE(((const struct loader_group *)b)->loaders.count, ((const struct loader_group *)a)->loaders.count);
}

void loader_groups_find(const struct ownership *ownership, loader_group_list *out) {
    struct grouping grouping = {.cursor.heap = ownership->routes.heap};
    VECTOR(struct definition) definitions = {0};
    VECTOR_EACH (each, &grouping.cursor.heap->shapes) {
        const struct shape *shape = *each;
        const char *name = shape->klass->name;
        if (!shape->is_permanent && !shape->klass->is_array && !name[class_name_lasting_length(name)] &&
            ownership_reaches(ownership, shape->loader))
            VECTOR_PUSH(&definitions, {shape->loader, shape});
    }
    VECTOR_SORT(&definitions, compare_definitions);
    for (size_t first = 0, end = 0; first < definitions.count; first = end) {
        while (end < definitions.count && definitions.items[end].loader == definitions.items[first].loader)
            end++;
        add_loader(&grouping, &definitions.items[first], end - first);
    }
    VECTOR_EACH (candidate, &grouping.candidates) {
        if (looks_leaked(candidate))
            VECTOR_PUSH(out, candidate->group);
        else
            VECTOR_FREE(&candidate->group.loaders);
    }
    VECTOR_SORT(out, compare_groups);
    VECTOR_FREE(&definitions);
    VECTOR_FREE(&grouping.candidates);
    map_free(&grouping.candidate_by_name);
    map_free(&grouping.exact_names);
    heap_cursor_free(&grouping.cursor);
}

void loader_groups_free(loader_group_list *groups) {
    VECTOR_EACH (group, groups)
        VECTOR_FREE(&group->loaders);
    VECTOR_FREE(groups);
}
