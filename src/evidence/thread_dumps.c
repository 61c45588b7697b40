#include "evidence/thread_dumps.h"

#include "evidence/file_kinds.h"
#include "formats/jstack/jstack.h"
#include "target/packed_file.h"

struct thread_dumps {
    struct dump_series series;
    const struct dated_dump *chosen;
};

static const struct dated_dump *chosen_of(const struct evidence *evidence) {
    return ((const struct thread_dumps *)evidence->state)->chosen;
}

static void close_dumps(struct evidence *evidence) {
    struct thread_dumps *dumps = evidence->state;
    if (dumps)
        dump_series_free(&dumps->series);
    free(dumps);
}

static struct error *read_threads(struct evidence *evidence, struct thread_request request, struct thread_dump *out) {
    if (request.native_frames)
        return evidence_expect_jvm(evidence, "native frames");
    dated_dump_copy(chosen_of(evidence), out);
    if (!request.skip_unmounted)
        return NULL;
    /* They come last, and stay in memory as the owners of locks. */
    while (out->threads.count && VECTOR_LAST(&out->threads)->kind == THREAD_VIRTUAL &&
           !VECTOR_LAST(&out->threads)->partner)
        out->threads.count--;
    return NULL;
}

static void list_own_threads(struct evidence *evidence, UNUSED const struct thread_dump *dump, thread_list *out) {
    VECTOR_EACH (thread, &chosen_of(evidence)->own_threads)
        VECTOR_PUSH(out, thread);
}

static void account_threads(struct evidence *evidence, const thread_list *threads, struct map *out) {
    VECTOR_EACH (thread, threads) {
        const struct thread_accounting *accounting = dated_dump_accounting(chosen_of(evidence), *thread);
        if (accounting)
            map_put(out, (uintptr_t)*thread, (void *)accounting);
    }
}

struct dump_inspector {
    struct inspector inspector;
    const struct dated_dump *dated;
};

/* CPU time is printed in steps of 10 microseconds, which is about what waking up takes. So it counts the wakeups. */
static struct wait_mark mark_wait(struct inspector *inspector, const struct java_thread *thread) {
    const struct java_thread *runner = thread->kind == THREAD_VIRTUAL && thread->partner ? thread->partner : thread;
    double seconds = dated_dump_cpu_seconds(((struct dump_inspector *)inspector)->dated, runner);
    if (seconds < 0 || !runner->native_id)
        return (struct wait_mark){.is_place_only = true};
    return (struct wait_mark){
        .target_id = runner->native_id, .wakeups = (uint64_t)(MIN_OF(seconds, 1e12) * 1e5 + 0.5), .is_in_kernel = true};
}

static struct lock_watch start_lock_watch(UNUSED struct inspector *inspector, const struct lock *awaited) {
    /* Nothing watches between two dumps, so the lock may have changed hands unseen. */
    return (struct lock_watch){.kind = awaited->kind, .address = awaited->object, .has_had_new_head = true};
}

static struct error *observe(struct evidence *evidence, struct observation *out,
                             void (*inspect)(void *context, struct inspector *inspector), void *context) {
    struct dump_inspector own = {{.mark_wait = mark_wait, .start_lock_watch = start_lock_watch}, chosen_of(evidence)};
    dated_dump_copy(own.dated, &out->dump);
    out->has_only_stacks = true;
    out->crash.is_checked = true; /* Symbols are not what is lacking. */
    out->is_staggered = !own.dated->is_one_instant;
    inspect(context, &own.inspector);
    return NULL;
}

static const struct evidence_operations operations = {.noun = "thread dump",
                                                      .close = close_dumps,
                                                      .read_threads = read_threads,
                                                      .list_own_threads = list_own_threads,
                                                      .account_threads = account_threads,
                                                      .observe = observe};

const struct dump_series *evidence_series(const struct evidence *evidence) {
    return evidence->operations == &operations ? &((const struct thread_dumps *)evidence->state)->series : NULL;
}

void evidence_choose_dump(struct evidence *evidence, size_t index) {
    struct thread_dumps *dumps = evidence->state;
    const struct dated_dump *dated = dumps->chosen = &dumps->series.dumps.items[index];
    evidence->facts = (struct jvm_facts){.name = dated->file,
                                         .file = dated->file,
                                         .file_kind = operations.noun,
                                         .process_id = dated->process_id,
                                         .inner_id = dated->process_id,
                                         .time = dated->time ?: evidence->file.modified,
                                         .warnings = evidence->warnings,
                                         .release = dated->release,
                                         .product = dated->product,
                                         .version = dated->version,
                                         .vm_version = dated->vm_version,
                                         .build = "unknown",
                                         .library = "unknown",
                                         .cpu = "unknown",
                                         .collector = "unknown",
                                         .execution_mode = dated->execution_mode,
                                         .frees_memory = true,
                                         .has_modules = dated->release >= 9,
                                         .has_virtual_threads = !dated->release || dated->release >= 19,
                                         .has_decimal_native_ids = dated->has_decimal_native_ids,
                                         .has_two_spaces_before_sp = dated->has_two_spaces_before_sp};
}

void evidence_shorten_series(struct evidence *evidence, size_t count) {
    struct dump_series *series = &((struct thread_dumps *)evidence->state)->series;
    while (series->dumps.count > count)
        dated_dump_free(&series->dumps.items[--series->dumps.count]);
    evidence_choose_dump(evidence, count - 1);
}

static struct error *read_further_file(struct evidence *evidence, struct jstack_reader *reader, const char *name) {
    struct mapped_file file;
    if (!mapped_file_open(&file, name))
        return error_from_errno("cannot read the thread dump %s", name);
    struct error *error = packed_file_unpack(
        &file, &(struct unpacking){.name = name, .noun = operations.noun, .warnings = evidence->warnings});
    if (!error && !jstack_recognizes(file.bytes, file.size))
        error = error_new(ERROR_USAGE, "%s is no thread dump, and only those can be given together", name);
    if (!error)
        error = jstack_read(reader, name, file.bytes, file.size);
    mapped_file_close(&file);
    return error;
}

static struct error *open_dumps(struct evidence *evidence) {
    struct thread_dumps *dumps = evidence->state = memory_allocate(1, sizeof *dumps);
    struct jstack_reader *reader = jstack_open(evidence->warnings);
    struct error *error = jstack_read(reader, evidence->facts.name, evidence->file.bytes, evidence->file.size);
    for (size_t i = 0; i < evidence->further_count && !error; i++)
        error = read_further_file(evidence, reader, evidence->further_names[i]);
    jstack_close(reader, &dumps->series);
    if (!error)
        evidence_choose_dump(evidence, dumps->series.dumps.count - 1);
    return error;
}

const struct file_kind thread_dump_kind = {&operations, jstack_recognizes, open_dumps};
