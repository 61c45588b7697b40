/* What the files of this folder share. The rules are those of evidence.h. */
#pragma once

#include "evidence/vm.h"

struct evidence {
    struct vm *vm;
    const char *sysroot;
    struct warnings *warnings;
    struct jvm_facts facts;
    bool has_been_read;
    bool keeps_time; /* The facts have that of an observation, which later readings only add to. */
};

struct error *evidence_open_vm(const struct evidence *evidence, const char *name, struct vm **out);
/* Closes its target too. Takes NULL. */
void evidence_close_vm(struct vm *vm);
/* A process may have loaded libraries since the reading before. */
void evidence_begin_reading(struct evidence *evidence);
/* Does that, and then vm_pause(). */
struct error *evidence_pause(struct evidence *evidence);
/* Brings the facts up to date after a pause. */
void evidence_note_pause(struct evidence *evidence);
/* The error for a reading that found no thread. */
struct error *evidence_no_threads(const struct evidence *evidence);
