pkg_check_modules(MINIZIP REQUIRED IMPORTED_TARGET minizip)
jloupe_layer(debugger jdwp expr classfile PkgConfig::MINIZIP)
# Its assertions guard the JVM from a debugger that has lost track, and cost nothing beside a round trip.
target_compile_options(debugger PRIVATE -UNDEBUG)
