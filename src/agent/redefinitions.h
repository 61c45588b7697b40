/*
 * A redefinition or retransformation makes the VM clear every breakpoint in the class. This puts back what requests
 * need before the call that asked for it returns, whichever agent made that call.
 */
#pragma once

#include "agent/jvm/jvm.h"

/* At loading. Fails if other agents' redefinitions cannot be followed. */
bool redefinitions_open(void);

/* The debugger's own, on the connection's thread and outside the gate. It ends the breakpoint requests in its classes.
 */
jvmtiError redefinitions_swap(JNIEnv *env, jint count, const jvmtiClassDefinition *definitions);
