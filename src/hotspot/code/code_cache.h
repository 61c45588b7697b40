/*
 * The code cache: what lies at a pc. Blobs, and the sites of the calls in compiled methods, are records of the metadata
 * cache. Any other site is decoded once in each reading. All of it needs a pause, and what it gives lives as long as
 * the snapshot.
 */
#pragma once

#include "hotspot/metadata/method.h"

enum code_kind {
    CODE_INTERPRETER,
    CODE_COMPILED,           /* A Java method, or the wrapper of a native one. */
    CODE_STUB,               /* Any other generated code. */
    CODE_ENTRY,              /* Where a call from the VM or JNI into Java returns to. */
    CODE_UPCALL,             /* The same for a foreign-function upcall. */
    CODE_CONTINUATION_ENTRY, /* Continuation.enterSpecial */
};

struct blob {
    enum code_kind kind;
    uint64_t address, code, end;
    const char *name;
    uint64_t frame_size;     /* In bytes, with the return address; 0 if it has none or the size varies. */
    uint64_t frame_complete; /* The first pc after the prologue. */

    /* For compiled methods. */
    const struct method *method;
    uint32_t compile_id;    /* No two compilations in a JVM share one. 0 if it is not known. */
    uint64_t stubs;         /* Where the method's own code ends. */
    bool may_enlarge_frame; /* So ask frame_size_at() for its size. */
    uint64_t deopt_handlers[2];
    uint64_t pc_descs, pc_descs_end, scopes, scopes_end, metadata, oops;
};

/* One Java method that is active at a compiled pc. Offsets are into the blob's scope data; 0 means none. */
struct scope {
    const struct location *location;
    uint32_t locals, monitors;
};

struct code_site {
    enum code_kind kind;
    const struct blob *blob;
    bool is_exact;         /* The compiler recorded this very pc. Otherwise the scopes are those of the next it did. */
    bool is_deopt_handler; /* The real pc is in the frame. */
    bool is_cached;        /* It lies in the metadata cache, and not in the snapshot. */
    uint32_t objects;      /* The offset of the scalar-replaced objects. */
    size_t scope_count;
    const struct scope *scopes; /* Innermost first. */
};

struct code_cache {
    uint64_t interpreter, interpreter_end;
    uint64_t entry_return;
    VECTOR(struct code_heap) heaps;
    struct map blob_by_address, site_by_pc;
    struct code_site interpreter_site;
    const struct blob *continuation_entry; /* Once it is known. */
};

/* Appends the address of each CodeHeap. */
void code_cache_list_heaps(struct vm *vm, word_list *out);
/* Reads the bounds of the code into the snapshot, which the rest needs. vm_pause() does it. */
void code_cache_open(struct vm *vm);
/* Both do nothing if it is not open. The second first gives its records to the metadata cache, and counts them. */
void code_cache_close(struct vm *vm);
size_t code_cache_give_back(struct vm *vm);
bool code_cache_holds(const struct vm *vm, uint64_t pc);

/* NULL if there is no generated code. */
const struct blob *blob_at(struct vm *vm, uint64_t pc);
const struct code_site *code_site_decode(struct vm *vm, uint64_t pc);
/* The poll nearest to the pc that ends a round of a loop in that scope of the pc's site; NULL if there is none. */
const struct code_site *code_site_find_poll(struct vm *vm, const struct code_site *site, uint64_t pc, size_t scope);

static inline const struct code_site *code_site_at(struct vm *vm, uint64_t pc) {
    if (pc >= vm->snapshot.code->interpreter && pc < vm->snapshot.code->interpreter_end)
        return &vm->snapshot.code->interpreter_site;
    const struct code_site *known = map_get(&vm->snapshot.code->site_by_pc, pc);
    return LIKELY(known) ? known : code_site_decode(vm, pc);
}
