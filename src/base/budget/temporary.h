/* Files for large copies and tables. They have no name, so they vanish however jloupe ends. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* What a file will take, in bytes. */
struct temporary_size {
    uint64_t least, most;
};

/*
 * The file is in $TMPDIR, or else /var/tmp. If that is full, or is memory that the budget cannot spare, it is on
 * another disk. Fails if it can go nowhere. `content` completes "room for ..." in the error. Write to it with
 * paced_write_at().
 */
struct error *temporary_file_create(const char *content, struct temporary_size size, int *descriptor);
/* The same, but never in memory. Returns -1 if no disk has room. */
int temporary_file_on_disk(struct temporary_size size);

/* The folder of the last file that temporary_file_create() made. */
const char *temporary_folder(void);
/* What may still be put on the file's disk. Some is left for the JVM's own files. */
uint64_t temporary_disk_room(int descriptor);
