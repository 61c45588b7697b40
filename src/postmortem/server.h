/*
 * The read-only back end of the JDWP server: a core, shown as a suspended JVM. A core needs no pause. The caller closes
 * the server before its heap, and a command that fails gets a JDWP error.
 */
#pragma once

#include "hotspot/heap/heap.h"
#include "jdwp/link.h"

struct postmortem_options {
    bool skip_unmounted;
    /* Runs after each command, while no other does. May be NULL. */
    void (*after_command)(void *context);
    void *context;
};

struct postmortem;

/* Reads the threads and the list of classes. The heap's vm must be a core's, and is the server's alone from now on. */
struct error *postmortem_open(struct heap *heap, struct postmortem_options options, struct postmortem **out);
/* Answers one debugger until it leaves. Several threads may do so at once. */
void postmortem_serve(struct postmortem *server, struct jdwp_link *link);
void postmortem_close(struct postmortem *server);
