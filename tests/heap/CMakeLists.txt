jloupe_unit_tests(analysis formats)
jloupe_system_tests()

# The JVM asks for libnuma.so.1, and for its functions by their versions.
jloupe_test_library(numa ${PROJECT_SOURCE_DIR}/tests/programs/two_nodes.c)
target_link_options(numa PRIVATE -Wl,--version-script=${PROJECT_SOURCE_DIR}/tests/programs/two_nodes.map)
set_target_properties(numa PROPERTIES SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-libraries/two-nodes)
