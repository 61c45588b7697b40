/* What the files of this folder share. */
#pragma once

#include "evidence/vm.h"

struct evidence {
    struct vm *vm;
    struct vm *original; /* The process that `vm` is a copy of, while an observation points into it; else NULL. */
    const char *sysroot;
    struct warnings *warnings;
    struct arena arena;
    struct jvm_facts facts;
    bool is_observed;
};

struct error *evidence_open_vm(const struct evidence *evidence, const char *name, struct vm **out);
/* Closes its target too. Takes NULL. */
void evidence_close_vm(struct vm *vm);
/* Brings the facts up to date after a pause. */
void evidence_note_pause(struct evidence *evidence);
/* The error for a reading that found no thread. */
struct error *evidence_no_threads(const struct evidence *evidence);
