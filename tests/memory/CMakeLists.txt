jloupe_unit_tests(base)
jloupe_system_tests()
jloupe_test_library(stray_mapping stray_mapping.c)
jloupe_test_library(leftovers leftovers.c)
