jloupe_test_library(natives natives.c)
jloupe_test_library(waits waits.c)
