if(NOT CMAKE_CROSSCOMPILING)
    pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
endif()

# One Check program for each *_test.c in the calling folder. The arguments are the layers that they link.
function(jloupe_unit_tests)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*_test.c)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        add_executable(${folder}_${name} ${source} ${PROJECT_SOURCE_DIR}/tests/support/unit.c)
        target_include_directories(${folder}_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests)
        target_link_libraries(${folder}_${name} PRIVATE ${ARGN} PkgConfig::CHECK)
        add_test(NAME ${folder}/${name} COMMAND ${folder}_${name})
        set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 60)
    endforeach()
endfunction()

# These start first, so that none of them runs alone at the end. `make durations` shows which belong here.
set(LONG_TESTS
    heap/test_dump heap/test_histo agent/test_suspension agent/test_sameness agent/test_jdi agent/test_fast_paths
    stack/test_running_threads stack/test_platform_threads stack/test_virtual_threads stack/test_pause
    classes/test_extract cores/test_corruption cores/test_cut heap/test_holders)

# One CTest entry for each test_*.py in the calling folder. Each case in it has a timeout of its own, from setup.cfg.
function(jloupe_system_tests)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/test_*.py)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        add_test(NAME ${folder}/${name} COMMAND ${PYTHON} -m pytest -q ${source} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 1800 ENVIRONMENT JLOUPE_BUILD=${PROJECT_BINARY_DIR})
        if("${folder}/${name}" IN_LIST LONG_TESTS)
            set_tests_properties(${folder}/${name} PROPERTIES COST 1000)
        endif()
    endforeach()
endfunction()

# A native library that a test JVM loads. The JVM is not built with sanitizers, so neither is this.
function(jloupe_test_library name)
    find_path(JNI_INCLUDE jni.h HINTS $ENV{JAVA_HOME}/include /usr/lib/jvm/java-17-openjdk-amd64/include REQUIRED)
    add_library(${name} SHARED ${ARGN})
    target_include_directories(${name} SYSTEM PRIVATE ${JNI_INCLUDE} ${JNI_INCLUDE}/linux)
    target_compile_options(${name} PRIVATE -fno-sanitize=all -fasynchronous-unwind-tables -Wno-missing-prototypes)
    target_link_options(${name} PRIVATE -fno-sanitize=all)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-libraries)
endfunction()
