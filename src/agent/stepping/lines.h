/*
 * A method's source lines as stepping sees them: in the default stratum, if its class has a source map. The caller owns
 * the table. Inside the gate, or with it locked.
 */
#pragma once

#include "agent/jvm/jvm.h"
#include "base/vector.h"

#include <stdint.h>

enum {
    NO_LINE = -1
};

struct line_start {
    jlocation index;
    int64_t line; /* The file's number is in the upper half. */
};

typedef VECTOR(struct line_start) line_table;

/* With the gate locked. An empty name stands for each class's own default. */
void lines_set_default_stratum(const char *name);

/* Replaces the table's contents. */
void lines_load(line_table *table, JNIEnv *env, jmethodID method);
int64_t lines_find(line_table *table, jlocation index);
bool lines_exist(jmethodID method);
