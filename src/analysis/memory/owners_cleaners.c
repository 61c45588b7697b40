/*
 * A cleaner keeps its action, and what that refers to, strongly reachable on behalf of the object that it watches. An
 * Inflater in the cache of a ZipFile that is garbage is so reachable, and yet only awaits a collection.
 */
#include "analysis/memory/owners.h"
#include "base/cstring.h"

enum {
    DEEPEST_IN_ACTION = 4
};

static bool is_cleaner(const struct route *route) {
    return route->shape && route->shape->referent && klass_is_a(route->shape->klass, "java.lang.ref.PhantomReference");
}

/* By route: 1 for a cleaner, one more for each step into its action, else 0. Only those of zip files are entered. */
static uint8_t *find_depths(const struct routes *routes) {
    uint8_t *depths = memory_allocate(routes->all.count, sizeof *depths);
    for (size_t i = 1; i < routes->all.count; i++) {
        const struct route *route = &routes->all.items[i];
        uint8_t above = depths[route->parent];
        if (is_cleaner(route))
            depths[i] = 1;
        else if (above == 1)
            depths[i] = 2;
        else if (above == 2)
            depths[i] = string_starts_with(route->owner->klass->name, "java.util.zip.") ? 3 : 0;
        else if (above && above <= DEEPEST_IN_ACTION && routes->all.items[route->parent].roles & ROLE_CONTAINER)
            depths[i] = above + 1;
    }
    return depths;
}

/* The cleaner of an entry's stream does not end its Inflater, but gives it back to the cache of its ZipFile. */
static uint64_t watched_by(struct owner_search *search, const struct routes *routes, uint64_t cleaner) {
    struct objects *objects = search->objects;
    uint64_t watched = owner_referent(search, cleaner), action = objects_get(objects, cleaner, "action");
    uint64_t cache = objects_get(objects, action, "java.util.zip.ZipFile$InflaterCleanupAction.res");
    if (!cache || (marks_cover(&routes->marks, watched) && marks_have(&routes->marks, watched)))
        return watched;
    return owner_referent(search, objects_get(objects, cache, "cleanable"));
}

void owners_look_behind_cleaners(struct owner_search *search, const struct routes *routes) {
    struct map owner_by_object = {0};
    VECTOR_EACH (owner, &search->owners) {
        if (owner->object)
            map_put(&owner_by_object, owner->object, owner);
    }
    uint8_t *depths = find_depths(routes);
    bool *is_behind = memory_allocate(routes->all.count, sizeof *is_behind);
    for (size_t i = 0; i < routes->all.count; i++)
        is_behind[i] = depths[i] > 0;
    visit_list visits = routes_list_visits_on(routes, is_behind);
    VECTOR_EACH (index, &visits) {
        const struct visit *above = &routes->visits.items[*index];
        struct native_owner *owner = map_get(&owner_by_object, above->address);
        while (owner && depths[above->route] > 1 && above->previous < FROM_ROOT)
            above = &routes->visits.items[above->previous];
        if (!owner || depths[above->route] != 1)
            continue;
        /* A library may fail to run its own cleaners. One that has lost its object then holds the memory for good. */
        uint64_t watched = watched_by(search, routes, above->address);
        if (is_jdks_class(routes->all.items[above->route].shape->klass) || (watched && owner->kind == OWNER_HANDLE))
            owner->object = watched;
    }
    VECTOR_FREE(&visits);
    free(is_behind);
    free(depths);
    map_free(&owner_by_object);
}
