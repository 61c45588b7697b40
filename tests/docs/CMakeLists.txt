jloupe_system_tests()
