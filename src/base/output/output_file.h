/* A file that holds a target's secrets: only its owner can read it, and it appears whole or not at all. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct output_file {
    int descriptor; /* For reading and writing. */

    const char *path; /* The caller's; NULL once the file is committed or discarded. */
    int folder;
    bool force;
    char temporary_name[32]; /* Empty while the file has no name. */
};

/* Call it before the work starts. One file can be open at a time. It never replaces the file named `target`. */
struct error *output_file_open(struct output_file *file, const char *path, bool force, const char *target);
/* Fails if the path is the file named `target`. */
struct error *output_file_spare(const char *path, const char *target);
/* As output_file_open() in a folder that is open already; only the last part of `path` is looked up. */
struct error *output_file_open_in(struct output_file *file, int folder, const char *path, bool force);
/* Fails if the file is on a tmpfs, and the memory budget cannot spare that much. Call it before long work. */
struct error *output_file_expect(const struct output_file *file, uint64_t least_size);
/* Appends. The error for a full disk names the remedy. */
struct error *output_file_write(struct output_file *file, const void *bytes, size_t size);
/* Gives the file its name and closes it. On failure it is discarded. */
struct error *output_file_commit(struct output_file *file);
/* Does nothing to a file that is zeroed, failed to open or is committed. */
void output_file_discard(struct output_file *file);
