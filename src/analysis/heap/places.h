/*
 * The routes of a heap, gathered into places: a field of the program's, a root or a ThreadLocal, with the insides of
 * the collections under it. A place has a name, and a key that is the same in the next reading.
 */
#pragma once

#include "analysis/heap/holders.h"
#include "analysis/heap/routes.h"

enum place_kind {
    PLACE_FIELD,
    PLACE_STATIC,
    PLACE_THREAD_LOCAL,
    PLACE_THREAD,
    PLACE_OTHER_ROOT,
};

struct place {
    uint64_t key;
    uint64_t own_bytes, bytes;  /* Without and with the places under it. */
    uint64_t owners;            /* The objects that have this field. */
    uint64_t entered;           /* The objects that it refers to. */
    uint64_t members;           /* The most objects of one kind within it. */
    uint32_t parent;            /* An earlier place; 0 for a root. */
    uint32_t route;             /* The largest of those that enter it. */
    uint8_t kind;               /* enum place_kind */
    uint8_t fields_from_static; /* For a name such as Shop.CATALOG.items. */
};

struct ownership {
    struct routes routes;
    VECTOR(struct place) places; /* The first stands for the roots. */
    uint32_t *place_of;          /* By route. */
    uint64_t *bytes_under;       /* By route: its own, and those of the routes under it. */
};

/* Objects on one route, on their way to being counted by holder. */
struct route_share {
    uint32_t route, visit;
    uint64_t objects, bytes;
    const struct shape *target; /* Of what they refer to, if the path should go on to that. */
};

void places_gather(struct ownership *ownership);
/* Whether so few of the outer place's members lead to the inner one that it is no part of what accumulates there. */
bool place_is_bottleneck(const struct place *outer, const struct place *inner);
/* Whether memory under `inner` is better put down to that than to `outer`, which lies above it. */
bool place_takes_over(const struct place *outer, const struct place *inner);
/* For the objects of a route: the place where they accumulate, or the nearest above them. */
typedef uint32_t place_chooser(const struct ownership *ownership, uint32_t route);
place_chooser place_holding, place_nearest;
/* The route of the field or root that holds the ThreadLocal whose values these are; 0 if nothing does. */
uint32_t place_route_of_thread_local(const struct ownership *ownership, const struct route *values, bool *is_direct);
/* Of a thread or a ThreadLocal: how many threads have it. */
uint64_t place_thread_count(const struct ownership *ownership, uint32_t place);

/* Sets the holder's key, name and path, which ends at the share. `threads` may sum several places of one key. */
void place_describe(const struct ownership *ownership, uint32_t place, uint64_t threads, const struct route_share *end,
                    struct arena *arena, struct holder *out);
/* A static field as the holder of its one object. */
struct holder static_holder(const struct routes *routes, const struct root *root, uint64_t bytes, struct arena *arena);
/* Such as "Cart" or "byte[]". */
void add_short_class_name(struct buffer *text, const struct shape *shape);

/* Appends the holders of these, largest first. Only the first `limit` are kept, and the rest is counted. */
void holders_from_shares(const struct ownership *ownership, const struct route_share *shares, size_t count,
                         place_chooser *choose, size_t limit, struct holders *out);
struct holder holder_copy(struct arena *arena, const struct holder *holder);
