/* A source file that has been found. */
#pragma once

#include <stddef.h>

/* Owned by its `sources`. */
struct source {
    const char *path;    /* Absolute, or the entry's name within the archive. */
    const char *archive; /* NULL for a plain file. */
    /* Set by source_read(). The lines are UTF-8 and have no line ends or byte order mark. Escape them for a terminal.
     */
    const char *const *lines;
    size_t line_count;
};
