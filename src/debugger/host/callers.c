#include "debugger/host/callers.h"

#include "base/clock.h"
#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/frames.h"
#include "debugger/program/thread_facts.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"

enum {
    POLL_MS = 20,
    FRAMES_OF_AN_IDLE_THREAD = 16,
};

static const double SETTLE_SECONDS = 0.5;
static const double WAKE_SECONDS = 5;
/* Each waits in ReferenceQueue.remove(), and goes back there after an interrupt. */
static const char *const IDLE_THREADS[] = {"Finalizer", "Common-Cleaner"};

bool callers_take_event(struct debugger *debugger, const struct composite *composite) {
    struct rousing *rousing = &debugger->rousing;
    bool has_step = false;
    for (size_t i = 0; i < composite->count; i++)
        has_step |= composite->items[i].request == rousing->request;
    if (has_step || (!rousing->drops_hits && composite->policy != JDWP_SUSPEND_NONE)) {
        POST(debugger, JDWP_THREAD_SUSPEND, ID(rousing->thread));
        rousing->thread = 0;
    }
    /* What an idle thread or a call does is our doing, and no hit. */
    return !rousing->drops_hits && composite->count > has_step;
}

/* Returns whether it has come to an event. In any case it ends up as suspended as it was. */
static bool rouse(struct debugger *debugger, uint64_t thread, bool drops_hits, double seconds) {
    struct jdwp_modifier modifiers[] = {
        {.kind = JDWP_MODIFIER_STEP, .id = thread, .size = JDWP_STEP_MIN, .depth = JDWP_STEP_INTO},
        {.kind = JDWP_MODIFIER_COUNT, .count = 1}};
    struct jdwp_request step = {JDWP_EVENT_SINGLE_STEP, JDWP_SUSPEND_EVENT_THREAD, COUNT_OF(modifiers), modifiers};
    int32_t request = 0;
    error_free(await_request(debugger, session_request(debugger, step), &request)); /* It then makes no calls. */
    if (!request)
        return false;
    debugger->rousing = (struct rousing){thread, request, drops_hits};
    POST(debugger, JDWP_THREAD_RESUME, ID(thread));
    double deadline = clock_seconds() + seconds;
    while (debugger->rousing.thread && !debugger->wire.failure && clock_seconds() < deadline) {
        wire_poll(&debugger->wire, POLL_MS);
        session_take_events(debugger, 0);
    }
    bool has_come = !debugger->rousing.thread;
    if (!has_come)
        POST(debugger, JDWP_THREAD_SUSPEND, ID(thread));
    debugger->rousing.thread = 0;
    session_clear_request(debugger, JDWP_EVENT_SINGLE_STEP, &request);
    cache_forget(&debugger->state);
    return has_come;
}

bool callers_step_in_call(struct debugger *debugger, uint64_t thread) {
    return rouse(debugger, thread, true, SETTLE_SECONDS);
}

/* Whether it is at an event already, or must stay where it is. */
static bool is_spoken_for(const struct debugger *debugger, uint64_t thread) {
    bool is = words_contain(&debugger->held_threads, thread) || words_contain(&debugger->kept_threads, thread) ||
              words_contain(&debugger->returning_threads, thread);
    VECTOR_EACH (composite, &debugger->undecided)
        is |= composite->items[0].thread == thread;
    VECTOR_EACH (late, &debugger->late_calls)
        is |= late->thread == thread;
    return is;
}

void callers_settle_thread(struct debugger *debugger, uint64_t thread) {
    if (debugger->facts.is_read_only)
        return;
    struct debugger_thread facts;
    struct frame top;
    ask_frames(debugger, thread);
    struct error *error = thread_read(debugger, &debugger->state, thread, &debugger->state.arena, &facts);
    if (!error)
        error = frame_at(debugger, (struct debugger_frame){thread, 0}, &top);
    session_take_events(debugger, 0);
    /* The JDK's agent would not stop a virtual thread again. */
    if (!error && top.location.index >= 0 && string_equals(facts.state, "running") &&
        (debugger->facts.has_our_agent || !facts.is_virtual) && !is_spoken_for(debugger, thread))
        rouse(debugger, thread, false, SETTLE_SECONDS);
    error_free(error); /* It has ended or has no frames, and a stand-in makes its calls. */
}

static struct error *is_idle(struct debugger *debugger, const struct debugger_thread *thread, bool *is) {
    struct debugger_frames frames;
    *is = false;
    TRY(debugger_frames(debugger, thread->id, 0, FRAMES_OF_AN_IDLE_THREAD, &debugger->state.arena, &frames));
    for (size_t i = 0; i < frames.count; i++)
        *is |= string_equals(frames.items[i].class_name, "java.lang.ref.ReferenceQueue") &&
               string_starts_with(frames.items[i].method_name, "remove");
    *is &= frames.count == frames.total && !is_spoken_for(debugger, thread->id);
    return NULL;
}

static struct error *read_platform_threads(struct debugger *debugger, struct debugger_threads *threads) {
    struct jdwp_reader in;
    TRY(await(debugger, ASK(debugger, &debugger->state, JDWP_VM_ALL_THREADS), &in));
    size_t count = jdwp_read_count(&in, JDWP_ID_SIZE);
    uint64_t *ids = arena_allocate(&debugger->state.arena, count, sizeof *ids);
    for (size_t i = 0; i < count; i++)
        ids[i] = jdwp_read_id(&in);
    return threads_read(debugger, ids, count, &debugger->state.arena, threads);
}

static struct error *find_queue_holder(struct debugger *debugger, uint64_t *holder) {
    struct debugger_threads threads;
    TRY(read_platform_threads(debugger, &threads));
    for (const struct debugger_thread *each = threads.items; each < threads.items + threads.count; each++) {
        if (!string_equals(each->name, "Reference Handler") || is_spoken_for(debugger, each->id) ||
            session_is_at_event(debugger, each->id))
            continue;
        struct debugger_frames frames;
        TRY(debugger_frames(debugger, each->id, 0, FRAMES_OF_AN_IDLE_THREAD, &debugger->state.arena, &frames));
        for (size_t i = 0; i < frames.count; i++)
            if (string_equals(frames.items[i].class_name, "java.lang.ref.ReferenceQueue"))
                *holder = each->id;
    }
    return NULL;
}

uint64_t callers_find_queue_holder(struct debugger *debugger) {
    uint64_t holder = 0;
    error_free(find_queue_holder(debugger, &holder)); /* The call then times out, and says so. */
    return holder;
}

struct error *callers_find_stand_in(struct debugger *debugger) {
    struct debugger_threads threads;
    TRY(read_platform_threads(debugger, &threads));
    for (size_t which = 0; which < COUNT_OF(IDLE_THREADS); which++) {
        for (const struct debugger_thread *each = threads.items; each < threads.items + threads.count; each++) {
            bool will_do = false;
            if (string_equals(each->name, IDLE_THREADS[which]))
                TRY(is_idle(debugger, each, &will_do));
            if (will_do)
                POST(debugger, JDWP_THREAD_INTERRUPT, ID(each->id));
            if (will_do && rouse(debugger, each->id, true, WAKE_SECONDS)) {
                debugger->stand_in = each->id;
                return NULL;
            }
        }
    }
    return error_new(ERROR_FAILED, "a call needs a thread that is stopped at a breakpoint or after a step. This one "
                                   "was only paused, and none of the JDK's is free to stand in; step it first");
}
