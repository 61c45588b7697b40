/*
 * Telling the world where we listen. These run Java code, so call them outside the gate: on the thread that starts
 * debugging, and afterwards on the connection's.
 */
#pragma once

#include "agent/jvm/jvm.h"
#include "base/error.h"

/* Prints the Listening line or runs the launch command, and sets the agent property. */
struct error *announce_listening(JNIEnv *env, const char *address);
void announce_not_listening(JNIEnv *env);
