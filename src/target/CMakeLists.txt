pkg_check_modules(ELFUTILS REQUIRED IMPORTED_TARGET libdw libelf)
pkg_check_modules(UNPACKERS REQUIRED IMPORTED_TARGET libzstd liblz4>=1.9.4 liblzma zlib)
find_library(IBERTY iberty REQUIRED)
jloupe_layer(target base PkgConfig::ELFUTILS PkgConfig::UNPACKERS ${IBERTY})
