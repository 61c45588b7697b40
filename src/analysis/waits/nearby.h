/*
 * What threads hold: the objects in their frames and thread locals, and what those lead to. The search is made once in
 * a reading, when first asked for, and costs up to some tens of milliseconds. So ask only on a suspicion. It is
 * bounded, takes the nearest objects first, and never passes through a class, a loader, another thread or a weak
 * reference.
 */
#pragma once

#include "analysis/waits/source.h"
#include "base/words.h"

#define IN_THREAD_OBJECT UINT32_MAX

struct holding {
    const struct java_thread *thread;
    uint32_t frame; /* An index into its stack; or IN_THREAD_OBJECT, for its thread locals, its task or its fields. */
    uint32_t distance; /* 0 if the frame itself has the object. */
};

typedef VECTOR(struct holding) holding_list;

/* A field that refers to an object. */
struct referrer {
    uint64_t object; /* 0 for a static field. */
    const struct klass *klass;
    const struct java_field *field; /* NULL for an array's element. */
};

struct nearby_question {
    uint64_t object;
    uint32_t farthest; /* The greatest distance that counts; 0 for no bound. */
    /* Paths through such an object do not count: the pool itself leads to all of its loans. May be NULL. */
    bool (*is_fence)(void *context, uint64_t object, const struct klass *klass);
    void *context;
};

typedef VECTOR(struct referrer) referrer_list;

/*
 * Appends the objects in one thread's youngest `depth` frames, with no search. The frames that a compiler has merged
 * share theirs, and a variable that is no longer needed may be gone. False if they cannot be read.
 */
bool frames_list_objects(struct wait_reader *reader, const struct java_thread *thread, size_t depth,
                         frame_object_list *out);
/* The youngest of those that is an instance of the class with that name, or 0. */
uint64_t frames_find_object(struct wait_reader *reader, const struct java_thread *thread, size_t depth,
                            const char *class_name);

/* Appends each thread that holds the object once, the nearest first. Returns whether a static field leads to it too. */
bool nearby_find_holders(struct wait_reader *reader, struct nearby_question question, holding_list *out);
/* Appends the instances of a class and its subclasses that the search has met, such as the proxies of a pool's loans.
 */
void nearby_list_instances(struct wait_reader *reader, const char *class_name, word_list *out);
/* Appends what the search has seen to refer to the object. Of static fields it knows only those that were added. */
void nearby_list_referrers(struct wait_reader *reader, uint64_t object, referrer_list *out);
/* Adds what a class's static fields lead to in a few steps. No thread holds an object by way of them. */
void nearby_add_statics(struct wait_reader *reader, struct klass *klass);
/* The same for the shutdown hooks. */
void nearby_add_hooks(struct wait_reader *reader);
/* The same for an object that any thread may come by. */
void nearby_add_owner(struct wait_reader *reader, uint64_t object);
/* Whether it has seen every thread and has not run out of room. A thread may still hold what lies too deep for it. */
bool nearby_is_complete(struct wait_reader *reader);
/* Whether it has also followed every reference to its end. Only then does "no thread holds it" follow. */
bool nearby_is_exhaustive(struct wait_reader *reader);
/* Takes NULL. */
void nearby_free(struct nearby *nearby);
