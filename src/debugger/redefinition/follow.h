/*
 * Following a class to its new code, once the debugger or another agent has redefined it. The JVM has then cleared the
 * breakpoints in it, and what is known of its methods is wrong. watch.h finds out about other agents.
 */
#pragma once

#include "debugger/program/classes.h"

enum redefinition_cause {
    REDEFINED_BY_US,
    REDEFINED_JUST_NOW, /* The thread that did it has not gone on. */
    REDEFINED_EARLIER,  /* Hits may have been missed. */
};

/* Suspends the JVM, for session_release() to let go. `thread` did it, or is 0. */
void redefinitions_follow(struct debugger *debugger, const class_list *classes, enum redefinition_cause cause,
                          uint64_t thread);
