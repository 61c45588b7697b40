/*
 * Writing much to a file within the memory budget. On a disk, a write waits when too many pages are unwritten. On a
 * tmpfs it fails with ENOMEM when the budget is spent. With ample room these are plain writes. Safe from any thread.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Writes all of the bytes. On failure errno tells why. */
bool paced_write_at(int descriptor, const void *bytes, size_t size, uint64_t offset);
/* The same at the file's position, and for output, which outlasts jloupe. Waits for a pipe that is full. */
bool paced_write_output(int descriptor, const void *bytes, size_t size);
/* Call it when a file is written for now. If room is short, it makes the file's pages ones that can be taken back. */
void paced_write_settle(int descriptor);
