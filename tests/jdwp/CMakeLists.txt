jloupe_unit_tests(jdwp)
