/* Who could end the wait for a signal, and what it means if nobody can be found. Private to this folder. */
#pragma once

#include "analysis/waits/signals/signal_kinds.h"

/* The threads that wait on one blocker. */
struct signal_group {
    struct signal signal;
    thread_list waiters;
    struct thing *thing; /* NULL while they seem idle and hold nobody up. */
    bool is_demand;      /* They want something in order to get on with their work. */
    bool is_for_supply;  /* That is something scarce: room, a permit, a loan. */
    bool is_in_request;
    bool is_polled;  /* They are in a loop of timed waits... */
    bool is_endless; /* ...which has no deadline in sight. */
    bool has_object; /* Otherwise its thing is only the blocker. */
    bool is_examined;
};

/* Sets the holders of the group's thing, and how to judge it. Returns whether that took a search. */
bool signal_find_wakers(struct wait_reader *reader, const struct signal_group *group);
/* Scheduled and queued tasks, and the threads that are yet to start, such as shutdown hooks. */
bool signal_has_giver_in_store(struct wait_reader *reader, struct touches *touches, bool *is_hook);
void signal_call_idle(struct wait_graph *graph, struct thing *thing);
/* Such as "stopped" or "awaitShutdown". */
bool name_speaks_of_the_end(const char *name);
