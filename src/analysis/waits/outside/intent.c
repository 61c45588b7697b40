/*
 * A client that awaits an answer and a subscriber that awaits the next message are in the same system call. Their code
 * differs: one has sent something just before, and the other reads in a loop that is all that its thread does.
 */
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/outside/private.h"

enum {
    MOST_FRAMES = 200
};

/* What one frame has done before its call. */
struct habit {
    bool has_sent, has_just_sent, sends_in_loop;
    bool is_in_loop, takes_work_in_loop;
    bool has_started_child;
};

static bool has_any(const char *text, const char *const *words) {
    for (; *words; words++) {
        if (strstr(text, *words))
            return true;
    }
    return false;
}

static bool starts_with_any(const char *text, const char *const *words) {
    for (; *words; words++) {
        if (string_starts_with(text, *words))
            return true;
    }
    return false;
}

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool moves_no_data(struct code_member call) {
    return starts_with_any(call.name, WORDS("get", "set", "is", "has", "new", "<")) ||
           has_any(call.holder, WORDS("Log", "Lock", "Throwable", "Exception", "Trace", "java.io.PrintStream"));
}

static bool sends(struct code_member call) {
    return has_any(call.name, WORDS("write", "Write", "send", "Send", "flush", "Flush")) ||
           (string_starts_with(call.name, "print") && string_equals(call.holder, "java.io.PrintWriter"));
}

static bool receives(struct code_member call) {
    return starts_with_any(call.name, WORDS("read", "receive")) || has_any(call.name, WORDS("Read", "Receive"));
}

static bool takes_work(struct code_member call) {
    return starts_with_any(call.name, WORDS("take", "poll", "accept", "getTask")) ||
           string_ends_with(call.name, "Poll");
}

static struct habit habit_of(const struct method_calls *code, uint32_t bci) {
    struct habit habit = {0};
    uint32_t innermost_head = 0;
    for (size_t i = 0; i < code->loop_count; i++) {
        if (code->loops[i].head <= bci && bci < code->loops[i].end) {
            habit.is_in_loop = true;
            innermost_head = MAX_OF(innermost_head, code->loops[i].head);
        }
    }
    for (size_t i = 0; i < code->count && code->calls[i].bci < bci; i++) {
        struct code_member call = code->calls[i].callee;
        bool is_in_loop = habit.is_in_loop && code->calls[i].bci >= innermost_head;
        habit.takes_work_in_loop |= is_in_loop && takes_work(call);
        habit.has_started_child |=
            (string_equals(call.holder, "java.lang.ProcessBuilder") && string_starts_with(call.name, "start")) ||
            (string_equals(call.holder, "java.lang.Runtime") && string_equals(call.name, "exec"));
        if (moves_no_data(call))
            continue;
        habit.has_sent |= sends(call);
        habit.sends_in_loop |= is_in_loop && sends(call);
        habit.has_just_sent = sends(call) || (habit.has_just_sent && !receives(call));
    }
    return habit;
}

/* The JDK's streams, threads and pools say nothing of a conversation. Its own protocol clients do. */
static bool speaks_protocol(const struct location *location) {
    return location->kind == LOCATION_JAVA && !location_is_generated(location) &&
           (!location_is_in_jdk(location) ||
            starts_with_any(location->method->holder->name, WORDS("sun.net.", "sun.rmi.", "com.sun.")));
}

/* A task must return something to its executor, whether or not it has a result. */
static bool has_result(const struct method *method) {
    return !string_ends_with(method->signature, ")V") &&
           !starts_with_any(method->name, WORDS("call", "lambda$", "invoke", "apply"));
}

static void note_protocol(const struct method *method, struct intent *intent) {
    intent->is_handshake |= strcasestr(method->name, "handshake") != NULL;
    intent->is_in_body |= has_any(method->holder->name, WORDS("MeteredStream", "ContentLength", "FixedLength"));
    intent->awaits_work |=
        starts_with_any(method->name, WORDS("blpop", "brpop", "blmove", "blmpop", "bzpop", "bzmpop", "xread", "bLPop",
                                            "bRPop", "receiveMessage", "longPoll"));
    intent->is_opening |= has_any(method->name, WORDS("connect", "Connect", "login", "Login", "reeting"));
}

/* From the oldest frame on. A loop is the thread's standing one as long as no caller awaits a result from it. */
static void read_frames(struct inspector *inspector, const struct stack *stack, struct intent *intent) {
    bool is_result_awaited = stack->count > MOST_FRAMES, has_loop = false, has_asked_in_loop = false;
    for (size_t i = MIN_OF(stack->count, MOST_FRAMES); i-- > 0;) {
        const struct location *location = stack->frames[i].location;
        if (location->kind == LOCATION_JAVA)
            note_protocol(location->method, intent);
        if (!speaks_protocol(location))
            continue;
        is_result_awaited |= has_result(location->method);
        /* A server's own loops go from request to request. */
        has_loop &= !frame_handles_request(&stack->frames[i]);
        if (!inspector->read_calls)
            continue;
        struct habit habit = habit_of(inspector->read_calls(inspector, location->method), location->bci);
        intent->has_asked |= habit.has_sent;
        intent->has_just_asked = habit.has_sent ? habit.has_just_sent : intent->has_just_asked;
        intent->has_started_child |= habit.has_started_child;
        if (habit.is_in_loop && !is_result_awaited && !intent->is_in_body) {
            has_loop = !habit.takes_work_in_loop;
            has_asked_in_loop = habit.sends_in_loop;
        } else {
            has_asked_in_loop |= habit.has_sent;
        }
    }
    intent->listens = has_loop && !has_asked_in_loop && !intent->is_handshake && !intent->is_in_body;
    intent->repeats = has_loop && has_asked_in_loop;
}

const struct intent *intent_of(struct outside *outside, const struct java_thread *thread) {
    struct intent *intent = map_get(&outside->intent_by_stack, (uintptr_t)thread->stack);
    if (!intent) {
        intent = ARENA_NEW(outside->arena, struct intent);
        read_frames(outside->reader->inspector, thread->stack, intent);
        map_put(&outside->intent_by_stack, (uintptr_t)thread->stack, intent);
    }
    return intent;
}
