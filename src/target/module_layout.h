/*
 * Holding an ELF file's segments against the target's mappings of it. Private to this folder. They need no pause, and
 * keep nothing.
 */
#pragma once

#include "target/module.h"

/*
 * The end of the module's memory if a loader has laid these segments out from its start, and otherwise 0. A program
 * that maps the file to read it gets it in one piece.
 */
uint64_t layout_loaded_end(const struct module *module, const Elf64_Phdr *segments, size_t count);
/* Whether the module's open file is the one that was loaded, for a core that lacks the first page to tell by. */
bool layout_fits_file(const struct module *module);
