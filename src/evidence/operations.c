/* Passing each question to the kind of evidence, and what comes of those that it cannot answer. */
#include "evidence/kinds.h"

#define HEAP_REMEDY "give a process id, a core, or a heap dump"
#define JVM_REMEDY "give a process id or a core"

static struct error *lacks(const struct evidence *evidence, const char *what, const char *remedy) {
    return error_new(ERROR_UNSUPPORTED, "%s is a %s, which does not hold %s; %s", evidence->facts.name,
                     evidence->operations->noun, what, remedy);
}

struct error *evidence_check(struct evidence *evidence) {
    return evidence->operations->check ? evidence->operations->check(evidence) : NULL;
}

bool evidence_can_run(const struct evidence *evidence) {
    return evidence->operations->can_run && evidence->operations->can_run(evidence);
}

struct error *evidence_expect_jvm(const struct evidence *evidence, const char *what) {
    return evidence->vm ? NULL : lacks(evidence, what, JVM_REMEDY);
}

struct error *evidence_use_copy(struct evidence *evidence) {
    return evidence->operations->use_copy ? evidence->operations->use_copy(evidence) : NULL;
}

struct error *evidence_capture(struct evidence *evidence, struct output_file *file, struct capture_summary *out) {
    return evidence->operations->capture ? evidence->operations->capture(evidence, file, out)
                                         : lacks(evidence, "a process's memory", "give a process id");
}

struct error *evidence_expect_heap_in(struct evidence *evidence, const struct output_file *file) {
    return evidence->operations->expect_heap_in ? evidence->operations->expect_heap_in(evidence, file) : NULL;
}

struct error *evidence_read_threads(struct evidence *evidence, struct thread_request request, struct thread_dump *out) {
    *out = (struct thread_dump){0};
    if (request.while_paused && !evidence->operations->open_values)
        return lacks(evidence, "the values of variables", HEAP_REMEDY);
    return evidence->operations->read_threads(evidence, request, out);
}

void evidence_list_own_threads(struct evidence *evidence, const struct thread_dump *dump, thread_list *out) {
    if (evidence->operations->list_own_threads)
        evidence->operations->list_own_threads(evidence, dump, out);
}

void evidence_account_threads(struct evidence *evidence, const thread_list *threads, struct map *out) {
    if (evidence->operations->account_threads)
        evidence->operations->account_threads(evidence, threads, out);
}

struct error *evidence_observe(struct evidence *evidence, struct observation *out,
                               void (*inspect)(void *context, struct inspector *inspector), void *context) {
    *out = (struct observation){0};
    return evidence->operations->observe(evidence, out, inspect, context);
}

double evidence_watch(struct evidence *evidence, double seconds, struct watcher watcher) {
    return evidence->operations->watch ? evidence->operations->watch(evidence, seconds, watcher) : 0;
}

struct error *evidence_open_heap(struct evidence *evidence, struct heap_options options, struct heap **out) {
    *out = NULL;
    return evidence->operations->open_heap ? evidence->operations->open_heap(evidence, options, out)
                                           : lacks(evidence, "the heap", HEAP_REMEDY);
}

struct error *evidence_survey_opened_heap(struct evidence *evidence, bool only_live, heap_survey *survey,
                                          void *context) {
    if (!evidence->operations->open_heap)
        return lacks(evidence, "the heap", HEAP_REMEDY);
    struct heap *heap;
    TRY(evidence->operations->open_heap(evidence, (struct heap_options){.only_live = only_live, .skip_untracked = true},
                                        &heap));
    while (!survey(context, heap)) {
    }
    struct error *error = heap_conclude(heap);
    heap_close(heap);
    return error;
}

struct error *evidence_survey_heap(struct evidence *evidence, bool only_live, heap_survey *survey, void *context) {
    return evidence->operations->survey_heap ? evidence->operations->survey_heap(evidence, only_live, survey, context)
                                             : evidence_survey_opened_heap(evidence, only_live, survey, context);
}

struct value_reader *evidence_open_values(struct evidence *evidence) {
    return evidence->operations->open_values(evidence);
}

struct error *evidence_read_values(struct evidence *evidence, struct error *(*read)(void *context), void *context) {
    if (!evidence->operations->open_values)
        return lacks(evidence, "objects", HEAP_REMEDY);
    return evidence->operations->read_values ? evidence->operations->read_values(evidence, read, context)
                                             : read(context);
}

struct error *evidence_list_classes(struct evidence *evidence, const char *pattern, struct class_list *out) {
    *out = (struct class_list){0};
    return evidence->operations->list_classes ? evidence->operations->list_classes(evidence, pattern, out)
                                              : lacks(evidence, "the list of classes", HEAP_REMEDY);
}

struct error *evidence_extract_classes(struct evidence *evidence, const char *pattern, struct class_list *list,
                                       struct extracted_class **out) {
    *list = (struct class_list){0};
    *out = NULL;
    return evidence->operations->extract_classes ? evidence->operations->extract_classes(evidence, pattern, list, out)
                                                 : lacks(evidence, "the code of classes", JVM_REMEDY);
}

struct error *evidence_read_settings(struct evidence *evidence, struct settings_request request,
                                     struct jvm_settings *out) {
    *out = (struct jvm_settings){0};
    return evidence->operations->read_settings ? evidence->operations->read_settings(evidence, request, out)
                                               : lacks(evidence, "the JVM's settings", JVM_REMEDY);
}

struct error *evidence_read_memory_use(struct evidence *evidence, struct memory_use *out) {
    return evidence->operations->read_memory_use ? evidence->operations->read_memory_use(evidence, out)
                                                 : lacks(evidence, "the JVM's figures of its memory", JVM_REMEDY);
}

struct error *evidence_read_past_errors(struct evidence *evidence, struct past_errors *out) {
    *out = (struct past_errors){0};
    return evidence->operations->read_past_errors ? evidence->operations->read_past_errors(evidence, out) : NULL;
}

bool evidence_read_account(struct evidence *evidence, struct memory_account *out) {
    *out = (struct memory_account){0};
    return evidence->operations->read_account && evidence->operations->read_account(evidence, out);
}

struct process_limits evidence_read_limits(const struct evidence *evidence) {
#define UNKNOWN_LIMIT(name) .name = LIMIT_UNKNOWN,
    return evidence->operations->read_limits ? evidence->operations->read_limits(evidence)
                                             : (struct process_limits){PROCESS_LIMITS(UNKNOWN_LIMIT)};
#undef UNKNOWN_LIMIT
}

void evidence_read_surroundings(const struct evidence *evidence, struct surroundings *out) {
    if (evidence->operations->read_surroundings)
        evidence->operations->read_surroundings(evidence, out);
    else
        *out = (struct surroundings){.limits = evidence_read_limits(evidence)};
}
