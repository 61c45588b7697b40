/*
 * Writing a live process as a sparse ELF core; docs/capture.md gives the format. The descriptor is that of an empty
 * file, open for reading and writing. What could not be stored is told in the target's warnings.
 */
#pragma once

#include "target/target.h"

/* Resumes the process as soon as its memory is copied, and on failure too. */
struct error *capture_write(struct target *paused_process, int descriptor);

/* The same in steps, for a pause that is several times shorter: begin, pause the process, finish, close. */
struct capture;

/* Copies the process while it still runs, so that the pause has to write only what changed since. */
struct error *capture_begin(struct target *running_process, int descriptor, struct capture **out);
/* The process is paused. Resumes it as capture_write() does. */
struct error *capture_finish(struct capture *capture);
void capture_close(struct capture *capture);
