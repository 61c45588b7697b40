pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw)
jloupe_layer(render analysis PkgConfig::NCURSES)
# The assembler reads the page's files, so neither the compiler nor ccache sees them. Their digest in the command
# makes both notice a change.
file(GLOB page_files CONFIGURE_DEPENDS html/page/*)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
foreach(page_file IN LISTS page_files)
    file(READ ${page_file} text)
    string(MD5 page_digest "${page_digest}${text}")
endforeach()
set_property(SOURCE html/page.c PROPERTY COMPILE_DEFINITIONS
             PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/html/page/" PAGE_DIGEST=${page_digest})
