pkg_check_modules(NCURSES REQUIRED IMPORTED_TARGET ncursesw)
jloupe_layer(render analysis PkgConfig::NCURSES)
# The assembler reads the page's files, so the compiler does not list them as dependencies.
file(GLOB page_files CONFIGURE_DEPENDS html/page/*)
set_source_files_properties(html/page.c PROPERTIES OBJECT_DEPENDS "${page_files}"
                            COMPILE_DEFINITIONS PAGE_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/html/page/")
