/* Unpacking a compressed file into a temporary file, in which pages of zeros are holes. */
#include "target/packed_file.h"

#include "base/budget/paced_write.h"
#include "base/budget/temporary.h"
#include "base/output/progress.h"
#include "target/core/codecs.h"
#include "target/target.h"

#include <elf.h>
#include <errno.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    PIECE_BYTES = 1 << 20,
    RELEASE_BYTES = 16 << 20
};

struct unpacker {
    struct unpacking *job;
    const struct mapped_file *packed;
    const struct codec *codec;
    void *state;
    struct codec_stream stream;
    const char *fault; /* In the compressed data. */
    uint8_t *piece;
    int descriptor;
    uint64_t size, released;
    struct arena texts;
};

static bool is_zero(const uint8_t *bytes, size_t size) {
    return !bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static struct error *write_error(const struct unpacker *unpacker) {
    if (errno == ENOMEM)
        return error_new(ERROR_FAILED,
                         "cannot unpack %s into %s, which is kept in memory, as too little of that is left; set TMPDIR "
                         "to a folder on a disk, or raise the memory limit",
                         unpacker->job->name, temporary_folder());
    return error_from_errno("set TMPDIR to a folder with room for the unpacked %s; cannot unpack %s into %s",
                            unpacker->job->noun, unpacker->job->name, temporary_folder());
}

static struct error *write_sparsely(struct unpacker *unpacker, size_t size) {
    for (size_t start = 0; start < size;) {
        size_t end = start;
        while (end < size && !is_zero(unpacker->piece + end, MIN_OF(size - end, PAGE_BYTES)))
            end = MIN_OF(end + PAGE_BYTES, size);
        if (!paced_write_at(unpacker->descriptor, unpacker->piece + start, end - start, unpacker->size + start))
            return write_error(unpacker);
        start = end + PAGE_BYTES;
    }
    unpacker->size += size;
    return NULL;
}

/* Until the output is full or the input ends. Returns what is wrong with that, or NULL. */
static const char *fill(const struct codec *codec, void *state, struct codec_stream *stream) {
    const char *fault = NULL;
    for (size_t left_before = SIZE_MAX; stream->out_left && !fault;) {
        if (left_before == stream->in_left + stream->out_left || (!stream->in_left && stream->is_between_streams))
            break;
        left_before = stream->in_left + stream->out_left;
        fault = codec->step(state, stream);
    }
    return fault;
}

/* Returns the size, which is less than a whole piece only at the end. */
static size_t fill_piece(struct unpacker *unpacker) {
    struct codec_stream *stream = &unpacker->stream;
    size_t in_at_start = stream->in_left;
    stream->out = unpacker->piece;
    stream->out_left = PIECE_BYTES;
    if (!unpacker->fault)
        unpacker->fault = fill(unpacker->codec, unpacker->state, stream);
    progress_advance(in_at_start - stream->in_left);
    /* Compressed bytes that have been read would count as jloupe's memory. */
    for (; unpacker->packed->size - stream->in_left - unpacker->released >= RELEASE_BYTES;
         unpacker->released += RELEASE_BYTES)
        madvise((void *)(unpacker->packed->bytes + unpacker->released), RELEASE_BYTES, MADV_DONTNEED);
    return PIECE_BYTES - stream->out_left;
}

static struct error *check_start(struct unpacker *unpacker, size_t size) {
    const struct unpacking *job = unpacker->job;
    if (unpacker->fault && size < PAGE_BYTES)
        return error_new(ERROR_CORRUPT, "%s cannot be unpacked (%s: %s); copy it again", job->name,
                         unpacker->codec->name, unpacker->fault);
    if (!size || (size < PAGE_BYTES && !unpacker->stream.is_between_streams))
        return error_new(ERROR_CORRUPT,
                         "%s ends before a page of it can be unpacked; check free disk space, and copy it again",
                         job->name);
    return job->check_start ? job->check_start(arena_printf(&unpacker->texts, "%s, once unpacked,", job->name),
                                               unpacker->piece, size)
                            : NULL;
}

/* Of a core, the segments' bytes, by the headers in the first piece. How many of them are zeros shows only later. */
static struct temporary_size expected_size(const struct unpacker *unpacker, size_t size) {
    struct temporary_size expected = {unpacker->packed->size, UINT64_MAX};
    Elf64_Ehdr header = {0};
    memcpy(&header, unpacker->piece, MIN_OF(size, sizeof header));
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phoff > size ||
        header.e_phnum > (size - header.e_phoff) / sizeof(Elf64_Phdr))
        return expected;
    expected.most = size;
    for (size_t i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr segment;
        memcpy(&segment, unpacker->piece + header.e_phoff + i * sizeof segment, sizeof segment);
        expected.most += MIN_OF(segment.p_filesz, UINT64_MAX - expected.most);
    }
    return expected;
}

static struct error *unpack(struct unpacker *unpacker) {
    size_t size = fill_piece(unpacker);
    TRY(check_start(unpacker, size));
    TRY(temporary_file_create(arena_printf(&unpacker->texts, "the unpacked %s", unpacker->job->noun),
                              expected_size(unpacker, size), &unpacker->descriptor));
    for (; size; size = size == PIECE_BYTES ? fill_piece(unpacker) : 0)
        TRY(write_sparsely(unpacker, size));
    if (ftruncate(unpacker->descriptor, (off_t)unpacker->size) != 0)
        return write_error(unpacker);
    paced_write_settle(unpacker->descriptor);
    const struct unpacking *job = unpacker->job;
    if (unpacker->fault)
        warn_partial(job->warnings,
                     "%s is damaged (%s: %s), which showed after %" PRIu64
                     " unpacked bytes; anything after them is missing, and some of them may be wrong",
                     job->name, unpacker->codec->name, unpacker->fault, unpacker->size);
    else if (!unpacker->stream.is_between_streams)
        warn_partial(job->warnings, "the %s stream in %s is cut short after %" PRIu64 " unpacked bytes",
                     unpacker->codec->name, job->name, unpacker->size);
    return NULL;
}

size_t packed_file_peek(const struct mapped_file *file, uint8_t *out, size_t size) {
    const struct codec *codec = codec_for(file->bytes, file->size);
    void *state = codec ? codec->open() : NULL;
    if (!state)
        return 0;
    struct codec_stream stream = {.in = file->bytes, .in_left = file->size, .out = out, .out_left = size};
    (void)fill(codec, state, &stream); /* Unpacking all of it reports a fault. */
    codec->close(state);
    return size - stream.out_left;
}

struct error *packed_file_unpack(struct mapped_file *file, struct unpacking *job) {
    struct unpacker unpacker = {.job = job,
                                .packed = file,
                                .codec = codec_for(file->bytes, file->size),
                                .stream = {.in = file->bytes, .in_left = file->size},
                                .descriptor = -1};
    if (!unpacker.codec)
        return NULL;
    unpacker.state = unpacker.codec->open();
    if (!unpacker.state)
        return error_new(ERROR_FAILED, "out of memory to unpack %s; free some memory or raise the limit", job->name);
    unpacker.piece = memory_resize(NULL, PIECE_BYTES, 1);
    progress_begin(arena_printf(&unpacker.texts, "Unpacking the %s", job->noun), file->size);
    struct error *error = unpack(&unpacker);
    progress_end();
    job->is_broken = unpacker.fault || !unpacker.stream.is_between_streams;
    unpacker.codec->close(unpacker.state);
    free(unpacker.piece);
    arena_free(&unpacker.texts);
    mapped_file_close(file);
    if (!error && !mapped_file_map(file, unpacker.descriptor))
        error = error_from_errno("cannot map the unpacked copy of %s", job->name);
    if (unpacker.descriptor >= 0)
        close(unpacker.descriptor);
    return error;
}
