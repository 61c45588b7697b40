/*
 * Stepping. A thread single-steps only in the frames where its step may end, and otherwise waits to get back there. The
 * request owns the step, from steps_begin() to steps_end().
 */
#pragma once

#include "agent/events/event.h"
#include "agent/stepping/lines.h"
#include "classfile/bytecode.h"

enum step_mode {
    STEP_STEPPING,
    STEP_AWAITING_POP,   /* Interpreted, until a FramePop event. */
    STEP_AWAITING_EXIT,  /* The same with MethodExit, which costs more but can be called off on any JDK. */
    STEP_AWAITING_SITES, /* At full speed, until a breakpoint or a catch. See fast/step_sites.h. */
    STEP_AWAITING_CATCH, /* An exception is on its way. */
    STEP_PASSING,        /* Single-stepping on, for want of FramePop events. */
};

enum step_switch {
    STEP_SINGLE_STEPS,
    STEP_FRAME_POPS,
    STEP_EXITS,
    STEP_ENTRIES,

    STEP_CATCHES,
    STEP_SWITCH_COUNT,
};

struct step {
    struct request *request;
    struct thread_state *thread;
    enum jdwp_step_size size;
    enum jdwp_step_depth depth;
    enum step_mode mode;
    bool holds[STEP_SWITCH_COUNT];

    /* Where the step began. A frame is known by the thread's frame count when it is on top. */
    int origin_count;
    jmethodID origin_method;
    jlocation origin_index;
    int64_t origin_line;
    line_table lines;
    struct bytecode code;
    bool has_moved;
    bool has_left_origin;

    int target_count; /* Stepping goes on in this frame or an older one. */
    int popping_count;
    jmethodID popping_method;
    double waiting_since;
    bool avoids_sites;
    bool awaits_new_exception; /* The callee only makes one, for the target to throw. */
    atomic_int misses;         /* Hits of its sites by other threads and deeper frames. */
};

/* With the gate locked. */
enum jdwp_error steps_begin(JNIEnv *env, struct request *request);
void steps_end(struct request *request);
/* Starts afresh from where the thread is now. */
void steps_restart(JNIEnv *env, struct step *step);
void steps_after_redefinition(JNIEnv *env, const struct class_info *class);

/* For the stepping thread inside the gate, or with the gate locked. */
void steps_set_mode(struct step *step, enum step_mode mode);
/* The same, and another thread must hold this one. */
void steps_await_target(struct step *step);

/* Inside the gate. The step of the event's thread, or NULL. */
struct step *steps_of_event(const struct event *event);

/* For the stepping thread, inside the gate. The first adds a match if the step ends at the event's location. */
void steps_on_location(struct step *step, struct event *event);
void steps_on_method_entry(JNIEnv *env, struct step *step, jmethodID method);
void steps_on_frame_end(struct step *step, jmethodID method, bool by_exception);

void steps_on_catch(struct step *step);
