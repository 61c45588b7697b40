#include "base/ranges.h"
#include "support/unit.h"

/* A set of the addresses below 64, and the same as bits. */
static uint64_t make_set(uint64_t *seed, range_list *set) {
    uint64_t bits = 0;
    for (uint64_t count = next_random(seed) % 8; count--;) {
        uint64_t start = next_random(seed) % 52, size = next_random(seed) % 12;
        ranges_add(set, start, start + size);
        bits |= ((UINT64_C(1) << size) - 1) << start;
    }
    ranges_make_set(set);
    return bits;
}

static void assert_holds(range_list *set, uint64_t bits) {
    ck_assert_uint_eq(ranges_size(set), __builtin_popcountll(bits));
    ck_assert_uint_eq(set->count, __builtin_popcountll(bits & ~(bits << 1)));
    for (uint64_t address = 0; address < 64; address++) {
        ck_assert_uint_eq(ranges_find(set, address) != NULL, bits >> address & 1);
        ck_assert_uint_eq(ranges_overlap(set, address, address + 9), __builtin_popcountll(bits >> address & 0x1ff));
    }
    VECTOR_FREE(set);
}

START_TEST(agrees_with_sets_of_bits) {
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        range_list from = {0}, wanted = {0}, into = {0};
        uint64_t from_bits = make_set(&seed, &from), wanted_bits = make_set(&seed, &wanted);
        uint64_t into_bits = make_set(&seed, &into);
        ranges_move(&from, &wanted, &into);
        assert_holds(&from, from_bits & ~wanted_bits);
        assert_holds(&into, into_bits | (from_bits & wanted_bits));
        assert_holds(&wanted, wanted_bits);
    }
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, agrees_with_sets_of_bits);
}
