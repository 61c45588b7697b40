/*
 * Blocks that lie in a mapped temporary file on a disk, so that the kernel can take their pages back. Private to
 * base/placement.c, which calls the first four under its lock.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed, with its room on the disk secured. NULL if no disk has that room. */
void *spill_allocate(size_t size);
void spill_free(void *block);
size_t spill_size(const void *block);
/* Whether blocks of that many bytes in all could be had now. */
bool spill_has_room(size_t size);

/* For a forked child, which shares the file. */
void spill_forbid_writes(void);

/* Takes any pointer. */
bool spill_holds(const void *block);
