/* Stack frames. A frame's id is its thread's stop serial and its depth, so it lapses when the thread moves. */
#include "agent/commands/command.h"

#include "agent/conditions/calls.h"
#include "agent/jvm/typed_calls.h"
#include "agent/state/continuations.h"
#include "agent/state/early_returns.h"
#include "agent/state/suspension.h"
#include "agent/stepping/steps.h"
#include "agent/tables/views.h"

static enum jdwp_error count_frames(struct command *command, jint *count) {
    if (!suspension_count(command->env, command->subject))
        return JDWP_ERROR_THREAD_NOT_SUSPENDED;
    return jvm_to_jdwp_error(JVMTI(GetFrameCount, command->subject, count));
}

static enum jdwp_error frame_count(struct command *command) {
    jint count;
    CHECK(count_frames(command, &count));
    jdwp_write_int(command->out, count);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error frames(struct command *command) {
    jint first = jdwp_read_int(command->in), length = jdwp_read_int(command->in), count;
    CHECK(count_frames(command, &count));
    if (length && (first < 0 || first > count - (length != -1)))
        return JDWP_ERROR_INVALID_INDEX;
    if (length == -1)
        length = count - first;
    if (length < 0 || (length && length > count - first))
        return JDWP_ERROR_INVALID_LENGTH;
    jvmtiFrameInfo *trace = arena_allocate(command->call->arena, length, sizeof *trace);
    if (length)
        CHECK_JVMTI(GetStackTrace, command->subject, first, length, trace, &length);
    uint64_t serial = suspension_serial(command->env, command->subject);
    jdwp_write_int(command->out, length);
    for (jint i = 0; i < length; i++) {
        jdwp_write_id(command->out, serial << 32 | (uint32_t)(first + i));
        values_write_location(command->env, command->out, trace[i].method, trace[i].location);
    }
    return JDWP_ERROR_NONE;
}

struct frame {
    jint depth;
    jmethodID method;
    jlocation index;
};

static enum jdwp_error read_frame(struct command *command, struct frame *frame) {
    uint64_t id = jdwp_read_id(command->in);
    uint32_t serial = suspension_serial(command->env, command->subject);
    frame->depth = (jint)(uint32_t)id;
    if (!serial)
        return JDWP_ERROR_THREAD_NOT_SUSPENDED;
    if (id >> 32 != serial || JVMTI(GetFrameLocation, command->subject, frame->depth, &frame->method, &frame->index))
        return JDWP_ERROR_INVALID_FRAMEID;
    return JDWP_ERROR_NONE;
}

static jint read_slot(struct command *command, struct frame frame) {
    return views_slot_from_wire(frame.method, frame.index, jdwp_read_int(command->in));
}

/* JVMTI's way costs a safepoint for each variable. This one takes a primitive that the variable table lists. */
static bool read_from_stack(struct command *command, struct frame frame, jint slot, char letter, jvalue *value) {
    const struct thread_state *state = threads_find(command->env, command->subject);
    jint count = 0;
    JVMTI_OWNED jvmtiLocalVariableEntry *variables = NULL;
    if (frame.depth || typed_kind(letter) == 'L' || !state || !state->parking || !state->parking->frame.operands)
        return false;
    TOLERATE(JVMTI(GetLocalVariableTable, frame.method, &count, &variables), "JVMTI reads the variable then");
    bool is_in_table = false;
    for (jvmtiLocalVariableEntry *variable = variables; count--; variable++) {
        is_in_table |= variable->slot == slot && *variable->signature == letter &&
                       frame.index >= variable->start_location &&
                       frame.index < variable->start_location + variable->length;
        members_release_variable(variable);
    }
    if (is_in_table)
        *value = frame_reader_local(command->env, state->parking->frame, slot, letter);
    return is_in_table;
}

static enum jdwp_error get_local(struct command *command, struct frame frame, jint slot, char letter, jvalue *value) {
    jthread thread = command->subject;
    if (read_from_stack(command, frame, slot, letter, value))
        return JDWP_ERROR_NONE;
    suspension_hold_if_parked(command->env, thread);
    if (jdwp_tag_size((enum jdwp_tag)letter) <= 0)
        return JDWP_ERROR_INVALID_TAG;
    return jvm_to_jdwp_error(typed_get_local(thread, frame.depth, slot, letter, value));
}

static enum jdwp_error get_values(struct command *command) {
    struct frame frame;
    CHECK(read_frame(command, &frame));
    size_t count = jdwp_read_count(command->in, 5);
    jdwp_write_int(command->out, (int32_t)count);
    while (count--) {
        jint slot = read_slot(command, frame);
        char letter = (char)jdwp_read_byte(command->in);
        jvalue value = {.j = 0};
        CHECK(slot < 0 || slot > UINT16_MAX ? JDWP_ERROR_INVALID_SLOT
                                            : get_local(command, frame, slot, letter, &value));
        values_write(command->env, command->out, letter, value);
    }
    return JDWP_ERROR_NONE;
}

/* Bytes and shorts come widened to an int. */
static enum jdwp_error read_slot_value(struct command *command, char *kind, jvalue *value) {
    struct jdwp_value wire = jdwp_read_value(command->in);
    CHECK(command_check_read(command));
    CHECK(values_from_wire(command->env, wire, value));
    if (wire.tag == JDWP_TAG_BYTE || wire.tag == JDWP_TAG_SHORT)
        value->i = wire.tag == JDWP_TAG_BYTE ? (int8_t)wire.bits : (int16_t)wire.bits;
    *kind = typed_slot_kind(wire.tag);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error set_values(struct command *command) {
    struct frame frame;
    CHECK(read_frame(command, &frame));
    suspension_hold_if_parked(command->env, command->subject);
    for (size_t left = jdwp_read_count(command->in, 5); left; left--) {
        jint slot = read_slot(command, frame);
        char kind;
        jvalue value;
        CHECK(read_slot_value(command, &kind, &value));
        CHECK(slot < 0 || slot > UINT16_MAX
                  ? JDWP_ERROR_INVALID_SLOT
                  : jvm_to_jdwp_error(typed_set_local(command->subject, frame.depth, slot, kind, value)));
    }
    return JDWP_ERROR_NONE;
}

static enum jdwp_error this_object(struct command *command) {
    struct frame frame;
    jvalue receiver = {.l = NULL};
    CHECK(read_frame(command, &frame));
    if (!(members_method_modifiers(frame.method) & (ACC_STATIC | ACC_NATIVE)))
        CHECK(get_local(command, frame, 0, 'L', &receiver));
    values_write_tagged_object(command->env, command->out, receiver.l);
    return JDWP_ERROR_NONE;
}

/* So that a refusal leaves the stack as it was. For a virtual thread, though, JDI names a native frame as the cause
 * only if popping has got as far as that. */
static enum jdwp_error check_can_pop(struct command *command, jint last) {
    jmethodID method;
    jlocation index;
    bool is_virtual = jvm_is_virtual(command->env, command->subject);
    if (calls_include_thread(command->env, command->subject))
        return JDWP_ERROR_OPAQUE_FRAME;
    for (jint depth = 0; depth <= last + 1; depth++) {
        CHECK_JVMTI(GetFrameLocation, command->subject, depth, &method, &index);
        if ((jvm_is_native(method) && (!is_virtual || depth < 2)) ||
            (depth <= last && classes_is_system_method(command->env, method)))
            return JDWP_ERROR_OPAQUE_FRAME;
    }
    if (!continuations_allow_popping(command->env, command->subject, last + 1))
        return JDWP_ERROR_OPAQUE_FRAME;
    const struct thread_state *state = threads_find(command->env, command->subject);
    return state && state->parking && state->parking->invocation ? JDWP_ERROR_ALREADY_INVOKING : JDWP_ERROR_NONE;
}

static enum jdwp_error pop_frames(struct command *command) {
    struct frame frame;
    CHECK(read_frame(command, &frame));
    CHECK(check_can_pop(command, frame.depth));
    enum jdwp_error error = JDWP_ERROR_NONE;
    for (jint popped = 0; popped <= frame.depth && !error; popped++)
        error = suspension_pop_frame(command->env, command->subject);
    struct step *step = suspension_state(command->env, command->subject)->step;
    if (step)
        steps_restart(command->env, step);
    return error;
}

static jvmtiError force_return(jthread thread, char kind, jvalue value) {
    switch (kind) {
    case 'L':
        return JVMTI(ForceEarlyReturnObject, thread, value.l);
    case 'I':
        return JVMTI(ForceEarlyReturnInt, thread, value.i);
    case 'J':
        return JVMTI(ForceEarlyReturnLong, thread, value.j);
    case 'F':
        return JVMTI(ForceEarlyReturnFloat, thread, value.f);
    case 'D':
        return JVMTI(ForceEarlyReturnDouble, thread, value.d);
    default:
        return JVMTI(ForceEarlyReturnVoid, thread);
    }
}

static enum jdwp_error force_early_return(struct command *command) {
    JNIEnv *env = command->env;
    jthread thread = command->subject;
    char kind;
    jvalue value;
    struct frame top;
    CHECK(read_slot_value(command, &kind, &value));
    jvmtiError no_frame = JVMTI(GetFrameLocation, thread, 0, &top.method, &top.index);
    if (no_frame != JVMTI_ERROR_THREAD_NOT_ALIVE && !suspension_count(env, thread))
        return JDWP_ERROR_THREAD_NOT_SUSPENDED;
    CHECK(jvm_to_jdwp_error(no_frame));
    /* A condition's call may be just about to begin, and would take the return. */
    if (classes_is_system_method(env, top.method) || calls_include_thread(env, thread))
        return JDWP_ERROR_OPAQUE_FRAME;
    suspension_hold_if_parked(env, thread);
    CHECK(jvm_to_jdwp_error(force_return(thread, kind, value)));
    early_returns_set(suspension_state(env, thread), true);
    return JDWP_ERROR_NONE;
}

const struct command_entry frame_commands[] = {
    {JDWP_THREAD_FRAMES, SUBJECT_THREAD, GATE_LOCKED, frames},
    {JDWP_THREAD_FRAME_COUNT, SUBJECT_THREAD, GATE_LOCKED, frame_count},
    {JDWP_THREAD_FORCE_EARLY_RETURN, SUBJECT_THREAD, GATE_LOCKED, force_early_return},
    {JDWP_FRAME_GET_VALUES, SUBJECT_THREAD, GATE_LOCKED, get_values},
    {JDWP_FRAME_SET_VALUES, SUBJECT_THREAD, GATE_LOCKED, set_values},
    {JDWP_FRAME_THIS_OBJECT, SUBJECT_THREAD, GATE_LOCKED, this_object},
    {JDWP_FRAME_POP_FRAMES, SUBJECT_THREAD, GATE_LOCKED, pop_frames},
    {0},
};
