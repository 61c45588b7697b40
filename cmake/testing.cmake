pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)
# Debian's Python comes first: that is the one its pytest packages belong to.
find_program(PYTHON python3 HINTS /usr/bin REQUIRED)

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

# One CTest entry for each test_*.py in the calling folder.
function(jloupe_system_tests)
    file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/test_*.py)
    get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
    foreach(source ${sources})
        get_filename_component(name ${source} NAME_WE)
        add_test(NAME ${folder}/${name} COMMAND ${PYTHON} -m pytest -q ${source} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${folder}/${name} PROPERTIES TIMEOUT 600 ENVIRONMENT JLOUPE_BUILD=${PROJECT_BINARY_DIR})
    endforeach()
endfunction()

# A native library that a test JVM loads. The JVM is not built with sanitizers, so neither is this.
function(jloupe_test_library name)
    find_path(JNI_INCLUDE jni.h HINTS $ENV{JAVA_HOME}/include /usr/lib/jvm/java-17-openjdk-amd64/include REQUIRED)
    add_library(${name} SHARED ${ARGN})
    target_include_directories(${name} SYSTEM PRIVATE ${JNI_INCLUDE} ${JNI_INCLUDE}/linux)
    target_compile_options(${name} PRIVATE -fno-sanitize=all -Wno-missing-prototypes)
    target_link_options(${name} PRIVATE -fno-sanitize=all)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-libraries)
endfunction()
