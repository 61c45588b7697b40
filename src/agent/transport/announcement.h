/* Telling the world where we listen. */
#pragma once

#include "agent/jvm/jvm.h"
#include "base/error.h"

/* Prints the Listening line or runs the launch command, and sets the agent property. */
struct error *announce_listening(JNIEnv *env, const char *address);
void announce_not_listening(JNIEnv *env);
