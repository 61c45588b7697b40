#include "base/macros.h"
#include "support/unit.h"
#include "target/core/codecs.h"

#include <lz4frame.h>
#include <string.h>

/* Each stretch has NOISE bytes that do not pack, which bounds what a packed byte can stand for. */
enum {
    STRETCH = 1024,
    NOISE = 200,
    SIZE = 160 * STRETCH
};

static uint8_t plain[SIZE], packed[2 * SIZE], unpacked[2 * SIZE];

static const LZ4F_frameInfo_t kinds[] = {
    {.blockMode = LZ4F_blockIndependent, .blockSizeID = LZ4F_max4MB, .contentChecksumFlag = 1},
    {.blockMode = LZ4F_blockIndependent, .blockSizeID = LZ4F_max64KB, .blockChecksumFlag = 1},
    {.blockMode = LZ4F_blockLinked, .blockSizeID = LZ4F_max64KB, .contentSize = 1, .dictID = 7},
};

static void make_plain(size_t noise) {
    uint64_t seed = 1;
    memset(plain, 0, SIZE);
    for (uint8_t *stretch = plain; stretch < plain + SIZE; stretch += STRETCH) {
        for (size_t i = 0; i < noise; i++)
            stretch[i] = next_random(&seed);
        if (stretch > plain && noise == NOISE)
            memcpy(stretch + NOISE, stretch - STRETCH, NOISE);
    }
}

/* A short frame, a frame to skip, and the rest. */
static size_t pack(LZ4F_frameInfo_t kind) {
    static const char skipped[] = "\x5a\x2a\x4d\x18\3\0\0\0abc";
    LZ4F_preferences_t preferences = {.frameInfo = kind};
    size_t size = LZ4F_compressFrame(packed, sizeof packed, plain, STRETCH, &preferences);
    memcpy(packed + size, skipped, sizeof skipped - 1);
    size += sizeof skipped - 1;
    return size +
           LZ4F_compressFrame(packed + size, sizeof packed - size, plain + STRETCH, SIZE - STRETCH, &preferences);
}

struct outcome {
    size_t size;
    const char *fault;
    bool is_whole;
};

static struct outcome unpack(size_t packed_size, size_t piece) {
    const struct codec *codec = codec_for(packed, packed_size);
    void *state = codec->open();
    struct codec_stream stream = {.in = packed, .in_left = packed_size, .out = unpacked};
    const char *fault = NULL;
    for (bool has_moved = true; has_moved && !fault && (stream.in_left || !stream.is_between_streams);) {
        stream.out_left = MIN_OF(piece, (size_t)(unpacked + sizeof unpacked - stream.out));
        size_t left_before = stream.in_left + stream.out_left;
        fault = codec->step(state, &stream);
        has_moved = stream.in_left + stream.out_left < left_before;
    }
    codec->close(state);
    return (struct outcome){stream.out - unpacked, fault, stream.is_between_streams};
}

static void check_cuts(size_t noise, LZ4F_frameInfo_t kind) {
    make_plain(noise);
    size_t whole = pack(kind);
    uint64_t seed = 2;
    for (size_t cut = 0; cut < whole - 2 * STRETCH; cut += cut < 500 ? 1 : 1 + next_random(&seed) % (whole / 300)) {
        struct outcome outcome = unpack(whole - cut, 1 + next_random(&seed) % SIZE);
        ck_assert(!outcome.fault && outcome.is_whole == !cut && (cut || outcome.size == SIZE));
        ck_assert_msg(outcome.size <= SIZE && memcmp(unpacked, plain, outcome.size) == 0, "cut by %zu", cut);
        ck_assert_uint_le(SIZE - outcome.size, (cut / noise + 2) * STRETCH);
    }
}

START_TEST(a_cut_lz4_block_gives_its_start) {
    check_cuts(NOISE, kinds[_i]);
}
END_TEST

START_TEST(a_cut_lz4_block_that_is_stored_gives_its_start) {
    check_cuts(STRETCH, kinds[_i]);
}
END_TEST

START_TEST(a_damaged_lz4_block_gives_what_precedes_the_damage) {
    make_plain(NOISE);
    size_t whole = pack(kinds[_i]);
    memset(packed + whole - 5 * NOISE, 0xff, 4 * NOISE);
    struct outcome outcome = unpack(whole, SIZE);
    ck_assert_ptr_nonnull(outcome.fault);
    ck_assert(outcome.size >= SIZE - 7 * STRETCH && memcmp(unpacked, plain, SIZE - 7 * STRETCH) == 0);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_loop_test(tests, a_cut_lz4_block_gives_its_start, 0, COUNT_OF(kinds));
    tcase_add_loop_test(tests, a_cut_lz4_block_that_is_stored_gives_its_start, 0, COUNT_OF(kinds));
    tcase_add_loop_test(tests, a_damaged_lz4_block_gives_what_precedes_the_damage, 0, COUNT_OF(kinds));
}
