#include "analysis/hprof/stream.h"

#include <libdeflate.h>

enum {
    RECORD_HEADER_BYTES = 9,
    FASTEST_LEVEL = 1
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

static bool compress(struct hprof_stream *stream) {
    if (!stream->compressor && !(stream->compressor = libdeflate_alloc_compressor(FASTEST_LEVEL)))
        return false;
    size_t room = libdeflate_gzip_compress_bound(stream->compressor, stream->bytes.length);
    stream->packed.length = 0;
    buffer_grow(&stream->packed, room);
    stream->packed.length = libdeflate_gzip_compress(stream->compressor, stream->bytes.data, stream->bytes.length,
                                                     stream->packed.data, room);
    return stream->packed.length;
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
