# Man pages and completions. They are made from the help of the program itself, which a cross build cannot run.
if(NOT CMAKE_CROSSCOMPILING)
    set(generator ${PROJECT_SOURCE_DIR}/scripts/describe_commands.py)
    add_custom_command(OUTPUT share/man/man1/jloupe.1
                       COMMAND ${PYTHON} ${generator} $<TARGET_FILE:jloupe> share
                       DEPENDS jloupe ${generator}
                       COMMENT "Writing man pages and completions")
    add_custom_target(manual ALL DEPENDS share/man/man1/jloupe.1)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION ${CMAKE_INSTALL_DATAROOTDIR})
endif()
install(FILES README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

# Appends to the list `out` the static form of all that `item` links, so that a layer's new library needs no line here.
function(collect_static_libraries item out)
    if(item MATCHES "^PkgConfig::(.*)")
        list(APPEND ${out} ${${CMAKE_MATCH_1}_STATIC_LIBRARIES})
    elseif(item MATCHES "/lib([^/]*)\\.so$")
        list(APPEND ${out} ${CMAKE_MATCH_1})
    elseif(item MATCHES "^Threads::")
        list(APPEND ${out} pthread)
    elseif(NOT TARGET ${item})
        list(APPEND ${out} ${item})
    elseif(NOT "$<TARGET_FILE:${item}>" IN_LIST ${out})
        list(APPEND ${out} $<TARGET_FILE:${item}>)
        get_property(libraries TARGET ${item} PROPERTY LINK_LIBRARIES)
        list(FILTER libraries EXCLUDE REGEX "^::@")
        foreach(library ${libraries})
            collect_static_libraries(${library} ${out})
        endforeach()
    endif()
    set(${out} ${${out}} PARENT_SCOPE)
endfunction()

# The same objects, linked again for the packages. The sanitizers have no static form.
if(NOT JLOUPE_SANITIZE)
    collect_static_libraries(jloupe static_libraries)
    list(REMOVE_ITEM static_libraries $<TARGET_FILE:jloupe>)
    list(REMOVE_DUPLICATES static_libraries)
    string(JOIN "\n" lines c ${static_libraries} "")
    file(GENERATE OUTPUT static-libraries.txt CONTENT "${lines}")
    add_executable(jloupe-static EXCLUDE_FROM_ALL $<TARGET_OBJECTS:jloupe> cmake/static_names.c)
    add_dependencies(jloupe-static jloupe)
    # The linker warns of name services all the same: see static_names.c.
    target_link_options(jloupe-static PRIVATE -static-pie -Wl,--gc-sections -Wl,--wrap=free)
    target_link_libraries(jloupe-static PRIVATE -Wl,--start-group ${static_libraries} -Wl,--end-group)
endif()
