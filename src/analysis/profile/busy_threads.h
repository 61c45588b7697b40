/* The threads of an interval, as `top` lists them. */
#pragma once

#include "model/load.h"

struct busy_thread {
    const struct thread_load *load;
    const char *state;    /* A name of java.lang.Thread.State; NULL if it has none, or is not known. */
    const char *doing;    /* Such as "sleeping, in Bank.audit (Bank.java:7)"; NULL if it is not known. */
    bool is_idle_service; /* It has next to no CPU time, and works for the JVM or runs no Java code. */
};

typedef VECTOR(struct busy_thread) busy_thread_list;

enum thread_order {
    ORDER_BY_CPU,
    ORDER_BY_ALLOCATION,
    ORDER_BY_NAME,
    ORDER_BY_STATE,
    THREAD_ORDERS
};

/* Replaces the list. The texts go into the load's arena. */
void busy_threads_list(struct profile *profile, struct jvm_load *load, busy_thread_list *out);
void busy_threads_sort(busy_thread_list *threads, enum thread_order order);
/* Of all the threads that tell it. */
uint64_t busy_threads_allocated(const struct jvm_load *load);
