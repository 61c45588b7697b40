/*
 * The pools, semaphores, queues, locks and Threads that a program has, whether or not a thread is near them. They are
 * searched for from the static fields of the application and from the threads, which lead to a server's servlets and
 * beans. What a service is made of has few instances and its data has many, so only some instances of each class are
 * entered. That is cheap enough to need no suspicion.
 */
#pragma once

#include "analysis/waits/source.h"

/* An object, with the last field on the way to it that is not the JDK's. */
struct possession {
    uint64_t object;
    struct klass *klass;
    uint64_t owner;       /* It has the field. 0 for a static one. Without a field it is where the way began. */
    struct klass *holder; /* It declares the field. Both are NULL if all fields on the way are the JDK's. */
    const struct java_field *field;
    bool is_in_field;                 /* Otherwise the field leads to it by way of the JDK's objects, such as a map. */
    bool is_static;                   /* The way began at a static field. */
    const struct java_thread *thread; /* Otherwise it began at this thread. */
    bool is_behind_thread;            /* It passed through a Thread. */
    uint32_t among;                   /* The length of the longest array on the way, or 0. */
};

typedef VECTOR(struct possession) possession_list;

/* The search is made once in a reading. */
const possession_list *inventory_list(struct wait_reader *reader);
/* The loaded classes that are not the JDK's; none if the evidence does not list them. */
const klass_list *inventory_classes(struct wait_reader *reader);
/* Takes NULL. */
void inventory_free(struct inventory *inventory);
