#include "agent/state/invocation.h"

#include "agent/gate/gate.h"
#include "agent/jvm/typed_calls.h"
#include "agent/wire/session.h"
#include "agent/wire/values.h"

jobject invocation_keep(JNIEnv *env, struct invocation *invocation, jobject object) {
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

/* A virtual thread that calls Java from a callback is pinned, so its carrier's storage will do. */
static _Thread_local int running_count;

bool invocation_is_running(void) {
    return running_count;
}

void invocation_run(JNIEnv *env, struct invocation *invocation) {
    GATE_ASSERT_OUTSIDE();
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
    invocation->exception = invocation_keep(env, invocation, exception);
    invocation->result = exception ? (jvalue){.j = 0} : result;
    /* The callback's frame outlives any number of invocations, and must not keep their results alive. */
    JNI(DeleteLocalRef, exception);
    if (invocation->result_letter == 'L' && !exception) {
        invocation->result.l = invocation_keep(env, invocation, result.l);
        JNI(DeleteLocalRef, result.l);
    }
    if (interrupted)
        JNI(Throw, interrupted);
}

bool invocation_is_awaited(const struct invocation *invocation) {
    return invocation->session == session_serial();
}

bool invocation_is_single_threaded(const struct invocation *invocation) {
    return invocation->options & JDWP_INVOKE_SINGLE_THREADED;
}

void invocation_reply(JNIEnv *env, const struct invocation *invocation) {
    GATE_ASSERT_LOCKED();
    struct buffer reply = {0};
    jdwp_begin_reply(&reply, invocation->packet_id, JDWP_ERROR_NONE);
    values_write(env, &reply, invocation->result_letter, invocation->result);
    values_write_tagged_object(env, &reply, invocation->exception);
    LOG("command %u: the method has %s", invocation->packet_id, invocation->exception ? "thrown" : "returned");
    session_send(&reply);
    buffer_free(&reply);
}
