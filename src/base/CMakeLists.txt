jloupe_layer(base Threads::Threads)
if(JLOUPE_AGENT_ONLY)
    # The agent writes no files, and the old glibc that it is built against has no getrandom().
    set_source_files_properties(output/output_file.c PROPERTIES HEADER_FILE_ONLY ON)
endif()
