# The headers of any JDK from 11 on will do: see jvm/newer_jvmti.h.
file(GLOB jdk_includes /usr/lib/jvm/default-java/include /usr/lib/jvm/*/include)
find_path(JVMTI_INCLUDE jvmti.h HINTS $ENV{JAVA_HOME}/include ${jdk_includes} REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/*.c)
add_library(jloupe-agent MODULE ${sources})
target_include_directories(jloupe-agent SYSTEM PRIVATE ${JVMTI_INCLUDE} ${JVMTI_INCLUDE}/linux)
target_link_libraries(jloupe-agent PRIVATE jdwp classfile expr ${CMAKE_DL_LIBS})
# Threads may still be inside the library when the JVM unloads its agents.
target_link_options(jloupe-agent PRIVATE -Wl,-z,nodelete -Wl,-z,defs)
set_target_properties(jloupe-agent PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
install(TARGETS jloupe-agent LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR}/jloupe)
