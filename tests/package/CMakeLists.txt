# A sanitized build has no static program to package.
if(TARGET jloupe-static)
    add_custom_target(package_inputs ALL DEPENDS jloupe-static)
    add_executable(load_agent load_agent.c)
    jloupe_system_tests()
endif()
