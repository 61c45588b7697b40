/*
 * A file that the target has mapped: a program, a library, or an archive of shared classes. Each load is one module.
 * Modules belong to the target. A module and all that it gives live until the target is closed, or until
 * target_refresh_mappings() finds it gone. Nothing here needs a pause.
 */
#pragma once

#include "target/mapped_file.h"
#include "target/target.h"

#include <libelf.h>

enum module_file {
    MODULE_FILE_UNTRIED,
    MODULE_FILE_MATCHES,
    MODULE_FILE_MISSING,
    MODULE_FILE_DIFFERS, /* A file is there, but it is not the one that was mapped. */
};

struct module {
    struct target *target;
    const char *path;
    const char *name;
    uint64_t start, first_mapping_end, inode;
    uint64_t serial; /* From 1 on. A library that is loaded again at the same address gets another. */
    bool is_pinned;  /* Set by a user that keeps the pointer: it then lives until the target is closed. */
    struct arena arena;

    enum module_file file_state;
    const char *file_path; /* The one in use, or else the one that differs. */
    struct mapped_file file;
    bool file_is_in_core;

    bool elf_was_tried;
    Elf *elf;
    uint64_t bias; /* What to add to an address in the ELF file. */
    void *image;   /* Rebuilt from the target's memory when no file matches. */
    struct symbols *symbols;
    struct Dwarf_CFI_s *cfi;
};

/* By the start of its file name. Of several, the first that is loaded. */
struct module *module_named(const struct target *target, const char *prefix);
/* Whether a loader has laid it out to be run, rather than a program mapped it to read it. False if that is not seen. */
bool module_is_loaded(struct module *module);
struct module *module_at(struct target *target, uint64_t address);

/* Looks for the file, once. */
enum module_file module_open_file(struct module *module);
/* From the file, or else from the target's memory; NULL if neither has it. */
Elf *module_elf(struct module *module);
/* The pages of its writable segments, with those that start as zeros. `*end` is 0 if that is not known. */
void module_find_data(struct module *module, uint64_t *start, uint64_t *end);
/* Whether a cut has taken any of those, most of which may lie in no mapping of the file. */
bool module_has_lost_data(struct module *module);
/* The program headers, if they lie inside the bytes, which must be aligned. */
const Elf64_Phdr *module_program_headers(const uint8_t *bytes, size_t size, size_t *count);
/* What to add to an address in the ELF file that is mapped from `start` on. */
uint64_t module_bias(uint64_t start, const Elf64_Phdr *segments, size_t count);
/* The file's bytes for a page that the process could not have changed; otherwise NULL. */
const uint8_t *module_constant_page(const struct mapping *mapping, uint64_t address);
