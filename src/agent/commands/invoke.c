#include "agent/commands/invoke.h"

#include "agent/gate/gate.h"
#include "agent/state/invocation.h"
#include "agent/state/suspension.h"
#include "agent/tables/classes.h"
#include "agent/wire/session.h"
#include "classfile/descriptor.h"

/* JNI checks none of this, and a mismatch would corrupt the heap. */
static bool suits_command(JNIEnv *env, const struct invocation *invocation, const char *name) {
    jclass owner;
    if (JVMTI(GetMethodDeclaringClass, invocation->method, &owner))
        return false;
    if (invocation->command == JDWP_CLASS_NEW_INSTANCE)
        return !strcmp(name, "<init>") && JNI(IsSameObject, owner, invocation->type);
    bool is_static = members_method_modifiers(invocation->method) & ACC_STATIC;
    /* Nothing inherits an interface's static methods. */
    if (is_static && classes_tag(owner) == JDWP_TYPE_TAG_INTERFACE &&
        (invocation->receiver || !JNI(IsSameObject, owner, invocation->type)))
        return false;
    if (*name == '<' || !invocation->receiver)
        return *name != '<' && is_static;
    return is_static || JNI(IsInstanceOf, invocation->receiver, invocation->type);
}

static enum jdwp_error read_arguments(struct command *command, struct invocation *invocation, const char *descriptor) {
    JNIEnv *env = command->env;
    const char *parameter = descriptor + 1;
    for (size_t left = jdwp_read_count(command->in, 1); left; left--, parameter += descriptor_length(parameter)) {
        jvalue value;
        if (*parameter == ')')
            return JDWP_ERROR_ILLEGAL_ARGUMENT;
        CHECK(values_from_wire_as(env, jdwp_read_value(command->in), parameter, &value));
        if (typed_kind(*parameter) == 'L')
            value.l = invocation_keep(env, invocation, value.l);
        VECTOR_PUSH(&invocation->arguments, value);
    }
    invocation->options = jdwp_read_int(command->in);
    return *parameter == ')' && !command->in->failed ? JDWP_ERROR_NONE : JDWP_ERROR_ILLEGAL_ARGUMENT;
}

static enum jdwp_error read_invocation(struct command *command, struct invocation *invocation, jthread *thread) {
    JNIEnv *env = command->env;
    jclass type = command->subject;
    CHECK(command_read(command, SUBJECT_THREAD, thread));
    if (invocation->command == JDWP_OBJECT_INVOKE_METHOD) {
        invocation->receiver = invocation_keep(env, invocation, command->subject);
        CHECK(command_read(command, SUBJECT_TYPE, &type));
    }
    invocation->type = invocation_keep(env, invocation, type);
    invocation->method = members_find_method(env, type, jdwp_read_id(command->in));
    JVMTI_OWNED char *name = NULL;
    JVMTI_OWNED char *descriptor = NULL;
    if (!invocation->method || JVMTI(GetMethodName, invocation->method, &name, &descriptor, NULL) ||
        !suits_command(env, invocation, name))
        return JDWP_ERROR_INVALID_METHODID;
    if (members_method_modifiers(invocation->method) & ACC_STATIC)
        invocation->receiver = NULL;
    invocation->result_letter =
        typed_kind(invocation->command == JDWP_CLASS_NEW_INSTANCE ? 'L' : *descriptor_result(descriptor));
    return read_arguments(command, invocation, descriptor);
}

enum jdwp_error invoke_command(struct command *command) {
    JNIEnv *env = command->env;
    struct invocation *invocation = memory_allocate(1, sizeof *invocation);
    invocation->packet_id = command->call->id;
    invocation->command = command->call->command;
    invocation->session = session_serial();
    jthread thread;
    enum jdwp_error error = read_invocation(command, invocation, &thread);
    if (!error) {
        gate_lock_exempt(env);
        error = suspension_begin_invocation(env, thread, invocation);
        gate_unlock(env);
    }
    if (error)
        invocation_free(env, invocation);
    command->call->replies_later = !error;
    return error;
}
