jloupe_unit_tests(target)
# The wrapper stands in for a file system without O_TMPFILE.
target_link_options(capture_output_file_test PRIVATE -Wl,--wrap=openat)
jloupe_system_tests()

# A sanitizer's shadow memory would make its capture huge.
add_executable(capture_subject subject.c)
target_compile_options(capture_subject PRIVATE -fno-sanitize=all)
target_link_options(capture_subject PRIVATE -fno-sanitize=all)
add_dependencies(capture_writer_test capture_subject)
target_compile_definitions(capture_writer_test PRIVATE SUBJECT="$<TARGET_FILE:capture_subject>")

jloupe_test_library(odd_kernel odd_kernel.c)
target_compile_options(odd_kernel PRIVATE -U_FORTIFY_SOURCE -U_FILE_OFFSET_BITS)
jloupe_test_library(evict ${PROJECT_SOURCE_DIR}/tests/programs/evict.c)
