/*
 * Whose code acts on an object. In a real service nearly every thread can reach nearly every object, so reaching one
 * proves little. But a method on a thread's stack that calls take() on this very queue makes that thread its consumer.
 * So the calls in the frames' code are worked out with the frames' own objects, some methods deep, and further for as
 * long as the receivers lead towards the object or only pass the call on.
 */
#pragma once

#include "analysis/waits/nearby.h"

/* Each lists the starts of methods' names, with a space before each. Either may be NULL. */
struct verbs {
    const char *giving; /* What ends a wait for the object: " release". */
    const char *taking; /* What makes a thread owe that: " acquire tryAcquire". */
};

struct touches;

/* NULL if the evidence holds no code. It is valid in the reading. */
struct touches *touches_open(struct wait_reader *reader, uint64_t object, struct verbs verbs);
void touches_close(struct touches *touches);
/* Appends the threads whose code is yet to give. False if the reading has run out of steps, so that some may be
 * lacking. */
bool touches_find_givers(struct touches *touches, thread_list *out);
/*
 * After that: whether a thread keeps making reflective calls to something that leads to the object, is to give to an
 * object of its class that cannot be read, or a guess at a task has held.
 */
bool touches_may_hide_giver(const struct touches *touches);
/* Whether a few steps lead from that object to the awaited one. */
bool touches_is_led_from(const struct touches *touches, uint64_t object);
/* Whether a Thread that is not running, or a task, would give. */
bool touches_task_gives(struct touches *touches, uint64_t task);
/*
 * A task may come by the object in a way that no search follows, as in a loop over a large map. If it gives to the same
 * field of some object, or applies a function to a collection that has this one, it may hide a giver.
 */
void touches_guess_at_task(struct touches *touches, uint64_t task);
/* Whether the waiter's own code gives after its wait, as one does that takes a permit in order to return it. */
bool touches_gives_later(struct touches *touches, const struct java_thread *waiter);

/* The call that a frame is in, or NULL. */
const struct code_call *frame_call(struct inspector *inspector, const struct stack_frame *frame);
/* Lets nearby.h know the static fields that the waiter's own code uses, and the others of its classes. */
void nearby_add_statics_of(struct wait_reader *reader, const struct java_thread *waiter);
/* Whether the name starts with one of those in a list like the verbs'. */
bool name_starts_with_any(const char *name, const char *list);
