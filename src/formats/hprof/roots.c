/* The records of threads, their stacks and the roots. Serial numbers come from a thread's index. */
#include "formats/hprof/records.h"

static uint32_t thread_serial(size_t index) {
    return index + 1;
}

static uint32_t trace_serial(size_t index) {
    return index + NO_TRACE + 1;
}

static void write_frame(struct hprof_writer *writer, struct hprof_stream *stream, const struct location *location) {
    const struct method *method = location->method;
    const struct shape *holder = map_get(&writer->heap->shape_by_klass, method->holder->address);
    const char *texts[] = {method->name, method->signature,
                           method->source_file ? method->source_file : "Unknown Source"};
    uint64_t ids[COUNT_OF(texts)];
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        ids[i] = hprof_string(writer, stream, texts[i]);
    stream_begin_record(stream, RECORD_FRAME, 4 * ID_BYTES + 8);
    stream_put(stream, location->index + 1, ID_BYTES);
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        stream_put(stream, ids[i], ID_BYTES);
    stream_put(stream, holder ? holder->index + 1 : 0, 4);
    stream_put(stream, (uint32_t)(method->access & ACC_NATIVE ? NATIVE_LINE : location->line), 4);
}

static void write_trace(struct hprof_stream *stream, uint32_t serial, uint32_t thread, const struct stack *stack) {
    stream_begin_record(stream, RECORD_TRACE, 12 + ID_BYTES * stack->count);
    stream_put(stream, serial, 4);
    stream_put(stream, thread, 4);
    stream_put(stream, stack->count, 4);
    for (size_t i = 0; i < stack->count; i++)
        stream_put(stream, stack->frames[i].location->index + 1, ID_BYTES);
}

void hprof_write_stack_traces(struct hprof_writer *writer, struct hprof_stream *stream,
                              const struct thread_dump *threads) {
    VECTOR(bool) is_written = {0}; /* By location. */
    write_trace(stream, NO_TRACE, 0, &(struct stack){0});
    for (size_t index = 0; index < threads->threads.count; index++) {
        const struct stack *stack = threads->threads.items[index].stack;
        for (size_t i = 0; i < stack->count; i++) {
            const struct location *location = stack->frames[i].location;
            while (is_written.count <= location->index)
                VECTOR_PUSH(&is_written, false);
            if (!is_written.items[location->index])
                write_frame(writer, stream, location);
            is_written.items[location->index] = true;
        }
        write_trace(stream, trace_serial(index), thread_serial(index), stack);
    }
    VECTOR_FREE(&is_written);
}

static void begin_root(struct hprof_stream *stream, int tag, uint64_t object) {
    stream_begin_subrecord(stream);
    stream_put(stream, tag, 1);
    stream_put(stream, object, ID_BYTES);
}

void hprof_write_roots(struct hprof_writer *writer, struct hprof_stream *stream, const struct roots *roots) {
    const struct java_thread *threads = roots->threads.threads.items;
    bool *has_record = memory_allocate(roots->threads.threads.count, sizeof *has_record);
    VECTOR_EACH (root, &roots->all) {
        if (root->kind != ROOT_THREAD)
            continue;
        has_record[root->thread] = true;
        begin_root(stream, THREAD_OBJECT, root->object);
        stream_put(stream, thread_serial(root->thread), 4);
        stream_put(stream, trace_serial(root->thread), 4);
    }
    VECTOR_EACH (root, &roots->all) {
        bool is_local = root->kind == ROOT_FRAME || root->kind == ROOT_JNI_LOCAL;
        if (is_local && has_record[root->thread]) {
            begin_root(stream, root->kind == ROOT_FRAME ? JAVA_FRAME : JNI_LOCAL, root->object);
            stream_put(stream, thread_serial(root->thread), 4);
            stream_put(stream, root->frame < threads[root->thread].stack->count ? root->frame : UINT32_MAX, 4);
        } else if (root->kind == ROOT_JNI_GLOBAL) {
            begin_root(stream, JNI_GLOBAL, root->object);
            stream_put(stream, 0, ID_BYTES);
        } else if (root->kind == ROOT_CLASS && !root->owner->loader) {
            begin_root(stream, STICKY_CLASS, root->object);
        } else if (is_local || (root->kind >= ROOT_LOADER && !objects_mirrored(writer->heap->objects, root->object))) {
            begin_root(stream, UNKNOWN_ROOT, root->object);
        }
    }
    free(has_record);
}
