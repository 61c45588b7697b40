#include "target/core/codec_lz4.h"

#include "base/macros.h"
#include "base/memory.h"

#include <endian.h>
#include <lz4.h>
#include <lz4frame.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAME_MAGIC = 0x184d2204,
    HEADER_BYTES = 4,
    FLAG_BLOCK_CHECKSUMS = 0x10,
    FLAG_INDEPENDENT_BLOCKS = 0x20,
    BLOCK_SIZE_MASK = 0x7fffffff, /* The remaining bit marks a block that is stored as it is. */
    LARGEST_BLOCK = 4 << 20,
    WINDOW_BYTES = 64 << 10
};

/* The library gets a header or a block at a time, so that it is known which block it has dropped. */
struct lz4 {
    LZ4F_dctx *context;
    bool is_in_blocks;
    uint8_t flags;
    size_t part_left;
    const uint8_t *block; /* A packed one, of which nothing has come out yet. */
    size_t block_size;
    const char *fault;
    char *saved; /* The start of the dropped block. */
    size_t saved_size, saved_given;
    char window[WINDOW_BYTES]; /* Ends with the latest output, to which linked blocks refer. */
};

void *open_lz4(void) {
    struct lz4 *lz4 = memory_allocate(1, sizeof *lz4);
    if (!LZ4F_isError(LZ4F_createDecompressionContext(&lz4->context, LZ4F_VERSION)))
        return lz4;
    free(lz4);
    return NULL;
}

static void begin_part(struct lz4 *lz4, const uint8_t *in, size_t left) {
    /* Anything else gets all the input, as the library stops at the end of a frame. */
    lz4->part_left = left;
    if (left <= HEADER_BYTES)
        return;
    uint32_t header;
    memcpy(&header, in, sizeof header);
    header = le32toh(header);
    if (!lz4->is_in_blocks && header == FRAME_MAGIC) {
        lz4->is_in_blocks = true;
        lz4->flags = in[HEADER_BYTES];
        lz4->part_left = MIN_OF(left, LZ4F_headerSize(in, left));
    } else if (lz4->is_in_blocks && header) {
        size_t size = header & BLOCK_SIZE_MASK;
        lz4->part_left = MIN_OF(left, HEADER_BYTES + size + (lz4->flags & FLAG_BLOCK_CHECKSUMS ? HEADER_BYTES : 0));
        lz4->block = size == header && size <= LARGEST_BLOCK ? in + HEADER_BYTES : NULL;
        lz4->block_size = MIN_OF(size, left - HEADER_BYTES);
    }
}

static void give(struct lz4 *lz4, struct codec_stream *stream, size_t size) {
    if (size && !(lz4->flags & FLAG_INDEPENDENT_BLOCKS)) {
        size_t fresh = MIN_OF(size, WINDOW_BYTES);
        memmove(lz4->window, lz4->window + fresh, WINDOW_BYTES - fresh);
        memcpy(lz4->window + WINDOW_BYTES - fresh, stream->out + size - fresh, fresh);
    }
    stream->out += size;
    stream->out_left -= size;
}

/* Returns whether anything came out, or a frame ended. */
static bool run_library(struct lz4 *lz4, struct codec_stream *stream) {
    size_t consumed = lz4->part_left, produced = stream->out_left;
    size_t result = LZ4F_decompress(lz4->context, stream->out, &produced, stream->in, &consumed, NULL);
    if (LZ4F_isError(result)) {
        lz4->fault = LZ4F_getErrorName(result);
        return false;
    }
    stream->in += consumed;
    stream->in_left -= consumed;
    lz4->part_left -= consumed;
    give(lz4, stream, produced);
    if (produced || !result)
        lz4->block = NULL;
    if (consumed || produced || !result)
        stream->is_between_streams = !result;
    if (!result) {
        lz4->is_in_blocks = false;
        lz4->part_left = 0;
    }
    return produced || !result;
}

/* A block cannot be cut just anywhere, so this backs away from where decoding fails. */
static void save_block_start(struct lz4 *lz4) {
    lz4->saved = memory_resize(NULL, LARGEST_BLOCK, 1);
    int window_size = lz4->flags & FLAG_INDEPENDENT_BLOCKS ? 0 : WINDOW_BYTES;
    for (int size = (int)lz4->block_size, stride = 1; size > 0; stride *= 2) {
        int result = LZ4_decompress_safe_partial_usingDict((const char *)lz4->block, lz4->saved, size, LARGEST_BLOCK,
                                                           LARGEST_BLOCK, lz4->window, window_size);
        if (result >= 0) {
            lz4->saved_size = result;
            return;
        }
        size = MIN_OF(size, -result) - stride;
    }
}

const char *step_lz4(void *state, struct codec_stream *stream) {
    struct lz4 *lz4 = state;
    if (!lz4->saved) {
        /* The first run empties the library of the last block. */
        if (run_library(lz4, stream))
            return NULL;
        if (!lz4->fault && stream->in_left) {
            if (!lz4->part_left)
                begin_part(lz4, stream->in, stream->in_left);
            if (run_library(lz4, stream) || !lz4->fault)
                return NULL;
        }
        if (!lz4->block)
            return lz4->fault;
        save_block_start(lz4);
    }
    size_t size = MIN_OF(lz4->saved_size - lz4->saved_given, stream->out_left);
    memcpy(stream->out, lz4->saved + lz4->saved_given, size);
    lz4->saved_given += size;
    give(lz4, stream, size);
    return size ? NULL : lz4->fault;
}

void close_lz4(void *state) {
    struct lz4 *lz4 = state;
    LZ4F_freeDecompressionContext(lz4->context);
    free(lz4->saved);
    free(lz4);
}
