/* Jloupe.Note: what a condition or a log point tells the debugger without stopping. */
#pragma once

#include "agent/jvm/jvm.h"
#include "jdwp/extension.h"

#include <stdint.h>

/* Inside the gate, or with it locked. */
void notes_send(JNIEnv *env, jthread thread, int32_t request_id, enum jdwp_note_kind kind, const char *text);
