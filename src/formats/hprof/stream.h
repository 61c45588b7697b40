/* HPROF's bytes on their way to the file. Each worker has a stream, and compresses its own pieces. */
#pragma once

#include "formats/hprof/hprof.h"
#include "formats/hprof/tags.h"

#include <pthread.h>

enum {
    PIECE_BYTES = 1 << 20,
    ID_BYTES = 8,
    NO_TRACE = 1
};

struct hprof_file {
    struct hprof_output *output;
    pthread_mutex_t mutex;
    struct error *_Atomic error; /* The first; later writes are dropped. */
};

struct hprof_stream {
    struct hprof_file *file;
    struct buffer bytes, packed;
    struct libdeflate_compressor *compressor;
    bool is_segment;  /* The bytes start with the header of a heap dump segment whose length is still open. */
    bool holds_file;  /* In the middle of a record that spans pieces. */
    bool starts_file; /* Its next piece is the first of all. */
    uint64_t objects;
} __attribute__((aligned(128)));

static inline uint8_t *put_number(uint8_t *next, uint64_t value, size_t size) {
    uint64_t big_endian = __builtin_bswap64(value << (64 - 8 * size));
    memcpy(next, &big_endian, size);
    return next + size;
}

static inline void stream_put(struct hprof_stream *stream, uint64_t value, size_t size) {
    put_number((uint8_t *)buffer_extend(&stream->bytes, size), value, size);
}

/* The header of a record of the top level, whose body follows. */
void stream_begin_record(struct hprof_stream *stream, enum record_tag tag, uint32_t length);
void stream_begin_segment(struct hprof_stream *stream);

/* Before each record inside the heap dump. */
static inline void stream_begin_subrecord(struct hprof_stream *stream) {
    if (UNLIKELY(!stream->is_segment || stream->bytes.length >= PIECE_BYTES))
        stream_begin_segment(stream);
}

/* A subrecord larger than a piece gets a segment to itself, and the file until it ends. Flush as it grows. */
void stream_begin_large_subrecord(struct hprof_stream *stream, uint32_t length);
void stream_end_large_subrecord(struct hprof_stream *stream);
void stream_flush(struct hprof_stream *stream);
/* Flushes it first. */
void stream_close(struct hprof_stream *stream);
