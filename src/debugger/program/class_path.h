/*
 * The classes on the JVM's class path, so that they can be completed before they load. The files are untrusted, and
 * what cannot be read is left out.
 */
#pragma once

#include "debugger/session/state.h"

struct class_on_path {
    const char *name;
    const char *jar; /* Or NULL. */
    const char *path;
};

struct class_path {
    VECTOR(struct class_on_path) classes;
    struct arena arena;
};

typedef VECTOR(const char *) name_list;

/* Calls `visit` with the JVM's working folder, or NULL, and each entry. */
void class_path_each(struct debugger *debugger, void (*visit)(void *context, const char *base, const char *entry),
                     void *context);
/* As far as it can be read from here. The session keeps it. */
const struct class_path *class_path_of(struct debugger *debugger);
void class_path_free(struct class_path *class_path);
/* Appends the names of its fields or methods. */
void class_path_members(const struct class_on_path *class, bool wants_fields, struct arena *arena, name_list *names);
