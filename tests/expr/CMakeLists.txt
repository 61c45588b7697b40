add_executable(mock_evaluator mock_evaluator.c)
target_link_libraries(mock_evaluator PRIVATE mock)
set_target_properties(mock_evaluator PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

jloupe_unit_tests(mock)
jloupe_system_tests()
