/* Files that are compressed with one of the codecs of core/codecs.h. */
#pragma once

#include "base/error.h"
#include "base/warnings.h"
#include "target/mapped_file.h"

/* Unpacks as much of the start as fits, and returns its size. That is 0 for a file that is not compressed. */
size_t packed_file_peek(const struct mapped_file *file, uint8_t *out, size_t size);

struct unpacking {
    const char *name, *noun; /* For messages, such as "core.gz" and "core". */
    struct warnings *warnings;
    /* May be NULL. Gets the first bytes before any is written, so that a large file of another kind costs nothing. */
    struct error *(*check_start)(const char *name, const uint8_t *bytes, size_t size);
    bool is_broken; /* Is set, with a warning, if the stream is damaged or cut short. */
};

/* Replaces a compressed file by an unpacked, sparse copy. Any other file stays as it is. */
struct error *packed_file_unpack(struct mapped_file *file, struct unpacking *job);
