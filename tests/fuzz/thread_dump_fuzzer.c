/* Reads the input as a file of thread dumps, and diagnoses each against the one before. */
#include "analysis/why/diagnosis.h"
#include "formats/jstack/jstack.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void check_links(const struct thread_dump *dump) {
    VECTOR_EACH (thread, &dump->threads) {
        const struct lock *lock = thread_awaited_lock(thread);
        if ((thread->partner && thread->partner->partner != thread) ||
            (lock && lock->owner && (size_t)(lock->owner - dump->threads.items) >= dump->threads.count))
            abort();
    }
}

static struct diagnosis *diagnose(const struct dated_dump *dated, const struct jvm_facts *jvm,
                                  struct diagnosis *earlier) {
    struct diagnosis *diagnosis = diagnosis_new(jvm);
    dated_dump_copy(dated, &diagnosis->seen.dump);
    check_links(&diagnosis->seen.dump);
    diagnosis_inspect(diagnosis, &(struct inspector){0});
    if (earlier)
        diagnosis_compare(diagnosis, earlier, 2);
    diagnosis_examine(diagnosis, earlier);
    diagnosis_conclude(diagnosis, earlier);
    diagnosis_free(earlier);
    return diagnosis;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    struct warnings warnings = {0};
    struct jvm_facts jvm = {.name = "input", .file = "input", .file_kind = "thread dump", .warnings = &warnings};
    struct dump_series series;
    struct diagnosis *last = NULL;
    struct jstack_reader *reader = jstack_open(&warnings);
    if (jstack_recognizes(data, size))
        error_free(jstack_read(reader, jvm.name, data, size));
    jstack_close(reader, &series);
    VECTOR_EACH (dated, &series.dumps)
        last = diagnose(dated, &jvm, last);
    if (series.dumps.count > 1)
        diagnosis_add_course(last, &series);
    diagnosis_free(last);
    dump_series_free(&series);
    warnings_free(&warnings);
    return 0;
}
