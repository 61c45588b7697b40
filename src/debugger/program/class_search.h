/*
 * Finding loaded classes by name. Answers hold until the JVM next runs, and the classes for the session. No class is
 * loaded for it. Lists are appended to, and the caller frees them.
 */
#pragma once

#include "debugger/program/classes.h"

struct reply *ask_classes(struct debugger *debugger, const char *signature);
/* Those of that signature in every loader. */
struct error *classes_named(struct debugger *debugger, const char *signature, class_list *classes) MUST_USE;
/* The one that `from`, which may be NULL, would get. Gives NULL if none is loaded. */
struct error *class_named(struct debugger *debugger, const char *signature, const struct class *from,
                          struct class **class) MUST_USE;
/* 0 for the boot loader. */
struct error *class_loader(struct debugger *debugger, const struct class *class, uint64_t *loader) MUST_USE;
/* Whether the boot or the platform loader has defined it. */
struct error *class_is_of_jdk(struct debugger *debugger, const struct class *class, bool *is) MUST_USE;
/* Every prepared class and interface, without arrays. */
struct error *classes_loaded(struct debugger *debugger, class_list *classes) MUST_USE;
