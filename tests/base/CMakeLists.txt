jloupe_unit_tests(base)
