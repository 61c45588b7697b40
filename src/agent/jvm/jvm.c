#include "agent/jvm/jvm.h"

#include "base/text.h"

#include <stdatomic.h>
#include <stdio.h>

struct jvm jvm;

static jvmtiExtensionFunction get_virtual_thread;
static jthread agent_threads[2];
static atomic_size_t agent_thread_count;

void jvmti_free(void *pointer_to_memory) {
    unsigned char *memory;
    memcpy(&memory, pointer_to_memory, sizeof memory);
    if (memory)
        TOLERATE(JVMTI(Deallocate, memory), "the memory only stays allocated");
}

enum jdwp_error jvm_to_jdwp_error(jvmtiError error) {
    switch ((int)error) {
    case JVMTI_ERROR_THREAD_NOT_ALIVE:
        return JDWP_ERROR_INVALID_THREAD;
    case JVMTI_ERROR_NATIVE_METHOD:
        return JDWP_ERROR_NATIVE_METHOD;
    case JVMTI_ERROR_NOT_AVAILABLE:
    case JVMTI_ERROR_UNMODIFIABLE_CLASS:
    case ERROR_UNSUPPORTED_OPERATION:
        return JDWP_ERROR_NOT_IMPLEMENTED;
    default:
        /* The two specifications give the rest the same numbers. */
        return jdwp_error_name((enum jdwp_error)error) ? (enum jdwp_error)error : JDWP_ERROR_INTERNAL;
    }
}

static bool take_capabilities(jvmtiEnv *jvmti, jvmtiCapabilities wanted) {
    jvmtiCapabilities possible = {0};
    TOLERATE(JVMTI_IN(jvmti, GetPotentialCapabilities, &possible), "none is taken, which callers see");
    for (size_t i = 0; i < sizeof wanted; i++)
        ((unsigned char *)&wanted)[i] &= ((unsigned char *)&possible)[i];
    return !JVMTI_IN(jvmti, AddCapabilities, &wanted);
}

jvmtiEnv *jvm_new_environment(jvmtiCapabilities wanted) {
    jvmtiEnv *jvmti;
    if ((*jvm.java)->GetEnv(jvm.java, (void **)&jvmti, JVMTI_VERSION_1_2) != JNI_OK)
        return NULL;
    return take_capabilities(jvmti, wanted) ? jvmti : NULL;
}

void jvm_dispose_environment(jvmtiEnv *jvmti) {
    TOLERATE(JVMTI_IN(jvmti, DisposeEnvironment), "it only stays allocated");
}

bool jvm_open(JavaVM *java) {
    jvm.java = java;
    jvm.jvmti = jvm_new_environment((jvmtiCapabilities){0});
    jint version;
    if (!jvm.jvmti || JVMTI(GetVersionNumber, &version))
        return false;
    jvm.release = MAX_OF((version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR, 8);
    return true;
}

static void find_extensions(void) {
    jint count = 0;
    JVMTI_OWNED jvmtiExtensionFunctionInfo *functions = NULL;
    TOLERATE(JVMTI(GetExtensionFunctions, &count, &functions), "they are optional");
    for (jvmtiExtensionFunctionInfo *function = functions; count--; function++) {
        if (!strcmp(function->id, "com.sun.hotspot.functions.GetVirtualThread"))
            get_virtual_thread = function->func;
        for (jint i = 0; i < function->param_count; i++)
            jvmti_free(&function->params[i].name);
        jvmti_free(&function->params);
        jvmti_free(&function->errors);
        jvmti_free(&function->id);
        jvmti_free(&function->short_description);
    }
}

bool jvm_take_debugging_capabilities(bool standby) {
    jvmtiCapabilities wanted = {
        .can_tag_objects = 1,
        .can_generate_field_modification_events = 1,
        .can_generate_field_access_events = 1,
        .can_get_bytecodes = 1,
        .can_get_synthetic_attribute = 1,
        .can_get_owned_monitor_info = 1,
        .can_get_current_contended_monitor = 1,
        .can_get_monitor_info = 1,
        .can_pop_frame = 1,
        .can_redefine_classes = 1,
        .can_signal_thread = 1,
        .can_get_source_file_name = 1,
        .can_get_line_numbers = 1,
        .can_get_source_debug_extension = 1,
        .can_access_local_variables = 1,
        .can_maintain_original_method_order = 1,
        .can_generate_single_step_events = 1,
        .can_generate_breakpoint_events = 1,
        .can_suspend = 1,
        .can_generate_method_entry_events = 1,
        .can_generate_monitor_events = 1,
        .can_force_early_return = 1,
        .can_get_owned_monitor_stack_depth_info = 1,
        .can_get_constant_pool = 1,
        /* Holding any of these three makes every throw deoptimize. */
        .can_generate_exception_events = !standby,
        .can_generate_frame_pop_events = !standby,
        .can_generate_method_exit_events = !standby,
    };
    capabilities_add_virtual_threads(&wanted);
    if (!take_capabilities(jvm.jvmti, wanted) || JVMTI(GetCapabilities, &jvm.can))
        return false;
    jvm.has_virtual_threads = capabilities_have_virtual_threads(&jvm.can);
    jvm.knows_value_objects = jvm.release >= FIRST_RELEASE_WITH_VALUE_OBJECTS;
    find_extensions();
    return jvm.can.can_suspend && jvm.can.can_tag_objects && jvm.can.can_generate_breakpoint_events &&
           jvm.can.can_generate_single_step_events;
}

bool jvm_clear_exception(JNIEnv *env) {
    if (!JNI(ExceptionCheck))
        return false;
    JNI(ExceptionClear);
    return true;
}

static jclass find_class(JNIEnv *env, const char *name) {
    jclass found = JNI(FindClass, name);
    return jvm_clear_exception(env) ? NULL : JNI(NewGlobalRef, found);
}

bool jvm_find_classes(JNIEnv *env) {
    jvm.object_class = find_class(env, "java/lang/Object");
    jvm.class_class = find_class(env, "java/lang/Class");
    jvm.string_class = find_class(env, "java/lang/String");
    jvm.thread_class = find_class(env, "java/lang/Thread");
    jvm.group_class = find_class(env, "java/lang/ThreadGroup");
    jvm.loader_class = find_class(env, "java/lang/ClassLoader");
    jvm.throwable_class = find_class(env, "java/lang/Throwable");
    jvm.module_class = jvm.release >= 9 ? find_class(env, "java/lang/Module") : NULL;
    jvm.virtual_thread_class = jvm.has_virtual_threads ? find_class(env, "java/lang/BaseVirtualThread") : NULL;
    if (jvm.class_class)
        jvm.get_component_type = JNI(GetMethodID, jvm.class_class, "getComponentType", "()Ljava/lang/Class;");
    return !jvm_clear_exception(env) && jvm.get_component_type && jvm.object_class && jvm.string_class &&
           jvm.thread_class && jvm.group_class && jvm.loader_class && jvm.throwable_class;
}

bool jvm_has_identity(JNIEnv *env, jobject object) {
    return LIKELY(!jvm.knows_value_objects) || jni_has_identity(env, object);
}

bool jvm_may_be_value_class(jclass type) {
    jint modifiers;
    return jvm.knows_value_objects && (JVMTI(GetClassModifiers, type, &modifiers) || !(modifiers & MODIFIER_IDENTITY));
}

bool jvm_is_virtual(JNIEnv *env, jthread thread) {
    return jvm.virtual_thread_class && JNI(IsInstanceOf, thread, jvm.virtual_thread_class);
}

jthread jvm_mounted_thread(jthread carrier) {
    jthread mounted = NULL;
    return get_virtual_thread && !get_virtual_thread(jvm.jvmti, carrier, &mounted) ? mounted : NULL;
}

int jvm_frame_count(jthread thread) {
    jint count;
    return JVMTI(GetFrameCount, thread, &count) ? 0 : count;
}

bool jvm_is_native(jmethodID method) {
    jboolean is_native;
    return !JVMTI(IsMethodNative, method, &is_native) && is_native;
}

bool jvm_is_obsolete(jmethodID method) {
    jboolean is_obsolete;
    return JVMTI(IsMethodObsolete, method, &is_obsolete) || is_obsolete;
}

bool jvm_start_agent_thread(JNIEnv *env, const char *name, jvmtiStartFunction run) {
    jint group_count = 0;
    JVMTI_OWNED jthreadGroup *groups = NULL;
    if (agent_thread_count == COUNT_OF(agent_threads) || JVMTI(GetTopThreadGroups, &group_count, &groups) ||
        !group_count)
        return false;
    jmethodID create = JNI(GetMethodID, jvm.thread_class, "<init>", "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V");
    jmethodID set_daemon = create ? JNI(GetMethodID, jvm.thread_class, "setDaemon", "(Z)V") : NULL;
    jstring java_name = set_daemon ? JNI(NewStringUTF, name) : NULL;
    jthread thread = java_name ? JNI(NewObject, jvm.thread_class, create, groups[0], java_name) : NULL;
    if (jvm_clear_exception(env) || !thread)
        return false;
    JNI(CallVoidMethod, thread, set_daemon, JNI_TRUE);
    if (jvm_clear_exception(env))
        return false;
    agent_threads[agent_thread_count] = JNI(NewGlobalRef, thread);
    agent_thread_count++;
    return !JVMTI(RunAgentThread, thread, run, NULL, JVMTI_THREAD_MAX_PRIORITY);
}

bool jvm_is_agent_thread(JNIEnv *env, jthread thread) {
    for (size_t i = 0; i < agent_thread_count; i++)
        if (JNI(IsSameObject, thread, agent_threads[i]))
            return true;
    return false;
}

void jvm_warn(const char *format, ...) {
    struct buffer message = {0}, escaped = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    text_add_escaped(&escaped, buffer_string(&message));
    fprintf(stderr, "%s\n", buffer_string(&escaped));
    LOG("warned: %s", buffer_string(&message));
    buffer_free(&message);
    buffer_free(&escaped);
}

void jvm_warn_if_failed(jvmtiError error, const char *consequence) {
    if (error && error != JVMTI_ERROR_THREAD_NOT_ALIVE && error != JVMTI_ERROR_WRONG_PHASE)
        jvm_warn("jloupe: %s (JVMTI error %d); to report this, run with the option log=FILE", consequence, error);
}
