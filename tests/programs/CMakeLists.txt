jloupe_test_library(natives natives.c)
