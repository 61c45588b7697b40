#include "support/unit.h"

int main(int argc, char **argv) {
    Suite *suite = suite_create(argc ? argv[0] : "unit");
    TCase *tests = tcase_create("all");
    tcase_set_timeout(tests, 30);
    add_tests(tests);
    suite_add_tcase(suite, tests);
    SRunner *runner = srunner_create(suite);
    srunner_run_all(runner, CK_NORMAL);
    int failed = srunner_ntests_failed(runner) || !srunner_ntests_run(runner);
    srunner_free(runner);
    return failed;
}
