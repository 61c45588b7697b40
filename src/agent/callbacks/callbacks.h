/*
 * The JVMTI callbacks that turn into JDWP events. Each runs on the thread that the event is about, and enters the gate
 * before it reads anything.
 */
#pragma once

#include "agent/jvm/jvm.h"

/* Fills in all but those for the start and the death of the VM. */
void callbacks_add(union event_callbacks *callbacks);
