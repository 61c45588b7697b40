jloupe_unit_tests(analysis)
jloupe_system_tests()
