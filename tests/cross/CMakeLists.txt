# check_guests.py needs qemu and many minutes, so only `make test-cross` runs it.
jloupe_unit_tests(hotspot)
target_sources(cross_constructed_frames_test PRIVATE constructed.c)
foreach(name code_cache_holds blob_at method_at location_in_method unexported_upcall_anchor_offset
             object_klass klass_field object_get object_get_as)
    target_link_options(cross_constructed_frames_test PRIVATE -Wl,--wrap=${name})
endforeach()
