/*
 * The live back end: what each JDWP command does. All run on the connection's thread, one at a time. A command's local
 * references, and what it takes from the call's arena, end with it.
 */
#pragma once

#include "agent/wire/values.h"
#include "jdwp/server.h"

struct command {
    JNIEnv *env;
    struct jdwp_call *call;
    struct jdwp_reader *in;
    struct buffer *out;
    jobject subject; /* What the command's first id names, checked. */
};

enum subject {
    SUBJECT_NONE,
    SUBJECT_OBJECT,
    SUBJECT_TYPE,
    SUBJECT_THREAD,
    SUBJECT_THREAD_OBJECT, /* Also one that JVMTI must not be given: see continuations_is_missing(). */
    SUBJECT_GROUP,
    SUBJECT_LOADER,
    SUBJECT_STRING,
    SUBJECT_ARRAY,
    SUBJECT_MODULE,
};

/* A command that may load a class or run Java code must stay outside the gate: a thread that waits at the gate may
 * hold what that needs. */
enum command_place {
    OUTSIDE_GATE,
    GATE_LOCKED,
};

struct command_entry {
    enum jdwp_command command;
    enum subject subject;
    enum command_place place;
    enum jdwp_error (*run)(struct command *command);
};

/* Each ends with a zeroed entry. */
extern const struct command_entry virtual_machine_commands[], type_commands[], method_commands[], field_commands[],
    object_commands[], array_commands[], thread_commands[], frame_commands[], heap_commands[], request_commands[],
    hot_swap_commands[], stack_group_commands[];

/* Reads an id, which must name a live object of this kind. */
enum jdwp_error command_read(struct command *command, enum subject kind, jobject *object);
/* Fails if the packet was too short. Call it before changing anything. */
enum jdwp_error command_check_read(const struct command *command);
/* Writes a signature, and the generic one if `is_generic`. */
enum jdwp_error command_write_signature(struct command *command, jclass type, bool is_generic);
