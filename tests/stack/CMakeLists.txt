add_executable(stepper stepper.c)
target_link_libraries(stepper PRIVATE hotspot)
jloupe_system_tests()
