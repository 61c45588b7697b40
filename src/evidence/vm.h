/* The HotSpot JVM behind some evidence, for readers that need more than the model. */
#pragma once

#include "evidence/evidence.h"
#include "hotspot/runtime/vm.h"

/* The evidence owns it. Once a process is read through a copy it is that of the copy, and the one before is closed. */
struct vm *evidence_vm(const struct evidence *evidence);
/* Calls `read` under one pause. If the pause fails, so does this, and nothing that was read may be shown. What `read`
 * gets from the vm lives as hotspot/runtime/vm.h says. */
struct error *evidence_read(struct evidence *evidence, struct error *(*read)(void *context, struct vm *vm),
                            void *context);

struct reader {
    struct error *(*read)(void *context, struct vm *vm);
    void (*discard)(void *context); /* Frees what `read` has made, if anything, before another try. May be NULL. */
    void *context;
    bool reads_threads; /* `read` then finds them as they were at one instant; see hotspot/threads/instant.h. */
    bool reads_unmounted, native_frames;
};

/*
 * The same while a process runs on. A try counts only if the JVM has moved no object, code or class meanwhile, and all
 * could be read. After a few that do not, it holds the JVM for the reading.
 */
struct error *evidence_read_unstopped(struct evidence *evidence, struct reader reader);
/*
 * Within such a reading, for objects that must fit together. Calls `read` twice: the first time it can look up classes
 * at leisure. If the objects' bytes then change, it calls it again while no thread runs. The last call counts.
 */
struct error *evidence_read_steady_objects(struct vm *vm, struct error *(*read)(void *context), void *context);
