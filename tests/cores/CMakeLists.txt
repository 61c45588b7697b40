jloupe_unit_tests(target)
jloupe_system_tests()

# jloupe itself, but it also lists what it reads of its target.
add_executable(read_tracer read_tracer.c $<TARGET_OBJECTS:jloupe>)
add_dependencies(read_tracer jloupe)
target_link_libraries(read_tracer PRIVATE $<TARGET_PROPERTY:jloupe,LINK_LIBRARIES>)
target_link_options(read_tracer PRIVATE
    LINKER:--wrap=free,--wrap=target_read,--wrap=target_string,--wrap=vm_get,--wrap=object_get,--wrap=object_get_as,--wrap=heap_cursor_move)
