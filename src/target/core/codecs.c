#include "target/core/codecs.h"

#include "base/macros.h"
#include "base/memory.h"
#include "target/core/codec_lz4.h"

#include <lzma.h>
#include <stdlib.h>
#include <string.h>
#define ZSTD_STATIC_LINKING_ONLY /* For an allocator, which the shared library has taken since 1.0. */
#include <zstd.h>
#define ZLIB_CONST
#include <zlib.h>

enum {
    LARGEST_WINDOW_SHIFT = 31, /* That of `zstd --long=31`, and above the largest dictionary of xz. */
    GZIP_WRAPPER = 16
};

static void advance(struct codec_stream *stream, size_t consumed, size_t produced, bool has_ended) {
    stream->in += consumed;
    stream->in_left -= consumed;
    stream->out += produced;
    stream->out_left -= produced;
    if (consumed || produced || has_ended)
        stream->is_between_streams = has_ended;
}

/* A window can be far larger than the memory budget, so it comes from jloupe's allocator. */
static void *allocate_array(UNUSED void *context, size_t count, size_t size) {
    return memory_try_allocate(count * size);
}

static void *allocate(void *context, size_t size) {
    return allocate_array(context, 1, size);
}

static void release(UNUSED void *context, void *block) {
    free(block);
}

static void *open_zstd(void) {
    ZSTD_DCtx *context = ZSTD_createDCtx_advanced((ZSTD_customMem){allocate, release, NULL});
    if (context)
        ZSTD_DCtx_setParameter(context, ZSTD_d_windowLogMax, LARGEST_WINDOW_SHIFT);
    return context;
}

static const char *step_zstd(void *state, struct codec_stream *stream) {
    ZSTD_inBuffer in = {stream->in, stream->in_left, 0};
    ZSTD_outBuffer out = {stream->out, stream->out_left, 0};
    size_t result = ZSTD_decompressStream(state, &out, &in);
    advance(stream, in.pos, out.pos, result == 0);
    return ZSTD_isError(result) ? ZSTD_getErrorName(result) : NULL;
}

static void close_zstd(void *state) {
    ZSTD_freeDCtx(state);
}

static void *open_xz(void) {
    static const lzma_allocator allocator = {allocate_array, release, NULL};
    lzma_stream *xz = memory_allocate(1, sizeof *xz);
    xz->allocator = &allocator;
    if (lzma_stream_decoder(xz, UINT64_C(1) << LARGEST_WINDOW_SHIFT, LZMA_CONCATENATED) == LZMA_OK)
        return xz;
    free(xz);
    return NULL;
}

static const char *step_xz(void *state, struct codec_stream *stream) {
    lzma_stream *xz = state;
    xz->next_in = stream->in;
    xz->avail_in = stream->in_left;
    xz->next_out = stream->out;
    xz->avail_out = stream->out_left;
    lzma_ret result = lzma_code(xz, stream->in_left ? LZMA_RUN : LZMA_FINISH);
    advance(stream, stream->in_left - xz->avail_in, stream->out_left - xz->avail_out, result == LZMA_STREAM_END);
    if (result == LZMA_MEM_ERROR || result == LZMA_MEMLIMIT_ERROR)
        return "its dictionary takes too much memory";
    return result == LZMA_OK || result == LZMA_STREAM_END || result == LZMA_BUF_ERROR ? NULL : "corrupt data";
}

static void close_xz(void *state) {
    lzma_end(state);
    free(state);
}

static void *open_gzip(void) {
    z_stream *gzip = memory_allocate(1, sizeof *gzip);
    if (inflateInit2(gzip, GZIP_WRAPPER + MAX_WBITS) == Z_OK)
        return gzip;
    free(gzip);
    return NULL;
}

static const char *step_gzip(void *state, struct codec_stream *stream) {
    z_stream *gzip = state;
    gzip->next_in = stream->in;
    gzip->avail_in = MIN_OF(stream->in_left, UINT32_MAX);
    gzip->next_out = stream->out;
    gzip->avail_out = MIN_OF(stream->out_left, UINT32_MAX);
    int result = inflate(gzip, Z_NO_FLUSH);
    advance(stream, gzip->next_in - stream->in, gzip->next_out - stream->out, result == Z_STREAM_END);
    if (result == Z_STREAM_END)
        result = inflateReset(gzip);
    return result == Z_OK || result == Z_BUF_ERROR ? NULL : gzip->msg ? gzip->msg : "corrupt data";
}

static void close_gzip(void *state) {
    inflateEnd(state);
    free(state);
}

const struct codec *codec_for(const uint8_t *bytes, size_t size) {
    static const struct {
        const char *magic;
        struct codec codec;
    } known[] = {
        {"\x28\xb5\x2f\xfd", {"zstd", open_zstd, step_zstd, close_zstd}},
        {"\x50\x2a\x4d\x18", {"zstd", open_zstd, step_zstd, close_zstd}}, /* pzstd starts with a frame to skip. */
        {"\x04\x22\x4d\x18", {"lz4", open_lz4, step_lz4, close_lz4}},
        {"\3757zXZ", {"xz", open_xz, step_xz, close_xz}},
        {"\x1f\x8b", {"gzip", open_gzip, step_gzip, close_gzip}},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (size >= strlen(known[i].magic) && memcmp(bytes, known[i].magic, strlen(known[i].magic)) == 0)
            return &known[i].codec;
    }
    return NULL;
}
