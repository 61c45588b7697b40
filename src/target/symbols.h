/*
 * A module's symbols: the dynamic ones always, and those of .symtab or a debug package when present. They need no
 * pause. They are loaded when first asked for, and live as long as the module.
 */
#pragma once

#include "target/module.h"

/* The address of an exported symbol, or 0. */
uint64_t symbols_find_exported(struct module *module, const char *name);
/* The address of a symbol in .symtab, by its mangled name, or 0. */
uint64_t symbols_find_private(struct module *module, const char *name);
/* The demangled name of the function that holds the address, or NULL. */
const char *symbols_function_at(struct module *module, uint64_t address, uint64_t *start);
void symbols_free(struct symbols *symbols);
