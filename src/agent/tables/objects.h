/*
 * Object ids. An id keeps its object alive only while collection is disabled for it, or if the debugger has touched it
 * since the whole VM was suspended. Ids are never used twice. The table has a leaf lock, and is for agent threads and
 * any thread inside the gate.
 *
 * Equal value objects share an id. There is no weak reference to one, so it is kept until its id is disposed of.
 */
#pragma once

#include "agent/jvm/jvm.h"

#include <stdint.h>

/* 0 for NULL. Each call counts as one sending of the id. */
uint64_t objects_id(JNIEnv *env, jobject reference);
/* A local reference, or NULL if the id is unknown or its object collected. */
jobject objects_get(JNIEnv *env, uint64_t id);

bool objects_disable_collection(JNIEnv *env, uint64_t id);
void objects_enable_collection(JNIEnv *env, uint64_t id);
void objects_dispose(JNIEnv *env, uint64_t id, int32_t sendings);

void objects_set_all_suspended(JNIEnv *env, bool is_suspended);
void objects_release_all(JNIEnv *env);
