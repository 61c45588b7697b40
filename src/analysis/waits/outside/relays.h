/*
 * Whoever serves a socket for other threads, an event loop or a reader thread, must be able to wake them. So what it
 * keeps for that socket leads to the objects on which they wait.
 */
#pragma once

#include "analysis/waits/outside/private.h"

struct relay {
    const struct open_file *file;
    const struct socket_facts *socket;
    bool is_reader_thread;
    int64_t child;    /* For the thread that reaps a child, which has no socket. */
    word_list starts; /* What is kept for the socket. */

    uint64_t request;    /* Of java.net.http, if one is under way there. */
    bool is_streaming;   /* Its answer has begun, with no length that is known here. */
    thread_list waiters; /* The nearest first. */
    word_list callbacks; /* Of the futures that it leads to. */
};

typedef VECTOR(struct relay) relay_list;

/* Searches from all at once, so that a waiter belongs to the nearest. `waiters` maps an object to a thread_list. */
void relays_find_waiters(struct objects *objects, struct relay *relays, size_t count, const struct map *waiters);
/* A wait on its socket, with the host and the time limit of its request. */
struct io_wait relay_wait(struct objects *objects, const struct relay *relay);
void relay_free(struct relay *relay);
