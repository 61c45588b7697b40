/* Native code reaches fields with no instruction to break on, so planned watches hook JNI's field functions. */
#pragma once

#include "agent/jvm/jvm.h"
#include "base/map.h"

/* The hooks look no further at a field whose bit is not set. */
static inline uint64_t jni_fields_bit(jfieldID field) {
    return 1ULL << hash_word((uintptr_t)field) % 64;
}

/* With the gate locked. Once in, the hooks stay: another agent may have put its own on top. */
bool jni_fields_watch(jfieldID field);
void jni_fields_keep_only(uint64_t bits);
