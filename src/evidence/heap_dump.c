/* A heap dump as evidence. */
#include "formats/hprof/reader/heap_dump.h"
#include "evidence/file_kinds.h"
#include "evidence/heap_dump_parts.h"

static struct error *open_dump(struct evidence *evidence) {
    struct heap_dump *dump;
    TRY(heap_dump_join_parts(evidence));
    TRY(heap_dump_open(evidence->file.bytes, evidence->file.size, HEAP_DUMP_MOST_OBJECTS, &evidence->facts, &dump));
    evidence->state = dump;
    return NULL;
}

static void close_dump(struct evidence *evidence) {
    heap_dump_close(evidence->state);
}

static struct error *read_threads(struct evidence *evidence, struct thread_request request, struct thread_dump *out) {
    const char *name = evidence->facts.name;
    if (request.native_frames)
        return error_new(ERROR_UNSUPPORTED,
                         "%s is a heap dump, which does not hold native frames; give a process id or a core", name);
    heap_dump_read_threads(evidence->state, request.skip_unmounted, out);
    if (!out->threads.count)
        return error_new(ERROR_FAILED, "%s holds no threads; `jloupe histo` shows its objects", name);
    bool has_blocked = false;
    VECTOR_EACH (thread, &out->threads)
        has_blocked |= thread->status == STATUS_BLOCKED;
    if (has_blocked)
        warn_remark(evidence->warnings, "a heap dump does not record who holds the monitors that threads are blocked "
                                        "on, so their deadlocks cannot be seen; a thread dump or a core shows them");
    return request.while_paused ? request.while_paused(request.context, out) : NULL;
}

static struct error *observe(struct evidence *evidence, struct observation *out,
                             void (*inspect)(void *context, struct inspector *inspector), void *context) {
    heap_dump_observe(evidence->state, out, inspect, context);
    return NULL;
}

static struct error *open_heap(struct evidence *evidence, struct heap_options options, struct heap **out) {
    *out = heap_dump_open_heap(evidence->state, options, false);
    return NULL;
}

static struct error *survey_heap(struct evidence *evidence, bool only_live, heap_survey *survey, void *context) {
    struct heap *heap = heap_dump_open_heap(evidence->state, (struct heap_options){.only_live = only_live}, !only_live);
    survey(context, heap); /* A visit of such a heap always succeeds. */
    struct error *error = heap_conclude(heap);
    heap_close(heap);
    return error;
}

static struct error *list_classes(struct evidence *evidence, const char *pattern, struct class_list *out) {
    heap_dump_list_classes(evidence->state, pattern, out);
    return NULL;
}

struct dump_reader {
    struct value_reader reader;
    struct heap_dump *dump;
    struct arena locals;
};

static struct frame_locals read_locals(struct value_reader *reader, const struct java_thread *thread, size_t frame) {
    struct dump_reader *self = (struct dump_reader *)reader;
    return heap_dump_read_locals(self->dump, thread, frame, &self->locals);
}

static bool has_nameless_locals(UNUSED struct value_reader *reader, UNUSED const struct method *method,
                                UNUSED bool has_this) {
    return true;
}

static struct error *read_steadily(UNUSED struct value_reader *reader, struct error *(*read)(void *context),
                                   void *context) {
    return read(context);
}

static void close_reader(struct value_reader *reader) {
    arena_free(&((struct dump_reader *)reader)->locals);
    free(reader);
}

static struct value_reader *open_values(struct evidence *evidence) {
    struct dump_reader *self = memory_allocate(1, sizeof *self);
    self->dump = evidence->state;
    self->reader = (struct value_reader){.objects = heap_dump_objects(self->dump),
                                         .read_locals = read_locals,
                                         .has_nameless_locals = has_nameless_locals,
                                         .read_steadily = read_steadily,
                                         .close = close_reader};
    return &self->reader;
}

static const struct evidence_operations operations = {.noun = "heap dump",
                                                      .close = close_dump,
                                                      .read_threads = read_threads,
                                                      .observe = observe,
                                                      .open_heap = open_heap,
                                                      .survey_heap = survey_heap,
                                                      .open_values = open_values,
                                                      .list_classes = list_classes};

const struct file_kind heap_dump_kind = {&operations, heap_dump_recognizes, open_dump};
