pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
find_library(IBERTY iberty REQUIRED)
jloupe_layer(target base PkgConfig::ELFUTILS ${IBERTY})
