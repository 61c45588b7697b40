# Each *_fuzzer.c links the layers whose headers it includes. Without libFuzzer it replays the files that it is given.
option(JLOUPE_LIBFUZZER "Link the fuzz targets with libFuzzer" OFF)

add_library(fuzz_memory STATIC memory_target.c)
target_include_directories(fuzz_memory PUBLIC ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(fuzz_memory PUBLIC target)

file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.c)
foreach(source ${sources})
    get_filename_component(name ${source} NAME_WE)
    file(STRINGS ${source} layers REGEX "^#include \"[a-z]+/")
    list(TRANSFORM layers REPLACE "^#include \"([a-z]+)/.*" "\\1")
    list(TRANSFORM layers REPLACE "^fuzz$" "fuzz_memory")
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE ${layers})
    if(JLOUPE_LIBFUZZER)
        target_link_options(${name} PRIVATE -fsanitize=fuzzer)
    else()
        target_sources(${name} PRIVATE replay.c)
    endif()
endforeach()

jloupe_system_tests()
