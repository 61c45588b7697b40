#include "formats/hprof/stream.h"

#include <libdeflate.h>

enum {
    RECORD_HEADER_BYTES = 9,
    FASTEST_LEVEL = 1,
    GZIP_FLAGS = 3,
    GZIP_HAS_COMMENT = 0x10,
    GZIP_HEADER_BYTES = 10,
    /* No gzip member unpacks to more. Eclipse MAT gives each a buffer of this size, and spins if that is too small. */
    BLOCK_BYTES = 1 << 20
};

static void put_header(struct hprof_stream *stream, enum record_tag tag, uint32_t length) {
    stream_put(stream, tag, 1);
    stream_put(stream, 0, 4);
    stream_put(stream, length, 4);
}

void stream_begin_record(struct hprof_stream *stream, enum record_tag tag, uint32_t length) {
    if (stream->is_segment || stream->bytes.length >= PIECE_BYTES)
        stream_flush(stream);
    put_header(stream, tag, length);
}

void stream_begin_segment(struct hprof_stream *stream) {
    stream_flush(stream);
    put_header(stream, RECORD_SEGMENT, 0);
    stream->is_segment = true;
}

void stream_begin_large_subrecord(struct hprof_stream *stream, uint32_t length) {
    stream_flush(stream);
    pthread_mutex_lock(&stream->file->mutex);
    stream->holds_file = true;
    put_header(stream, RECORD_SEGMENT, length);
}

void stream_end_large_subrecord(struct hprof_stream *stream) {
    stream_flush(stream);
    stream->holds_file = false;
    pthread_mutex_unlock(&stream->file->mutex);
}

static bool add_member(struct hprof_stream *stream, const char *bytes, size_t size) {
    size_t start = stream->packed.length, room = libdeflate_gzip_compress_bound(stream->compressor, size);
    size_t packed =
        libdeflate_gzip_compress(stream->compressor, bytes, size, buffer_extend(&stream->packed, room), room);
    stream->packed.length = start + packed;
    return packed;
}

/* As HotSpot does. Readers take the first member's comment as the promise that they can seek from member to member. */
static void announce_block_size(struct buffer *packed) {
    struct buffer announced = {0};
    buffer_append(&announced, packed->data, GZIP_HEADER_BYTES);
    announced.data[GZIP_FLAGS] |= GZIP_HAS_COMMENT;
    buffer_printf(&announced, "HPROF BLOCKSIZE=%d", BLOCK_BYTES);
    buffer_add_char(&announced, 0);
    buffer_append(&announced, packed->data + GZIP_HEADER_BYTES, packed->length - GZIP_HEADER_BYTES);
    buffer_free(packed);
    *packed = announced;
}

static bool compress(struct hprof_stream *stream) {
    if (!stream->compressor && !(stream->compressor = libdeflate_alloc_compressor(FASTEST_LEVEL)))
        return false;
    stream->packed.length = 0;
    /* Most pieces are a little larger than a block. Equal shares leave no crumb. */
    size_t size = stream->bytes.length, members = (size + BLOCK_BYTES - 1) / BLOCK_BYTES;
    for (size_t done = 0, share = (size + members - 1) / members; done < size; done += share) {
        if (!add_member(stream, stream->bytes.data + done, MIN_OF(share, size - done)))
            return false;
    }
    if (stream->starts_file)
        announce_block_size(&stream->packed);
    stream->starts_file = false;
    return true;
}

void stream_flush(struct hprof_stream *stream) {
    struct hprof_file *file = stream->file;
    struct hprof_output *output = file->output;
    if (stream->is_segment)
        put_number((uint8_t *)stream->bytes.data + RECORD_HEADER_BYTES - 4, stream->bytes.length - RECORD_HEADER_BYTES,
                   4);
    if (stream->bytes.length && !file->error) {
        bool is_ready = !output->compresses || compress(stream);
        const struct buffer *piece = output->compresses ? &stream->packed : &stream->bytes;
        if (!stream->holds_file)
            pthread_mutex_lock(&file->mutex);
        if (!file->error)
            file->error = is_ready ? output->write(output->context, piece->data, piece->length)
                                   : error_new(ERROR_FAILED,
                                               "there is no memory left for compressing; write an uncompressed file");
        output->bytes += piece->length;
        if (!stream->holds_file)
            pthread_mutex_unlock(&file->mutex);
    }
    stream->is_segment = false;
    stream->bytes.length = 0;
}

void stream_close(struct hprof_stream *stream) {
    stream_flush(stream);
    libdeflate_free_compressor(stream->compressor);
    buffer_free(&stream->bytes);
    buffer_free(&stream->packed);
}
