#include "base/map.h"
#include "support/unit.h"

START_TEST(agrees_with_an_array_under_random_changes) {
    enum {
        KEYS = 500
    };
    static char values[2];
    void *expected[KEYS] = {0};
    struct map map = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        uint64_t key = next_random(&seed) % KEYS;
        ck_assert_ptr_eq(map_get(&map, key << 12), expected[key]);
        if (next_random(&seed) % 2) {
            map_put(&map, key << 12, expected[key] = &values[round % 2]);
        } else {
            ck_assert_ptr_eq(map_remove(&map, key << 12), expected[key]);
            expected[key] = NULL;
        }
    }
    size_t count = 0;
    for (int key = 0; key < KEYS; key++)
        count += expected[key] != NULL;
    ck_assert_uint_eq(map.count, count);
    map_free(&map);
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, agrees_with_an_array_under_random_changes);
}
