/*
 * Each kind of TARGET behind one table of operations. The function that calls an operation, evidence_NAME(), states its
 * contract. What a kind cannot do is NULL: the function then fails with the remedy, or gives nothing if it cannot fail.
 */
#pragma once

#include "evidence/classes.h"
#include "evidence/copy.h"
#include "evidence/heap.h"
#include "evidence/limits.h"
#include "evidence/memory.h"
#include "evidence/observe.h"
#include "evidence/settings.h"
#include "evidence/threads.h"
#include "evidence/values.h"
#include "target/mapped_file.h"

struct evidence_operations {
    const char *noun; /* Such as "heap dump". */
    /* Is also called after a failure to open. */
    void (*close)(struct evidence *evidence);
    __typeof__(evidence_check) *check;
    __typeof__(evidence_can_run) *can_run;
    __typeof__(evidence_use_copy) *use_copy;
    __typeof__(evidence_capture) *capture;
    __typeof__(evidence_expect_heap_in) *expect_heap_in;

    __typeof__(evidence_read_threads) *read_threads; /* Every kind has it, and `observe`. */
    __typeof__(evidence_list_own_threads) *list_own_threads;
    __typeof__(evidence_account_threads) *account_threads;
    __typeof__(evidence_observe) *observe;
    __typeof__(evidence_watch) *watch;

    __typeof__(evidence_open_heap) *open_heap;
    __typeof__(evidence_survey_heap) *survey_heap; /* If NULL, the heap is opened for the survey. */
    __typeof__(evidence_open_values) *open_values;
    __typeof__(evidence_read_values) *read_values; /* If NULL, values can be opened at any time. */
    __typeof__(evidence_list_classes) *list_classes;
    __typeof__(evidence_extract_classes) *extract_classes;

    __typeof__(evidence_read_settings) *read_settings;
    __typeof__(evidence_read_memory_use) *read_memory_use;
    __typeof__(evidence_read_past_errors) *read_past_errors;
    __typeof__(evidence_read_account) *read_account;
    __typeof__(evidence_read_limits) *read_limits;
    __typeof__(evidence_read_surroundings) *read_surroundings;
};

struct evidence {
    const struct evidence_operations *operations;
    const char *sysroot;
    struct warnings *warnings;
    struct jvm_facts facts;

    /* Of a kind of file. */
    struct mapped_file file; /* Unpacked. */
    void *state;
    char *const *further_names; /* Of a series, while it is opened. */
    size_t further_count;

    /* Of a process or a core. */
    struct vm *vm;
    bool has_been_read;
    bool keeps_time; /* The facts have that of an observation, which later readings only add to. */
};

/* A kind of file other than a core. Each is a row in evidence.c. */
struct file_kind {
    const struct evidence_operations *operations;
    /* Gets the whole file, or the first MiB of a compressed one. */
    bool (*recognizes)(const uint8_t *bytes, size_t size);
    /* The evidence has its `file`, and of its facts the name, the path, the time and the warnings. It sets the rest. */
    struct error *(*open)(struct evidence *evidence);
};

/* Opens a process or a core, and sets the operations. */
struct error *evidence_open_jvm(struct evidence *evidence, const char *name);
/* A survey by way of evidence_open_heap(). */
struct error *evidence_survey_opened_heap(struct evidence *evidence, bool only_live, heap_survey *survey,
                                          void *context);
