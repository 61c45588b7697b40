#include "agent/state/invocation.h"

#include "agent/agent_threads/connection.h"
#include "agent/gate/gate.h"
#include "agent/jvm/typed_calls.h"
#include "agent/state/parking.h"
#include "agent/state/suspension.h"
#include "agent/tables/classes.h"
#include "base/vector.h"
#include "classfile/descriptor.h"

struct invocation {
    uint32_t packet_id;
    unsigned connection;
    enum jdwp_command command;
    int options;
    jobject receiver;
    jclass type;
    jmethodID method;
    char result_letter;
    VECTOR(jvalue) arguments;
    VECTOR(jobject) kept; /* Every global reference here. */
    jvalue result;
    jthrowable exception;
};

static jobject keep(JNIEnv *env, struct invocation *invocation, jobject object) {
    if (!object)
        return NULL;
    VECTOR_PUSH(&invocation->kept, JNI(NewGlobalRef, object));
    return *VECTOR_LAST(&invocation->kept);
}

void invocation_free(JNIEnv *env, struct invocation *invocation) {
    VECTOR_EACH (object, &invocation->kept)
        JNI(DeleteGlobalRef, *object);
    VECTOR_FREE(&invocation->kept);
    VECTOR_FREE(&invocation->arguments);
    free(invocation);
}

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
        if (values_kind(*parameter) == 'L')
            value.l = keep(env, invocation, value.l);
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
        invocation->receiver = keep(env, invocation, command->subject);
        CHECK(command_read(command, SUBJECT_TYPE, &type));
    }
    invocation->type = keep(env, invocation, type);
    invocation->method = members_find_method(env, type, jdwp_read_id(command->in));
    JVMTI_OWNED char *name = NULL;
    JVMTI_OWNED char *descriptor = NULL;
    if (!invocation->method || JVMTI(GetMethodName, invocation->method, &name, &descriptor, NULL) ||
        !suits_command(env, invocation, name))
        return JDWP_ERROR_INVALID_METHODID;
    if (members_method_modifiers(invocation->method) & ACC_STATIC)
        invocation->receiver = NULL;
    invocation->result_letter =
        values_kind(invocation->command == JDWP_CLASS_NEW_INSTANCE ? 'L' : *descriptor_result(descriptor));
    return read_arguments(command, invocation, descriptor);
}

static enum jdwp_error hand_over(JNIEnv *env, jthread thread, struct invocation *invocation) {
    struct thread_state *state = threads_find(env, thread);
    if (state && state->is_invoking)
        return JDWP_ERROR_ALREADY_INVOKING;
    if (!state || !state->parking || !state->parking->is_at_event || state->returns_early)
        return JDWP_ERROR_INVALID_THREAD;
    state->is_invoking = true;
    state->parking->invocation = invocation;
    invocation->connection = connection_serial();
    if (invocation_is_single_threaded(invocation))
        suspension_resume(env, thread);
    else
        suspension_resume_all(env);
    return JDWP_ERROR_NONE;
}

enum jdwp_error invocation_request(struct command *command) {
    JNIEnv *env = command->env;
    struct invocation *invocation = memory_allocate(1, sizeof *invocation);
    invocation->packet_id = command->call->id;
    invocation->command = command->call->command;
    jthread thread;
    enum jdwp_error error = read_invocation(command, invocation, &thread);
    if (!error) {
        gate_lock_exempt(env);
        error = hand_over(env, thread, invocation);
        gate_unlock(env);
    }
    if (error)
        invocation_free(env, invocation);
    command->call->replies_later = !error;
    return error;
}

/* A virtual thread that calls Java from a callback is pinned, so its carrier's storage will do. */
static _Thread_local int running_count;

bool invocation_is_running(void) {
    return running_count;
}

void invocation_run(JNIEnv *env, struct invocation *invocation) {
    if (!invocation_is_awaited(invocation))
        return;
    jthrowable interrupted = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    running_count++;
    jvalue result = typed_call(env, &(struct java_call){.type = invocation->type,
                                                        .method = invocation->method,
                                                        .receiver = invocation->receiver,
                                                        .constructs = invocation->command == JDWP_CLASS_NEW_INSTANCE,
                                                        .is_nonvirtual = invocation->options & JDWP_INVOKE_NONVIRTUAL,
                                                        .result_letter = invocation->result_letter,
                                                        .arguments = invocation->arguments.items});
    running_count--;
    jthrowable exception = JNI(ExceptionOccurred);
    JNI(ExceptionClear);
    invocation->exception = keep(env, invocation, exception);
    invocation->result = exception ? (jvalue){.j = 0} : result;
    /* The callback's frame outlives any number of invocations, and must not keep their results alive. */
    JNI(DeleteLocalRef, exception);
    if (invocation->result_letter == 'L' && !exception) {
        invocation->result.l = keep(env, invocation, result.l);
        JNI(DeleteLocalRef, result.l);
    }
    if (interrupted)
        JNI(Throw, interrupted);
}

bool invocation_is_awaited(const struct invocation *invocation) {
    return invocation->connection == connection_serial();
}

bool invocation_is_single_threaded(const struct invocation *invocation) {
    return invocation->options & JDWP_INVOKE_SINGLE_THREADED;
}

void invocation_reply(JNIEnv *env, const struct invocation *invocation) {
    struct buffer reply = {0};
    jdwp_begin_reply(&reply, invocation->packet_id, JDWP_ERROR_NONE);
    values_write(env, &reply, invocation->result_letter, invocation->result);
    values_write_tagged_object(env, &reply, invocation->exception);
    connection_send(&reply);
    buffer_free(&reply);
}
