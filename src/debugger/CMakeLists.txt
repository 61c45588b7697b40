pkg_check_modules(MINIZIP REQUIRED IMPORTED_TARGET minizip)
jloupe_layer(debugger jdwp expr classfile PkgConfig::MINIZIP)
