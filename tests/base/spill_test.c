#include "base/budget/spill.h"
#include "base/macros.h"
#include "support/unit.h"

#include <string.h>
#include <sys/resource.h>

static bool is_filled(const unsigned char *bytes, size_t size, unsigned char value) {
    return bytes[0] == value && memcmp(bytes, bytes + 1, size - 1) == 0;
}

static void limit_files(rlim_t size) {
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, size}), 0);
}

/* The file may be a tenth of all that is asked for, so freed room must be used again. */
START_TEST(blocks_are_zeroed_and_apart_under_random_changes) {
    struct {
        unsigned char *bytes;
        size_t size;
    } blocks[100] = {0};
    uint64_t seed = 1;
    limit_files(8 << 20);
    for (int round = 0; round < 8000; round++) {
        size_t index = next_random(&seed) % COUNT_OF(blocks);
        if (blocks[index].bytes) {
            ck_assert(is_filled(blocks[index].bytes, blocks[index].size, index + 1));
            spill_free(blocks[index].bytes);
        }
        size_t largest = (size_t)1 << next_random(&seed) % 19, size = 1 + next_random(&seed) % largest;
        unsigned char *bytes = spill_allocate(size);
        ck_assert(spill_holds(bytes) && (uintptr_t)bytes % 16 == 0 && spill_size(bytes) >= size);
        ck_assert(is_filled(bytes, size, 0));
        blocks[index].bytes = memset(bytes, (int)index + 1, blocks[index].size = size);
    }
    ck_assert(!spill_holds(NULL) && !spill_holds(blocks));
}
END_TEST

START_TEST(a_block_without_room_is_refused_and_freed_neighbours_join) {
    limit_files(4 << 20);
    void *thirds[] = {spill_allocate(1 << 20), spill_allocate(1 << 20), spill_allocate(1 << 20)};
    ck_assert_ptr_null(spill_allocate(3 << 20));
    ck_assert_ptr_null(spill_allocate(SIZE_MAX));
    spill_free(thirds[0]);
    spill_free(thirds[2]);
    spill_free(thirds[1]);
    ck_assert_ptr_nonnull(spill_allocate(3 << 20));
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, blocks_are_zeroed_and_apart_under_random_changes);
    tcase_add_test(tests, a_block_without_room_is_refused_and_freed_neighbours_join);
}
