add_executable(reader reader.c)
target_link_libraries(reader PRIVATE evidence render)
jloupe_system_tests()
