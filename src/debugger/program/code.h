/* The bytecode and the constants of classes, fetched once, and again after a redefinition. A core may lack them. */
#pragma once

#include "classfile/constant_pool.h"
#include "classfile/idioms.h"
#include "debugger/program/classes.h"

/* Of a method that has some. It lives as long as the session. */
struct error *method_code(struct debugger *debugger, const struct expr_member *method, struct bytecode *code) MUST_USE;
/* All zero, except for a constructor of a class that captures something. */
struct error *method_prologue(struct debugger *debugger, const struct expr_member *method,
                              struct capture_prologue *prologue) MUST_USE;
/* Returns false if the JVM does not give them. Else the pool must be freed. */
bool class_read_constants(struct debugger *debugger, const struct class *class, struct constant_pool *pool);
