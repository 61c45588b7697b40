/*
 * Who holds these objects. One search of the heap, ownership_find(), answers any number of such questions, each in a
 * pass over a table. An object that several hold is put down to one of them: to a static field before a thread, and to
 * a thread before a local.
 */
#pragma once

#include "base/arena.h"
#include "base/words.h"
#include "model/heap.h"

#define TIMES " \u00d7 "
#define ARROW " \u2192 "

struct ownership;

/* A search does not go on from an object whose class this stops. */
struct heap_fence {
    bool (*stops)(void *context, const struct klass *klass); /* May be NULL. */
    void *context;
};

/* It needs 16 bytes for each reachable object. The heap must outlive it. `*out` is NULL on failure. */
MUST_USE struct error *ownership_find(struct heap *heap, enum reach reach, struct ownership **out);
/* The same, but what lies only behind the fence counts as unreachable. */
MUST_USE struct error *ownership_find_outside(struct heap *heap, enum reach reach, struct heap_fence fence,
                                              struct ownership **out);
/* Takes NULL. */
void ownership_free(struct ownership *ownership);

uint64_t ownership_bytes(const struct ownership *ownership);
bool ownership_reaches(const struct ownership *ownership, uint64_t object);
/* Appends the reachable instances of the classes of this name, and of their subclasses. */
void ownership_list_instances(const struct ownership *ownership, const char *class_name, word_list *out);

/* The place where objects accumulate. Its texts are safe for a terminal. */
struct holder {
    const char *name; /* To follow "held by": "Shop.ORDERS", "StandardManager.sessions", "thread \"main\"". */
    const char *path; /* From the root, without the insides of collections: "static Shop.ORDERS → Order". */
    uint64_t key;     /* The same for this holder in another reading. */
    uint64_t objects, bytes;
    uint64_t example; /* One of the objects. */
    uint32_t visit;   /* The search's record of that one. */
};

/* It depends on neither the ownership nor the heap. */
struct holders {
    struct arena arena;
    VECTOR(struct holder) all; /* Most bytes first, then most objects. */
    size_t left_out;           /* Smaller holders, past the limit. */
    uint64_t objects, bytes;   /* Of all that are reachable. */
    uint64_t unreachable_objects, unreachable_bytes;
};

struct held_object {
    uint64_t address;
    uint64_t bytes; /* Whatever it stands for, such as native memory. May be 0. */
};

/* An object that is given twice counts twice. At most `limit` holders are described. */
void holders_of_objects(const struct ownership *ownership, const struct held_object *objects, size_t count,
                        size_t limit, struct holders *out);
/* Of the reachable instances of the shapes whose index is set, with the bytes that are held through them. */
void holders_of_shapes(const struct ownership *ownership, const bool *is_wanted, size_t limit, struct holders *out);
/* The java.lang.Thread whose frames or own fields lead to the holder's example, or 0. */
uint64_t holder_find_thread(const struct ownership *ownership, const struct holder *holder);
/* Whether it is an array of the objects' own type, or an immutable list, with no room for more than `count`. */
bool holder_is_fixed(const struct ownership *ownership, const struct holder *holder, size_t count);
/* Such as "held by Shop.ORDERS", or "held by Shop.ORDERS (70%) and 2 others". NULL if none is reachable. */
const char *holders_phrase(struct arena *arena, const struct holders *holders);
void holders_free(struct holders *holders);
