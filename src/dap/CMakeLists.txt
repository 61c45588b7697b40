pkg_check_modules(JSONC REQUIRED IMPORTED_TARGET json-c)
jloupe_layer(dap debugger PkgConfig::JSONC)
