/* Which JVM some evidence is about, and what sets it apart from others. No text is NULL unless it says so. */
#pragma once

#include "base/warnings.h"

#include <stdint.h>
#include <sys/types.h>
#include <time.h>

struct jvm_facts {
    const char *name;          /* "process 123" or the path of the file, for messages. */
    const char *file;          /* That path; NULL for a process, and for a copy that stands in for one. */
    const char *file_kind;     /* Such as "heap dump"; NULL for a process or a core. */
    pid_t process_id;          /* 0 in such a file. */
    pid_t inner_id;            /* In its own pid namespace. */
    time_t time;               /* At which it was as the evidence shows it. */
    double paused_seconds;     /* By all readings so far. */
    struct warnings *warnings; /* Gets what readers and analyses want the user to know. */

    int release;            /* 8, 11, 17... It is for showing; what differs between releases is below. */
    const char *product;    /* Such as "OpenJDK 64-Bit Server VM". */
    const char *version;    /* The JDK's as people know it: "1.8.0_472", "21.0.10+7". */
    const char *vm_version; /* HotSpot's own, such as "25.472-b08". */
    const char *build;      /* The long form of java -Xinternalversion. */
    const char *library;    /* The path of libjvm.so. */
    const char *cpu, *collector;
    const char *execution_mode; /* "mixed", "interpreted" or "compiled"; NULL if it is not known. */

    bool has_lost_variables; /* The JVM's flags, its counts and its record of a crash are not in the evidence. */
    bool frees_memory;       /* False for Epsilon. */
    bool has_modules, has_virtual_threads, monitors_pin_carriers;

    /* How its own thread dumps are written. */
    bool has_decimal_native_ids, has_two_spaces_before_sp, has_spaced_deadlocks;
};
