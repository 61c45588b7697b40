/* The EventRequest command set, Jloupe.SetBreakpoint and Jloupe.PassHits. */
#include "agent/commands/command.h"

#include "agent/activation/activation.h"
#include "agent/conditions/conditions.h"

static enum jdwp_error set(struct command *command) {
    struct jdwp_request wire;
    int32_t id;
    CHECK(jdwp_read_request(command->in, command->call->arena, &wire));
    CHECK(activation_add_request(command->env, &wire, &id));
    jdwp_write_int(command->out, id);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error set_with_condition(struct command *command) {
    struct condition *condition;
    struct jdwp_request wire;
    int32_t id;
    struct jdwp_reader source = *command->in;
    CHECK(condition_read(command->in, command->call->arena, &condition));
    source.left -= command->in->left;
    enum jdwp_error error = jdwp_read_request(command->in, command->call->arena, &wire);
    if (!error)
        error = wire.kind == JDWP_EVENT_BREAKPOINT ? activation_add_request(command->env, &wire, &id)
                                                   : JDWP_ERROR_INVALID_EVENT_TYPE;
    if (error) {
        condition_free(condition);
        return error;
    }
    struct request *request = requests_find(id);
    condition_attach(command->env, condition, request);
    buffer_append(&request->condition_source, source.next, source.left);
    if (command->in->left && jdwp_read_byte(command->in) && (error = activation_watch_loops(command->env, request)))
        requests_clear(command->env, request);
    jdwp_write_int(command->out, id);
    return error;
}

static enum jdwp_error pass_hits(struct command *command) {
    struct request *request = requests_find(jdwp_read_int(command->in));
    int64_t count = (int64_t)jdwp_read_number(command->in, 8);
    CHECK(command_check_read(command));
    if (!request)
        return JDWP_ERROR_ILLEGAL_ARGUMENT;
    jdwp_write_long(command->out, request->passes_at_last_reply - request->passes);
    if (count >= 0)
        request->passes = count;
    request->passes_at_last_reply = request->passes;
    return JDWP_ERROR_NONE;
}

/* A request that has expired is gone already, which is no error. */
static enum jdwp_error clear(struct command *command) {
    enum jdwp_event_kind kind = jdwp_read_byte(command->in);
    struct request *request = requests_find(jdwp_read_int(command->in));
    if (!kind || kind >= JDWP_EVENT_KIND_LIMIT)
        return JDWP_ERROR_INVALID_EVENT_TYPE;
    if (request && requests_of_kind(request->kind) == requests_of_kind(kind))
        requests_clear(command->env, request);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error clear_all_breakpoints(struct command *command) {
    for (request_list *breakpoints = requests_of_kind(JDWP_EVENT_BREAKPOINT); breakpoints->count;)
        requests_clear(command->env, *VECTOR_LAST(breakpoints));
    return JDWP_ERROR_NONE;
}

const struct command_entry request_commands[] = {
    {JDWP_REQUEST_SET, SUBJECT_NONE, GATE_LOCKED, set},
    {JDWP_REQUEST_CLEAR, SUBJECT_NONE, GATE_LOCKED, clear},
    {JDWP_REQUEST_CLEAR_ALL_BREAKPOINTS, SUBJECT_NONE, GATE_LOCKED, clear_all_breakpoints},
    {JDWP_JLOUPE_SET_BREAKPOINT, SUBJECT_NONE, GATE_LOCKED, set_with_condition},
    {JDWP_JLOUPE_PASS_HITS, SUBJECT_NONE, GATE_LOCKED, pass_hits},
    {0},
};
