jloupe_unit_tests(base)
target_link_options(base_placement_test PRIVATE -Wl,--wrap=free)
