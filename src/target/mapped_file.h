/*
 * A whole file, mapped for reading. Its bytes are valid until it is closed, and closing a zeroed struct does nothing.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <time.h>

struct mapped_file {
    const uint8_t *bytes;
    size_t size;
    time_t modified;
};

/* On failure errno tells why: EISDIR for a folder, ESPIPE for a pipe or device, ENODATA for an empty file. */
bool mapped_file_open(struct mapped_file *file, const char *path);
/* The same for a file that is open. The descriptor stays the caller's. */
bool mapped_file_map(struct mapped_file *file, int descriptor);
void mapped_file_close(struct mapped_file *file);
