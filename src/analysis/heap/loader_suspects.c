#include "analysis/heap/loader_suspects.h"

#include "analysis/heap/accumulations.h"
#include "analysis/heap/loader_groups.h"
#include "analysis/phrases.h"
#include "analysis/wording.h"

enum {
    MOST_GROUPS = 8,
    MOST_ROOTS = 10
};

struct survey {
    const struct ownership *ownership;
    struct heap_cursor cursor;
    struct map group_by_loader; /* Numbered from 1. */
    uint8_t *group_of;          /* By visit: that of the loader through which it is reached. */
    uint64_t *holder_keys;      /* By route; 0 until it is needed. */
    struct map counted;         /* Pairs of a loader and a holder. */
    struct {
        double bytes;
        VECTOR(struct route_share) entries;
    } groups[MOST_GROUPS + 1];
};

/* The loader that an object keeps alive by being what it is; 0 for the JVM's own. */
static uint64_t loader_of(struct survey *survey, const struct visit *visit) {
    const struct shape *shape = survey->ownership->routes.all.items[visit->route].shape;
    if (shape->is_loader && map_get(&survey->group_by_loader, visit->address))
        return visit->address;
    if (shape->kind == SHAPE_MIRROR)
        shape = heap_mirrored_shape(&survey->cursor, visit->address);
    return shape && !shape->is_permanent ? shape->loader : 0;
}

static void add_entry(struct survey *survey, uint64_t loader, uint32_t visit, const struct shape *target) {
    const struct ownership *ownership = survey->ownership;
    uint32_t route = ownership->routes.visits.items[visit].route;
    if (!survey->holder_keys[route])
        survey->holder_keys[route] = ownership->places.items[place_holding(ownership, route)].key;
    uint64_t pair = key_with(loader, survey->holder_keys[route]);
    if (map_get(&survey->counted, pair))
        return;
    map_put(&survey->counted, pair, survey);
    VECTOR_PUSH(&survey->groups[(uintptr_t)map_get(&survey->group_by_loader, loader)].entries,
                {route, visit, 1, 0, target});
}

static void find_entries(struct survey *survey) {
    const struct routes *routes = &survey->ownership->routes;
    for (uint32_t i = 0; i < routes->visits.count; i++) {
        const struct visit *visit = &routes->visits.items[i];
        uint8_t group = visit->previous < FROM_ROOT ? survey->group_of[visit->previous] : 0;
        uint64_t loader = group ? 0 : loader_of(survey, visit);
        if (loader && (group = (uintptr_t)map_get(&survey->group_by_loader, loader)))
            add_entry(survey, loader, i, NULL);
        if ((survey->group_of[i] = group)) {
            const struct route *route = &routes->all.items[visit->route];
            survey->groups[group].bytes += (double)route->bytes / route->count;
        }
    }
    VECTOR_EACH (reference, &routes->second_references) {
        uint64_t loader = routes->visits.items[reference->to].address;
        if (!survey->group_of[reference->from] && map_get(&survey->group_by_loader, loader))
            add_entry(survey, loader, reference->from,
                      routes->all.items[routes->visits.items[reference->to].route].shape);
    }
}

static const char *describe_group(struct arena *arena, const struct loader_group *group) {
    struct buffer text = {0};
    size_t count = group->loaders.count;
    buffer_printf(&text, "%s" TIMES, phrase_number(arena, count));
    add_short_class_name(&text, group->loader_class);
    if (group->stopped == count)
        buffer_add_string(&text, " (stopped)");
    else if (group->stopped)
        buffer_printf(&text, " (%s stopped)", phrase_number(arena, group->stopped));
    buffer_add_string(&text, count > 1 ? ", each with its own " : " with ");
    add_class_name(&text, group->example->klass->name, -1);
    const char *description = arena_copy_string(arena, buffer_string(&text));
    buffer_free(&text);
    return description;
}

static void add_suspect(struct survey *survey, const struct loader_group *group, size_t number, struct arena *arena,
                        suspect_list *out) {
    struct holders holders = {0};
    holders_from_shares(survey->ownership, survey->groups[number].entries.items, survey->groups[number].entries.count,
                        place_holding, MOST_ROOTS, &holders);
    struct leak_suspect suspect = {.kind = SUSPECT_LOADERS,
                                   .bytes = (uint64_t)survey->groups[number].bytes,
                                   .count = group->loaders.count,
                                   .class_name = arena_copy_string(arena, group->loader_class->klass->name),
                                   .contents = describe_group(arena, group),
                                   .has_stopped_loader = group->stopped > 0,
                                   .holders_left_out = holders.left_out};
    VECTOR_EACH (holder, &holders.all)
        VECTOR_PUSH(&suspect.holders, holder_copy(arena, holder));
    /* Without an entry of its own, the group is kept by another one. */
    if (suspect.holders.count)
        VECTOR_PUSH(out, suspect);
    holders_free(&holders);
    VECTOR_FREE(&survey->groups[number].entries);
}

void loader_suspects_find(const struct ownership *ownership, struct arena *arena, suspect_list *out,
                          uint64_t *kept_bytes) {
    const struct routes *routes = &ownership->routes;
    loader_group_list groups = {0};
    loader_groups_find(ownership, &groups);
    size_t count = MIN_OF(groups.count, MOST_GROUPS);
    if (!count)
        return;
    struct survey survey = {.ownership = ownership,
                            .cursor.heap = routes->heap,
                            .group_of = memory_allocate(routes->visits.count, sizeof(uint8_t)),
                            .holder_keys = memory_allocate(routes->all.count, sizeof(uint64_t))};
    for (size_t i = 0; i < count; i++) {
        VECTOR_EACH (loader, &groups.items[i].loaders)
            map_put(&survey.group_by_loader, *loader, (void *)(i + 1));
    }
    find_entries(&survey);
    for (size_t i = 0; i < count; i++)
        add_suspect(&survey, &groups.items[i], i + 1, arena, out);
    for (size_t i = 1; i < routes->all.count; i++)
        kept_bytes[i] = (uint64_t)survey.groups[survey.group_of[routes->all.items[i].first_visit]].bytes;
    free(survey.group_of);
    free(survey.holder_keys);
    map_free(&survey.group_by_loader);
    map_free(&survey.counted);
    heap_cursor_free(&survey.cursor);
    loader_groups_free(&groups);
}
