pkg_check_modules(LIBEDIT REQUIRED IMPORTED_TARGET libedit)
jloupe_layer(repl debugger PkgConfig::LIBEDIT)
