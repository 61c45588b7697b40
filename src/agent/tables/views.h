/*
 * JDWP cannot tell a debugger that another agent has changed a method, so it goes on using the line table that it has
 * read. A view is that version of the method. Once it is outdated, the indexes and slots on the wire stay those of the
 * view, until the debugger reads the line table again. The table owns the views, and has a leaf lock. For agent
 * threads, and any inside the gate.
 */
#pragma once

#include "agent/jvm/landmarks.h"
#include "agent/tables/classes.h"

struct view {
    struct class_info *class;
    struct method_code code;
    jvmtiError variables_error;
    jvmtiLocalVariableEntry *variables;
    jint variable_count;
    bool is_outdated;
};

/* The debugger is reading the method's line table. */
void views_renew(JNIEnv *env, jmethodID method);
void views_outdate_class(const struct class_info *class);
/* For the connection's thread, or once the class is unloaded. NULL stands for every class. */
void views_forget_class(const struct class_info *class);

/* NULL unless the method has an outdated one. For the connection's thread, and valid during its command. */
const struct view *views_find_outdated(jmethodID method);
/* The debugger's index for one in the current code. */
jlocation views_index_to_wire(jmethodID method, jlocation index);
/* The slot that the debugger means in a frame at that index of the current code; -1 if the variable is gone. */
jint views_slot_from_wire(jmethodID method, jlocation index, jint slot);
