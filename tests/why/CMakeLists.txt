jloupe_test_library(faults faults.c)
jloupe_system_tests()
