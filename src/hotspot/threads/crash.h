/* Whether a JVM has crashed, and where. */
#pragma once

#include "hotspot/threads/thread_dump.h"

enum crash_kind {
    CRASH_NONE,
    CRASH_SIGNAL,
    CRASH_ABORT,            /* Native code called abort(), or sent its own process a signal. */
    CRASH_VM_ERROR,         /* The JVM gave up by itself. */
    CRASH_OUT_OF_MEMORY,    /* By -XX:+CrashOnOutOfMemoryError. */
    CRASH_NO_NATIVE_MEMORY, /* For the JVM's own use. */
};

/* Where the JVM's error handler writes its report. */
enum crash_report {
    REPORT_UNKNOWN, /* The flags are lost. */
    REPORT_IN_FILE,
    REPORT_ON_STDOUT,
    REPORT_ON_STDERR,
    REPORT_SUPPRESSED,
};

struct crash {
    enum crash_kind kind;
    struct fatal_signal signal; /* Of CRASH_SIGNAL and CRASH_ABORT. It may lack its cause. */
    bool is_in_error_handler;   /* The JVM's own, which writes the hs_err file. */
    bool is_checked;            /* False where a JVM in its error handler cannot be told from a sound one. */
    bool has_symbols;   /* Without them, one CRASH_VM_ERROR cannot be told from another, or from a lack of memory. */
    bool is_cause_lost; /* The JVM's record of it is. A CRASH_ABORT may then be the JVM's own, after a fault. */
    bool is_place_lost; /* The stack cannot be followed back from the dying to what caused it. */
    const struct location *recorded_place; /* Of a signal whose stack is lost; may be NULL. */
    const struct location *faulting_stub;  /* Generated code that has faulted and is no method; may be NULL. */
    bool is_out_of_stack;
    const char *message;       /* The JVM's or the C library's; may be NULL. */
    uint64_t wanted_bytes;     /* Of CRASH_NO_NATIVE_MEMORY. */
    struct thread_fault fault; /* Its thread is 0 if that is not known. */
    enum crash_report report;
    const char *error_file; /* -XX:ErrorFile with the process id filled in; NULL if it is not set. */
};

/* Where the JVM keeps its fatal error; 0 without .symtab. Needs no pause. */
uint64_t crash_find_variable(struct vm *vm);
/* Under a pause. */
void crash_read(struct vm *vm, uint64_t variable, struct crash *out);
