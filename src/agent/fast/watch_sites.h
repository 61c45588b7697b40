/* Watchpoints as breakpoints on the instructions that name the field. */
#pragma once

#include "agent/events/event.h"
#include "agent/fast/plan.h"

/* With the gate locked. Both fail if sites cannot be exact. */
bool watch_sites_begin(JNIEnv *env, struct plan *plan);
bool watch_sites_collect(JNIEnv *env, struct plan *plan, struct class_info *class, wanted_sites *wanted);

/* An instruction that must first initialize the field's class has its event only after that. */
bool watch_sites_can_report(struct plan *plan);

enum watch_outcome {
    WATCH_OTHER_FIELD,
    WATCH_MATCHED,
    WATCH_NEEDS_PLAIN_EVENT,
};

/* In the Breakpoint callback, inside the gate: fills the event in from the frame, and matches it. */
enum watch_outcome watch_sites_on_hit(struct site *site, struct event *event);
