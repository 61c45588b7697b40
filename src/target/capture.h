/*
 * Writing a live process as a sparse ELF core; docs/internals/capture-format.md gives the format. The descriptor is
 * that of an empty file, open for reading and writing. A page is stored as it was in the pause, or the capture lists it
 * as a gap, of which its readers are told. After a failure the file is of no use. A capture that has begun is closed by
 * its caller, also then.
 */
#pragma once

#include "base/ranges.h"
#include "target/target.h"

/* Resumes the process as soon as its memory is copied, and on failure too. */
struct error *capture_write(struct target *paused_process, int descriptor);

/* The same in steps, for a pause that is several times shorter: begin, pause the process, finish, close. */
struct capture;

/* The memory that the capture is taken for. Its used parts are stored whatever that takes. */
struct capture_heap {
    uint64_t start, end;
    range_list used; /* In any order. */
};

/*
 * Asked only where shared memory cannot be read from its file: once while the process runs, when a wrong answer does
 * no harm, and once in the pause.
 */
struct heap_finder {
    void (*find)(void *context, struct capture_heap *out); /* May be NULL. */
    void *context;
};

/* Copies the process while it still runs, so that the pause has to write only what changed since. */
struct error *capture_begin(struct target *running_process, int descriptor, struct heap_finder finder,
                            struct capture **out);
/* For a copy that only its own heap analysis reads, which need not wait for the search among other processes. */
void capture_omit_surroundings(struct capture *capture);
/* The process is paused. Resumes it as capture_write() does. */
struct error *capture_finish(struct capture *capture);
void capture_close(struct capture *capture);
