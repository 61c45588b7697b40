/* The objects and the frames' locals of some evidence, for expressions. */
#pragma once

#include "evidence/evidence.h"
#include "model/value_operations.h"

/* It serves in one reading. What it gives lives until it is closed. */
struct value_reader {
    struct objects *objects;
    bool is_collecting; /* Objects were moving. */
    /* `frame` is an index into the thread's stack. Reading one thread's frames in a row is fastest. */
    struct frame_locals (*read_locals)(struct value_reader *reader, const struct java_thread *thread, size_t frame);
    /* Whether the method has locals besides `this` whose names are not known. */
    bool (*has_nameless_locals)(struct value_reader *reader, const struct method *method, bool has_this);
    /* For objects that must fit together. It can call `read` several times, and the last call counts. */
    struct error *(*read_steadily)(struct value_reader *reader, struct error *(*read)(void *context), void *context);
    void (*close)(struct value_reader *reader);
};

/* Within a thread_request's `while_paused`, or within the next. That of a file serves until another reading follows. */
struct value_reader *evidence_open_values(struct evidence *evidence);
/* One reading without threads. It calls `read` again if it has to start anew. */
struct error *evidence_read_values(struct evidence *evidence, struct error *(*read)(void *context), void *context);
