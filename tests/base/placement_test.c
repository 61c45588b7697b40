#include "base/budget/budget.h"
#include "base/budget/placement.h"
#include "base/budget/spill.h"
#include "base/memory.h"
#include "support/unit.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    LARGE = 4 << 20
};

static void spend_the_budget(void) {
    budget_count_file(UINT64_C(1) << 50, false);
    ck_assert(memory_has_room(LARGE)); /* Reads the budget. */
}

START_TEST(a_block_moves_to_the_disk_with_its_bytes_once_the_budget_is_spent) {
    placement_start();
    char *large = memset(memory_allocate(LARGE, 1), 7, LARGE), *small = memory_copy_string("kept");
    ck_assert(!spill_holds(large) && !spill_holds(small));
    spend_the_budget();
    for (size_t factor = 2; factor <= 4; factor *= 2) {
        large = memory_resize(large, LARGE, factor);
        small = memory_resize(small, 100, factor);
        ck_assert(spill_holds(large) && spill_holds(small));
        ck_assert(large[0] == 7 && memcmp(large, large + 1, LARGE - 1) == 0);
        ck_assert_str_eq(small, "kept");
    }
    free(large);
    free(small);
}
END_TEST

START_TEST(a_forked_child_leaves_the_file_alone) {
    placement_start();
    spend_the_budget();
    char *freed = memory_copy_string("freed"), *resized = memory_copy_string("resized");
    pid_t child = fork();
    if (!child) {
        free(freed);
        memset(memory_allocate(LARGE, 1), 1, LARGE);
        _exit(strcmp(memory_resize(resized, 1000, 1), "resized") != 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    char *fresh = memory_allocate(LARGE, 1);
    ck_assert(status == 0 && spill_holds(fresh) && !memchr(fresh, 1, LARGE));
    ck_assert_str_eq(freed, "freed");
    ck_assert_str_eq(resized, "resized");
}
END_TEST

void add_tests(TCase *tests) {
    tcase_add_test(tests, a_block_moves_to_the_disk_with_its_bytes_once_the_budget_is_spent);
    tcase_add_test(tests, a_forked_child_leaves_the_file_alone);
}
