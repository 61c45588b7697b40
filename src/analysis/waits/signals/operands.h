/* Which objects and classes a method's code names. Private to this folder. */
#pragma once

#include "analysis/waits/application.h"
#include "analysis/waits/source.h"

enum {
    PASSED_SLOTS = 8,
    SEARCHED_FRAMES = 24
};

/* A method at work: a frame, or else a callee with what is known of its arguments. */
struct activation {
    const struct method *method;
    const struct java_thread *thread;
    size_t frame;
    uint64_t arguments[PASSED_SLOTS];
    uint32_t distance;
    uint32_t forwardings; /* The calls on the way to it that were only passed on. */
    bool is_waiter;       /* Its thread needs some signal itself. */
};

const struct method_calls *calls_of(struct wait_reader *reader, const struct method *method);
/* NULL if it is not known. */
struct klass *class_of_member(struct wait_reader *reader, const struct code_member *member);
/* 0 if it is not known. Start with a depth of 0. */
uint64_t operand_evaluate(struct wait_reader *reader, const struct activation *activation, const struct origin *operand,
                          int depth);
