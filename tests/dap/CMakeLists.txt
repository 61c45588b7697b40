jloupe_unit_tests(debugger)
jloupe_system_tests()
