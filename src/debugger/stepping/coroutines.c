#include "debugger/stepping/coroutines.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/program/places.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/session/skipped.h"
#include "debugger/stepping/requests.h"
#include "debugger/stepping/results.h"

enum {
    MOST_LINKS = 64, /* From a function's state to that of a caller which is not skipped. */
};

static const char CANNOT_FOLLOW[] = "the step cannot follow the coroutine";

static struct state_machine machine_at(struct debugger *debugger, struct jdwp_location location) {
    struct debugger_place place;
    error_free(place_of(debugger, location, &place)); /* It loads the methods, or else none is found. */
    return method_state_machine(debugger,
                                class_method(class_of_id(debugger, location.tag, location.type), location.method));
}

/* Does nothing for an object that has no code of the user's. */
static struct error *await_resumption(struct debugger *debugger, uint64_t state, struct resumption *resumption) {
    struct class *class;
    TRY(object_class(debugger, state, &class));
    TRY(class_load_methods(debugger, class));
    for (size_t i = 0; i < class->base.method_count; i++) {
        if (!string_equals(class->base.methods[i].name, "invokeSuspend") ||
            (resumption == &debugger->step.coroutine.caller &&
             skipped_from(debugger, class->name, debugger->step.from)))
            continue;
        struct jdwp_modifier modifiers[] = {
            {.kind = JDWP_MODIFIER_LOCATION_ONLY, .location = {class->tag, class->base.id, class->base.methods[i].id}},
            {.kind = JDWP_MODIFIER_INSTANCE_ONLY, .id = state}};
        struct jdwp_request request = {JDWP_EVENT_BREAKPOINT, JDWP_SUSPEND_EVENT_THREAD, COUNT_OF(modifiers),
                                       modifiers};
        object_keep(debugger, resumption->state = state);
        return await_request(debugger, session_request(debugger, request), &resumption->request);
    }
    return NULL;
}

/* Between the two may be an object of withContext() or the like, which knows the caller as uCont. */
static struct error *await_caller(struct debugger *debugger, uint64_t state) {
    struct resumption *caller = &debugger->step.coroutine.caller;
    for (int links = 0; links < MOST_LINKS && !caller->state; links++) {
        struct expr_value next;
        TRY(object_field(debugger, state, "completion", &next));
        if (next.kind != EXPR_OBJECT)
            TRY(object_field(debugger, state, "uCont", &next));
        if (next.kind != EXPR_OBJECT || !next.object)
            break;
        TRY(await_resumption(debugger, state = next.object, caller));
    }
    return NULL;
}

static struct error *plant_suspensions(struct debugger *debugger, const struct state_machine *machine) {
    word_list indexes = {0};
    for (size_t i = 0; i < machine->suspension_count; i++)
        VECTOR_PUSH(&indexes, machine->suspensions[i].leave);
    return step_plant(debugger, &indexes, &debugger->step.coroutine.suspensions);
}

static struct error *read_state(struct debugger *debugger, int slot, uint64_t *state) {
    const struct step *step = &debugger->step;
    struct frame frame;
    struct jdwp_reader in;
    TRY(frame_at(debugger, (struct debugger_frame){step->thread, step_height_now(debugger) - step->height}, &frame));
    TRY(await(debugger,
              slot ? ASK(debugger, &debugger->state, JDWP_FRAME_GET_VALUES, ID(step->thread), ID(frame.id), INT(1),
                         INT(slot), BYTE(EXPR_OBJECT))
                   : ASK(debugger, &debugger->state, JDWP_FRAME_THIS_OBJECT, ID(step->thread), ID(frame.id)),
              &in));
    if (slot)
        jdwp_read_int(&in);
    *state = value_from_jdwp(debugger, jdwp_read_value(&in)).object;
    return check_read(&in);
}

/* All at the start, since another thread may resume the coroutine before this one has left it. */
static struct error *follow(struct debugger *debugger, const struct state_machine *machine) {
    struct coroutine_step *coroutine = &debugger->step.coroutine;
    uint64_t state;
    TRY(read_state(debugger, machine->continuation, &state));
    TRY(await_resumption(debugger, state, &coroutine->own));
    TRY(await_caller(debugger, state));
    return coroutine->own.request ? plant_suspensions(debugger, machine) : NULL;
}

void step_follow_coroutine(struct debugger *debugger) {
    const struct step *step = &debugger->step;
    if (!step->origin.type || !step->from)
        return;
    struct state_machine machine = machine_at(debugger, step->origin);
    if (machine.dispatch && step->origin.index >= (int64_t)machine.dispatch)
        session_warn(debugger, CANNOT_FOLLOW, follow(debugger, &machine));
}

static void leave_thread(struct debugger *debugger) {
    debugger->step.coroutine.has_goals |= debugger->step.goals.count && debugger->step.kind == DEBUGGER_STEP_OUT;
    step_clear_requests(debugger);
    debugger->step.is_unwinding = debugger->step.is_on_detour = debugger->step.approaches_call = false;
}

/* The function has ended, so the step ends in its caller, or goes further if an exception leaves that too. */
static void turn_to_caller(struct debugger *debugger) {
    struct step *step = &debugger->step;
    struct coroutine_step *coroutine = &step->coroutine;
    step_stop_awaiting(debugger, &coroutine->own);
    coroutine->own = coroutine->caller;
    coroutine->caller = (struct resumption){0};
    coroutine->has_goals = false;
    step->has_thrown |= step->wants_result && !step->returned.tag;
    step->wants_result = step->leaves_inlined = false;
    step->kind = DEBUGGER_STEP_OVER;
    step->origin = (struct jdwp_location){0};
    step->line = 0;
    session_warn(debugger, CANNOT_FOLLOW, await_caller(debugger, coroutine->own.state));
}

/* In the function's new frame, at its first instruction. */
static struct error *take_up_step(struct debugger *debugger, const struct state_machine *machine,
                                  struct jdwp_location location) {
    struct step *step = &debugger->step;
    step->height = step_height_now(debugger);
    if (!step->origin.type)
        step->origin = location;
    step_watch_returns(debugger, location);
    step_request_anew(debugger, step->kind == DEBUGGER_STEP_OUT ? DEBUGGER_STEP_OUT : DEBUGGER_STEP_INSTRUCTION,
                      step->from);
    struct reply *throws = step_request_throws(debugger);
    if (throws)
        TRY(await_request(debugger, throws, &step->throw_request));
    if (step->coroutine.has_goals)
        TRY(step_plant_goals(debugger, step->goal_line));
    return plant_suspensions(debugger, machine);
}

/* A lambda's invokeSuspend() is the state machine, and a function's calls it after a few instructions. */
static void approach_machine(struct debugger *debugger, struct jdwp_location location) {
    struct step *step = &debugger->step;
    struct state_machine machine = machine_at(debugger, location);
    if (machine.dispatch) {
        step->coroutine.entry_height = 0;
        session_warn(debugger, CANNOT_FOLLOW, take_up_step(debugger, &machine, location));
    } else if (step_height_now(debugger) >= step->coroutine.entry_height) {
        step_request_anew(debugger, DEBUGGER_STEP_INSTRUCTION, NULL);
    } else {
        step->coroutine.entry_height = 0;
        step_request_anew(debugger, DEBUGGER_STEP_OUT, step->from);
    }
}

bool step_takes_coroutine_event(struct debugger *debugger, const struct jvm_event *event) {
    struct step *step = &debugger->step;
    struct coroutine_step *coroutine = &step->coroutine;
    if (step_has_request(&coroutine->suspensions, event->request)) {
        if (step_height_now(debugger) == step->height)
            leave_thread(debugger);
        return true;
    }
    if (event->request == coroutine->own.request || event->request == coroutine->caller.request) {
        leave_thread(debugger);
        if (event->request == coroutine->caller.request)
            turn_to_caller(debugger);
        step->thread = event->thread;
        coroutine->entry_height = step_height_now(debugger);
    } else if (!coroutine->entry_height || event->request != step->request) {
        return false;
    }
    approach_machine(debugger, event->location);
    return true;
}
