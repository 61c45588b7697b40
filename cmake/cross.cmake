# A toolchain file for Debian's cross compilers. It takes JLOUPE_CPU (aarch64, powerpc64le or riscv64), and
# CMAKE_SYSROOT with that CPU's libraries in it.
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES JLOUPE_CPU)
set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR ${JLOUPE_CPU})
set(CMAKE_C_COMPILER ${JLOUPE_CPU}-linux-gnu-gcc)
set(CMAKE_LIBRARY_ARCHITECTURE ${JLOUPE_CPU}-linux-gnu)

set(libraries ${CMAKE_SYSROOT}/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
# The compiler's own, older C library would otherwise come first.
set(CMAKE_C_FLAGS_INIT "-B${libraries} -isystem ${CMAKE_SYSROOT}/usr/include/${CMAKE_LIBRARY_ARCHITECTURE}")
set(CMAKE_EXE_LINKER_FLAGS_INIT "-L${libraries} -Wl,-rpath-link,${libraries}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR} ${libraries}/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)
