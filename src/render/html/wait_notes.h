/* What each thread waits for and holds up, as sentences. With them the search finds threads by a pool or a peer. */
#pragma once

#include "analysis/waits/waits.h"

struct wait_note {
    const struct thing *thing;
    struct wait_note *next;
};

struct wait_notes {
    const struct wait_graph *graph;
    struct arena arena;
    struct map held_by_thread;
};

void wait_notes_start(struct wait_notes *notes, const struct wait_graph *graph);
/* Such as "Waits for data from 10.0.0.7:5432.". NULL if the thread's stack says as much. */
const char *wait_notes_awaited(struct wait_notes *notes, const struct java_thread *thread);
/* The things that others wait for and the thread has. May be NULL. */
const struct wait_note *wait_notes_held(const struct wait_notes *notes, const struct java_thread *thread);
const char *wait_notes_word_held(struct wait_notes *notes, const struct wait_note *held);
void wait_notes_free(struct wait_notes *notes);
