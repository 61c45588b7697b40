/* Copying a process, with as short a pause as can be had. */
#pragma once

#include "base/output/output_file.h"
#include "evidence/evidence.h"
#include "model/files.h"

/*
 * From now on a process is read through a copy in a nameless file, so that it is paused for the copy and not for the
 * work that follows. The results of earlier readings stay valid. Does nothing to a file or a copy. On failure
 * the process is still read as before.
 */
struct error *evidence_use_copy(struct evidence *evidence);

/* Writes a process as a core into an empty file, and reads that back. The caller commits the file. */
struct error *evidence_capture(struct evidence *evidence, struct output_file *file, struct capture_summary *out);
/* Refuses early if the objects of a process's heap could not fit into a file that is kept in memory. */
struct error *evidence_expect_heap_in(struct evidence *evidence, const struct output_file *file);
