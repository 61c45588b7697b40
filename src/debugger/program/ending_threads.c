#include "debugger/program/ending_threads.h"

#include "debugger/program/class_search.h"
#include "debugger/program/objects.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"

enum {
    FIRST_RELEASE_AT_RISK = 26,
};

struct state_field {
    struct class *class;
    const struct expr_member *field;
    int64_t running;
};

/* The field is NULL if there are no virtual threads, or they are not as expected. */
static struct error *find_state_field(struct debugger *debugger, struct state_field *state) {
    const struct expr_member *constant = NULL;
    *state = (struct state_field){0};
    TRY(class_named(debugger, "Ljava/lang/VirtualThread;", NULL, &state->class));
    if (state->class)
        TRY(class_field(debugger, state->class, "RUNNING", &constant));
    if (!constant)
        return NULL;
    struct expr_value running;
    TRY(object_read_fields(debugger, 0, &constant, 1, &running));
    state->running = running.integer;
    return class_field(debugger, state->class, "state", &state->field);
}

static bool is_known_to_agent(struct debugger *debugger, uint64_t thread) {
    return session_is_at_event(debugger, thread) || words_contain(&debugger->held_threads, thread) ||
           (debugger->has_stop && thread == debugger->last_thread) ||
           (debugger->holds_jvm && WAS_ASKED(debugger, &debugger->state, JDWP_THREAD_STATUS, ID(thread)));
}

/* NULL for a platform thread, and for one that has been collected. */
static struct reply *ask_state(struct debugger *debugger, struct state_field state, uint64_t thread) {
    struct jdwp_reader in;
    await_if_any(debugger, ASK(debugger, &debugger->state, JDWP_OBJECT_REFERENCE_TYPE, ID(thread)), &in);
    jdwp_read_byte(&in);
    return jdwp_read_id(&in) == state.class->base.id
               ? ASK(debugger, &debugger->state, JDWP_OBJECT_GET_VALUES, ID(thread), INT(1), ID(state.field->id))
               : NULL;
}

struct error *threads_drop_ending(struct debugger *debugger, word_list *ids, size_t *dropped) {
    if (debugger->facts.has_our_agent || debugger->release < FIRST_RELEASE_AT_RISK || !ids->count)
        return NULL;
    struct state_field state;
    TRY(find_state_field(debugger, &state));
    if (!state.field)
        return NULL;
    struct reply **states = arena_allocate(&debugger->state.arena, ids->count, sizeof *states);
    VECTOR_EACH (thread, ids)
        ASK(debugger, &debugger->state, JDWP_OBJECT_REFERENCE_TYPE, ID(*thread));
    for (size_t i = 0; i < ids->count; i++)
        states[i] = ask_state(debugger, state, ids->items[i]);
    size_t kept = 0;
    for (size_t i = 0; i < ids->count; i++) {
        struct jdwp_reader in;
        bool is_running = states[i] && await_if_any(debugger, states[i], &in) && jdwp_read_int(&in) &&
                          (int64_t)jdwp_read_value(&in).bits == state.running;
        if (!is_running || is_known_to_agent(debugger, ids->items[i]))
            ids->items[kept++] = ids->items[i];
    }
    *dropped += ids->count - kept;
    ids->count = kept;
    return wire_check(&debugger->wire);
}
