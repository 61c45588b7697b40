/*
 * One search of the heap that gives each reachable object the route by which it is best explained: a root, and the
 * classes and fields passed. Objects that are reached alike share a route, so the routes are a small tree.
 *
 * The search is breadth first, in stages. Static fields come first, then threads, their ThreadLocals, and their locals,
 * so what lasts is never put down to a frame that merely uses it. In each stage the objects that come in numbers wait
 * for the single ones, so a service is not put down to one of the many tasks that refer to it.
 */
#pragma once

#include "analysis/heap/class_roles.h"
#include "analysis/heap/holders.h"
#include "analysis/heap/root_order.h"
#include "model/marks.h"

enum {
    FROM_ROOT = 1 << 30 /* Marks the index of a root. There are fewer visits than this. */
};

struct visit {
    uint64_t address;
    uint32_t previous; /* The visit that led here, which is an earlier one, or FROM_ROOT plus an index. */
    uint32_t route;
};

/* A way back to a class that was passed before, as in a list or a tree, is the same route again. */
struct route {
    const struct shape *shape;
    uint64_t bytes; /* Of its own objects. */
    uint32_t count;
    uint32_t parent; /* An earlier route; 0 for one that starts at a root. */
    uint32_t first_visit, last_visit;
    uint8_t roles; /* enum class_role */
    uint8_t edge;  /* enum edge_kind */
    bool names_holder;
    bool is_thread_local_value;
    const struct shape *owner;      /* The class whose field leads here. */
    const struct java_field *field; /* NULL for other edges. */
    uint64_t thread_local;          /* Of which it is the value; 0 if that has been collected. */
};

/* A reference to an object that had been reached already. Only some objects are watched for these. */
struct second_reference {
    uint32_t from, to; /* Visits. */
    uint32_t weight;   /* How many objects of its route the watched one stands for. */
};

struct routes {
    struct heap *heap;
    const struct roots *roots;
    enum reach reach;
    struct class_roles roles;
    struct marks marks;
    VECTOR(struct visit) visits;
    VECTOR(struct route) all; /* The first stands for the roots. */
    VECTOR(struct second_reference) second_references;
    struct map route_by_thread_local;
};

/* Free them on failure too. */
MUST_USE struct error *routes_find(struct heap *heap, enum reach reach, struct heap_fence fence, struct routes *out);
void routes_free(struct routes *routes);

typedef VECTOR(uint32_t) visit_list;

/* Those of the loaded classes whose shape's index is set, in order. The caller frees the list. */
visit_list routes_list_visits(const struct routes *routes, const bool *is_wanted_shape);
/* The same for the routes whose index is set. */
visit_list routes_list_visits_on(const struct routes *routes, const bool *is_wanted);
const struct root *routes_root_of(const struct routes *routes, uint32_t visit);
