#include "agent/transport/announcement.h"

#include "agent/options.h"
#include "base/buffer.h"
#include "base/vector.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

/* jcmd and JDI's process connector read it. */
static void set_listener_property(JNIEnv *env, const char *value) {
    jclass support = JNI(FindClass, jvm.release >= 9 ? "jdk/internal/vm/VMSupport" : "sun/misc/VMSupport");
    jmethodID get = support ? JNI(GetStaticMethodID, support, "getAgentProperties", "()Ljava/util/Properties;") : NULL;
    jobject properties = get ? JNI(CallStaticObjectMethod, support, get) : NULL;
    if (jvm_clear_exception(env) || !properties)
        return;
    jclass type = JNI(GetObjectClass, properties);
    jmethodID set = JNI(GetMethodID, type, "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/Object;");
    jstring key = set ? JNI(NewStringUTF, "sun.jdwp.listenerAddress") : NULL;
    jstring text = key ? JNI(NewStringUTF, value) : NULL;
    if (text)
        JNI(CallObjectMethod, properties, set, key, text);
    if (jvm_clear_exception(env))
        LOG("the listener's address is not among the agent properties");
}

/* The command is split at blanks, and no shell sees it. */
static struct error *launch(const char *address) {
    char *line = memory_copy_string(options.launch);
    VECTOR(const char *) arguments = {0};
    for (char *rest = line, *argument; (argument = strsep(&rest, " \t"));)
        if (*argument)
            VECTOR_PUSH(&arguments, argument);
    VECTOR_PUSH(&arguments, options.transport);
    VECTOR_PUSH(&arguments, address);
    VECTOR_PUSH(&arguments, NULL);
    sigset_t none;
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    pid_t child;
    int failure = posix_spawnp(&child, arguments.items[0], NULL, &attributes, (char *const *)arguments.items, environ);
    posix_spawnattr_destroy(&attributes);
    VECTOR_FREE(&arguments);
    free(line);
    errno = failure;
    return failure ? error_from_errno("cannot launch '%s'", options.launch) : NULL;
}

struct error *announce_listening(JNIEnv *env, const char *address) {
    struct buffer property = {0};
    buffer_printf(&property, "%s:%s", options.transport, address);
    set_listener_property(env, buffer_string(&property));
    buffer_free(&property);
    if (options.launch)
        return launch(address);
    if (!options.quiet) {
        printf("Listening for transport %s at address: %s\n", options.transport, address);
        fflush(stdout);
    }
    return NULL;
}

void announce_not_listening(JNIEnv *env) {
    set_listener_property(env, "");
}
