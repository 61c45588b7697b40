/*
 * The clients that the JVM's servers owe an answer, as the kernel tells it. No thread need be waiting for anything
 * while a server is broken, so these are kept apart from the things that threads wait for.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A server that has taken a request gets so long, since a healthy one may need a few seconds for it. */
#define ANSWER_SECONDS 5.0

/* Connections whose client spoke last, some seconds ago. */
struct silences {
    size_t count;
    double longest; /* In seconds. */
};

/* Of one port. There is none for a port whose clients are all served. */
struct clientele {
    struct clientele *next;
    const char *address;
    struct silences unread;    /* What the client sent lies in the socket. */
    struct silences taken;     /* The server has read it. Not every protocol answers each message. */
    struct silences running;   /* Of the taken: HTTP requests that a thread is known to run. */
    struct silences suspended; /* Of the taken: HTTP requests that no thread is running. */
    bool is_held_back;         /* A thread at work has one of the unread at hand, and may come to it. */
    bool reads_any;            /* The server has read from one of its open connections. */
};
