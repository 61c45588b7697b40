/*
 * A landmark is a place in a method, described by its line so that it can be found in another version of the code. It
 * is a plain value. The caller of method_code_read() frees the code. For any thread of the JVM, with no lock.
 */
#pragma once

#include "agent/jvm/jvm.h"
#include "classfile/bytecode.h"

/* One version of a method. It is empty for a method without code. */
struct method_code {
    struct bytecode bytecode;
    jvmtiLineNumberEntry *lines; /* By index. */
    jint line_count;
    jlocation own_start; /* Past what an agent has put before the first line, where the arguments have no names. */
    uint64_t shape;      /* Equal for versions that have the same instructions at the same indexes. */
};

struct landmark {
    uint64_t shape;
    jlocation index;
    jint line;        /* -1 where the code has none. */
    int occurrence;   /* How many earlier stretches of code have that line. */
    int instructions; /* How many come before it in its stretch. */
};

struct method_code method_code_read(jmethodID method);
void method_code_free(struct method_code *code);

struct landmark landmark_at(const struct method_code *code, jlocation index);
/* The start of an instruction, or -1 if this version lacks the line. A method's start is always found. */
jlocation landmark_find(const struct method_code *code, struct landmark landmark);
/* The same, but settles for the closest line before. */
jlocation landmark_find_nearest(const struct method_code *code, struct landmark landmark);
