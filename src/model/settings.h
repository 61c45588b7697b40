/* How a JVM was started and is set up. A list that is empty could not be read. Any text can hold a secret. */
#pragma once

#include "base/shared_arena.h"
#include "base/vector.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct property {
    const char *name, *value;
};

struct counter {
    const char *name;
    const char *text; /* NULL for a number. */
    int64_t number;
};

typedef VECTOR(struct property) property_list;

typedef VECTOR(struct counter) counter_list;

enum flag_form {
    FLAG_BOOLEAN,
    FLAG_SIGNED,
    FLAG_UNSIGNED,
    FLAG_REAL,
    FLAG_TEXT
};

struct flag_value {
    enum flag_form form;
    uint64_t number;
    double real;
    const char *text;
};

struct flag_setting {
    const char *name;
    const char *type; /* HotSpot's: bool, intx, ccstr... */
    const char *origin;
    struct flag_value value;
};

struct heap_space {
    const char *name;
    uint64_t used, committed;
    uint64_t bottom;   /* If it is contiguous. */
    uint64_t reserved; /* Only of an old generation: the size that it can grow to. */
};

typedef VECTOR(struct heap_space) heap_space_list;

struct jvm_settings {
    struct shared_arena *memory;    /* Keeps all that it points to, for as long as it is not freed. */
    const char *command;            /* The main class or jar, and its arguments; may be NULL. */
    VECTOR(const char *) arguments; /* Those of the JVM itself. */
    VECTOR(struct flag_setting) flags;
    property_list properties;
    counter_list counters;
    bool is_masked; /* Some secret has been replaced. */

    heap_space_list spaces;
    uint64_t initial_heap_bytes; /* 0 if it is not known. */
    uint64_t maximum_heap_bytes, object_alignment;
    bool has_compressed_oops, has_compressed_class_pointers, has_compact_headers;
    uint64_t collections;
    bool counts_collections;
};

void jvm_settings_free(struct jvm_settings *settings);

/* A JVM that runs on this machine. */
struct running_jvm {
    pid_t pid, inner_pid;
    const char *user;
    const char *version, *command, *main; /* NULL if unknown. */
    double uptime;
};

typedef VECTOR(struct running_jvm) running_jvm_list;
