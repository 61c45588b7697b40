file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(jloupe ${sources})
target_link_libraries(jloupe PRIVATE render postmortem repl dap)
# See base/budget/placement.h.
target_link_options(jloupe PRIVATE -Wl,--wrap=free)
set_target_properties(jloupe PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS jloupe)
