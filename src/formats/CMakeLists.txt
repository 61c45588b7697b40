find_library(DEFLATE deflate REQUIRED)
pkg_check_modules(PROTOBUF REQUIRED IMPORTED_TARGET libprotobuf-c)
find_program(PROTOC protoc-c REQUIRED)
pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)
jloupe_layer(formats model ${DEFLATE} PkgConfig::JSONC PkgConfig::PROTOBUF)
# While configuring, since the linters need the header and build nothing.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS pprof/pprof.proto)
execute_process(COMMAND ${PROTOC} --c_out=${CMAKE_CURRENT_BINARY_DIR} pprof.proto
                WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/pprof COMMAND_ERROR_IS_FATAL ANY)
target_sources(formats PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/pprof.pb-c.c)
target_include_directories(formats SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
