jloupe_unit_tests(classfile)
target_include_directories(classfile_reading_test SYSTEM PRIVATE ${JVMTI_INCLUDE})
