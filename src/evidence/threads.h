/* The threads of some evidence. */
#pragma once

#include "evidence/evidence.h"
#include "model/threads.h"

struct thread_request {
    bool native_frames; /* Also lists the threads that run no Java code. */
    bool skip_unmounted;
    bool may_skip_unmounted; /* If there is no time for them, with a warning. */
    /* May be NULL. Is called while the threads can be read as the dump shows them, and again with a new dump if the
     * reading starts anew. */
    struct error *(*while_paused)(void *context, const struct thread_dump *dump);
    void *context;
};

/* Free the dump on failure too. */
struct error *evidence_read_threads(struct evidence *evidence, struct thread_request request, struct thread_dump *out);
/* Right after the reading, for a dump without native frames: appends the VM's own threads, which have no stacks. They
 * live as long as the dump. */
void evidence_list_own_threads(struct evidence *evidence, const struct thread_dump *dump, thread_list *out);
/* Right after the reading: maps the address of each of these but the virtual ones to its struct thread_accounting,
 * which lives as long as the dump. */
void evidence_account_threads(struct evidence *evidence, const thread_list *threads, struct map *out);
