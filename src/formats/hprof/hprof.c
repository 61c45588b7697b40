#include "formats/hprof/hprof.h"

#include "base/parallel.h"
#include "formats/hprof/records.h"

struct job {
    struct hprof_writer writer;
    struct hprof_stream streams[MOST_WORKERS];
};

static void write_batch(void *context, size_t worker, struct heap_cursor *cursor, const struct heap_object *objects,
                        size_t count) {
    struct job *job = context;
    hprof_write_objects(&job->writer, &job->streams[worker], cursor, objects, count);
}

struct error *hprof_write(struct heap *heap, struct hprof_output *output) {
    static const char magic[] = "JAVA PROFILE 1.0.2";
    struct hprof_file file = {.output = output, .mutex = PTHREAD_MUTEX_INITIALIZER};
    struct job job = {.writer.heap = heap};
    for (size_t i = 0; i < MOST_WORKERS; i++)
        job.streams[i].file = &file;
    const struct roots *roots = heap_roots(heap);
    heap_settle_coverage(heap); /* What has been written cannot be taken back. */

    struct hprof_stream *first = &job.streams[0];
    first->starts_file = true;
    buffer_append(&first->bytes, magic, sizeof magic);
    stream_put(first, ID_BYTES, 4);
    stream_put(first, (uint64_t)heap->jvm->time * 1000, 8);
    hprof_write_class_names(&job.writer, first);
    hprof_write_stack_traces(&job.writer, first, &roots->threads);
    hprof_write_classes(&job.writer, first);
    hprof_write_roots(&job.writer, first, roots);
    stream_flush(first);
    heap_visit(heap, "Writing objects", write_batch, &job);
    for (size_t i = MOST_WORKERS; i--;) {
        if (i == 0)
            stream_begin_record(first, RECORD_END, 0);
        output->objects += job.streams[i].objects;
        stream_close(&job.streams[i]);
    }

    if (job.writer.shortened_arrays)
        warn_partial(heap->jvm->warnings, "%llu arrays are cut to the 4 GiB that an HPROF record can hold",
                     (unsigned long long)job.writer.shortened_arrays);
    if (job.writer.unreadable_objects)
        warn_partial(heap->jvm->warnings,
                     "%llu objects are not whole in the target; they are left out or filled with zeros",
                     (unsigned long long)job.writer.unreadable_objects);
    interner_free(&job.writer.strings);
    arena_free(&job.writer.arena);
    return file.error;
}
