/* The VirtualMachine command set. */
#include "agent/commands/command.h"

#include "agent/state/parking.h"
#include "agent/state/suspension.h"
#include "agent/stepping/lines.h"
#include "agent/tables/classes.h"
#include "agent/tables/objects.h"
#include "agent/wire/outbox.h"
#include "agent/wire/session.h"
#include "jdwp/extension.h"

#include <stdio.h>
#include <unistd.h>

enum {
    LAST_KNOWN_RELEASE = 28,
    STATUS_BITS = JDWP_CLASS_VERIFIED | JDWP_CLASS_PREPARED | JDWP_CLASS_INITIALIZED | JDWP_CLASS_ERROR,
};

static const char *property(struct command *command, const char *name) {
    JVMTI_OWNED char *value = NULL;
    if (!JVMTI(GetSystemProperty, name, &value))
        return arena_printf(command->call->arena, "%s", value);
    /* The VM knows only its own properties. */
    JNIEnv *env = command->env;
    jclass system = JNI(FindClass, "java/lang/System");
    jmethodID get =
        system ? JNI(GetStaticMethodID, system, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;") : NULL;
    jstring key = get ? JNI(NewStringUTF, name) : NULL;
    jstring found = key ? JNI(CallStaticObjectMethod, system, get, key) : NULL;
    const char *text = jvm_clear_exception(env) || !found ? NULL : JNI(GetStringUTFChars, found, NULL);
    const char *copy = arena_printf(command->call->arena, "%s", text ? text : "");
    if (text)
        JNI(ReleaseStringUTFChars, found, text);
    return copy;
}

static enum jdwp_error version(struct command *command) {
    int major = jvm.release < 9 ? 1 : MIN_OF(jvm.release, LAST_KNOWN_RELEASE), minor = jvm.release < 9 ? 8 : 0;
    const char *java = property(command, "java.version"), *name = property(command, "java.vm.name");
    jdwp_write_string(command->out, arena_printf(command->call->arena,
                                                 "Java Debug Wire Protocol (jloupe " JLOUPE_VERSION
                                                 ") version %d.%d\nJVM version %s (%s, %s)",
                                                 major, minor, java, name, property(command, "java.vm.info")));
    jdwp_write_int(command->out, major);
    jdwp_write_int(command->out, minor);
    jdwp_write_string(command->out, java);
    jdwp_write_string(command->out, name);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error write_classes(struct command *command, const jclass *types, size_t count) {
    enum jdwp_command which = command->call->command;
    size_t place = jdwp_reserve_int(command->out);
    int32_t written = 0;
    for (size_t i = 0; i < count; i++) {
        jint status = classes_status(types[i]);
        if (!(status & (JVMTI_CLASS_STATUS_PREPARED | JVMTI_CLASS_STATUS_ARRAY)))
            continue;
        values_write_type(command->env, command->out, types[i]);
        if (which != JDWP_VM_CLASSES_BY_SIGNATURE)
            CHECK(command_write_signature(command, types[i], which == JDWP_VM_ALL_CLASSES_WITH_GENERIC));
        jdwp_write_int(command->out, status & STATUS_BITS);
        written++;
    }
    jdwp_patch_int(command->out, place, written);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error classes_by_signature(struct command *command) {
    class_list types = classes_find(command->env, jdwp_read_string(command->in, command->call->arena));
    enum jdwp_error error = write_classes(command, types.items, types.count);
    VECTOR_FREE(&types);
    return error;
}

static enum jdwp_error all_classes(struct command *command) {
    jint count;
    JVMTI_OWNED jclass *types = NULL;
    CHECK_JVMTI(GetLoadedClasses, &count, &types);
    return write_classes(command, types, count);
}

static enum jdwp_error vendor_version(struct command *command) {
    jdwp_write_int(command->out, JDWP_JLOUPE_PROTOCOL);
    jdwp_write_int(command->out, JDWP_FEATURE_SET_BREAKPOINT | JDWP_FEATURE_STACK_GROUPS |
                                     JDWP_FEATURE_WATCH_REDEFINITIONS | JDWP_FEATURE_PASS_HITS |
                                     JDWP_FEATURE_ONCE_PER_CALL);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error all_threads(struct command *command) {
    jint count, state;
    JVMTI_OWNED jthread *platform = NULL;
    JVMTI_OWNED jthread *virtual = NULL;
    CHECK_JVMTI(GetAllThreads, &count, &platform);
    size_t place = jdwp_reserve_int(command->out);
    for (jint i = 0; i < count; i++)
        if (!jvm_is_agent_thread(command->env, platform[i]))
            values_write_object(command->env, command->out, platform[i]);
    count = threads_listed_virtual(&virtual);
    for (jint i = 0; i < count; i++)
        if (!JVMTI(GetThreadState, virtual[i], &state) && state & JVMTI_THREAD_STATE_ALIVE)
            values_write_object(command->env, command->out, virtual[i]);
    jdwp_patch_int(command->out, place, (int32_t)((command->out->length - place) / JDWP_ID_SIZE));
    return JDWP_ERROR_NONE;
}

static enum jdwp_error top_level_thread_groups(struct command *command) {
    jint count;
    JVMTI_OWNED jthreadGroup *groups = NULL;
    CHECK_JVMTI(GetTopThreadGroups, &count, &groups);
    values_write_objects(command->env, command->out, groups, count);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error all_modules(struct command *command) {
    jint count;
    JVMTI_OWNED jobject *modules = NULL;
    if (!jvm.module_class)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    CHECK_JVMTI(GetAllModules, &count, &modules);
    values_write_objects(command->env, command->out, modules, count);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error dispose(struct command *command) {
    command->call->hangs_up = true;
    return JDWP_ERROR_NONE;
}

static enum jdwp_error id_sizes(struct command *command) {
    for (int kind = 0; kind < 5; kind++)
        jdwp_write_int(command->out, JDWP_ID_SIZE);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error suspend(struct command *command) {
    suspension_suspend_all(command->env);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error resume(struct command *command) {
    suspension_resume_all(command->env);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error exit_jvm(struct command *command) {
    int32_t status = jdwp_read_int(command->in);
    CHECK(command_check_read(command));
    session_send(command->out);
    outbox_drain();
    fflush(NULL);
    _exit(status);
}

static enum jdwp_error create_string(struct command *command) {
    JNIEnv *env = command->env;
    jstring string = JNI(NewStringUTF, jdwp_read_string(command->in, command->call->arena));
    if (jvm_clear_exception(env))
        return JDWP_ERROR_OUT_OF_MEMORY;
    values_write_object(env, command->out, string);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error capabilities(struct command *command) {
    enum {
        OLD_COUNT = 7
    };
    const bool can[32] = {
        jvm.can.can_generate_field_modification_events,
        jvm.can.can_generate_field_access_events,
        jvm.can.can_get_bytecodes,
        jvm.can.can_get_synthetic_attribute,
        jvm.can.can_get_owned_monitor_info,
        jvm.can.can_get_current_contended_monitor,
        jvm.can.can_get_monitor_info,
        jvm.can.can_redefine_classes,
        false, /* Add methods. */
        false, /* Redefine without restriction. */
        jvm.can.can_pop_frame,
        true, /* Instance filters. */
        jvm.can.can_get_source_debug_extension,
        true, /* VM death requests. */
        true, /* Default stratum. */
        true, /* Instances and referrers. */
        jvm.can.can_generate_monitor_events,
        jvm.can.can_get_owned_monitor_stack_depth_info,
        true, /* Source name filters. */
        jvm.can.can_get_constant_pool,
        jvm.can.can_force_early_return,
    };
    buffer_append(command->out, can, command->call->command == JDWP_VM_CAPABILITIES ? OLD_COUNT : sizeof can);
    return JDWP_ERROR_NONE;
}

static void write_paths(struct command *command, const char *list) {
    size_t place = jdwp_reserve_int(command->out);
    int32_t count = 0;
    for (char *rest = *list ? arena_printf(command->call->arena, "%s", list) : NULL, *path; (path = strsep(&rest, ":"));
         count++)
        jdwp_write_string(command->out, path);
    jdwp_patch_int(command->out, place, count);
}

static enum jdwp_error class_paths(struct command *command) {
    jdwp_write_string(command->out, property(command, "user.dir"));
    write_paths(command, property(command, "java.class.path"));
    write_paths(command, jvm.release < 9 ? property(command, "sun.boot.class.path") : "");
    return JDWP_ERROR_NONE;
}

static enum jdwp_error dispose_objects(struct command *command) {
    for (size_t left = jdwp_read_count(command->in, JDWP_ID_SIZE + 4); left; left--) {
        uint64_t id = jdwp_read_id(command->in);
        objects_dispose(command->env, id, jdwp_read_int(command->in));
    }
    return JDWP_ERROR_NONE;
}

static enum jdwp_error hold_or_release_events(struct command *command) {
    parking_hold_events(command->call->command == JDWP_VM_HOLD_EVENTS);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error set_default_stratum(struct command *command) {
    const char *name = jdwp_read_string(command->in, command->call->arena);
    CHECK(command_check_read(command));
    lines_set_default_stratum(name);
    return JDWP_ERROR_NONE;
}

const struct command_entry virtual_machine_commands[] = {
    {JDWP_VM_VERSION, SUBJECT_NONE, OUTSIDE_GATE, version},
    {JDWP_VM_CLASSES_BY_SIGNATURE, SUBJECT_NONE, OUTSIDE_GATE, classes_by_signature},
    {JDWP_VM_ALL_CLASSES, SUBJECT_NONE, OUTSIDE_GATE, all_classes},
    {JDWP_VM_ALL_THREADS, SUBJECT_NONE, OUTSIDE_GATE, all_threads},
    {JDWP_VM_TOP_LEVEL_THREAD_GROUPS, SUBJECT_NONE, OUTSIDE_GATE, top_level_thread_groups},
    {JDWP_VM_DISPOSE, SUBJECT_NONE, OUTSIDE_GATE, dispose},
    {JDWP_VM_ID_SIZES, SUBJECT_NONE, OUTSIDE_GATE, id_sizes},
    {JDWP_VM_SUSPEND, SUBJECT_NONE, GATE_LOCKED, suspend},
    {JDWP_VM_RESUME, SUBJECT_NONE, GATE_LOCKED, resume},
    {JDWP_VM_EXIT, SUBJECT_NONE, GATE_LOCKED, exit_jvm},
    {JDWP_VM_CREATE_STRING, SUBJECT_NONE, OUTSIDE_GATE, create_string},
    {JDWP_VM_CAPABILITIES, SUBJECT_NONE, OUTSIDE_GATE, capabilities},
    {JDWP_VM_CLASS_PATHS, SUBJECT_NONE, OUTSIDE_GATE, class_paths},
    {JDWP_VM_DISPOSE_OBJECTS, SUBJECT_NONE, OUTSIDE_GATE, dispose_objects},
    {JDWP_VM_HOLD_EVENTS, SUBJECT_NONE, GATE_LOCKED, hold_or_release_events},
    {JDWP_VM_RELEASE_EVENTS, SUBJECT_NONE, GATE_LOCKED, hold_or_release_events},
    {JDWP_VM_CAPABILITIES_NEW, SUBJECT_NONE, OUTSIDE_GATE, capabilities},
    {JDWP_VM_SET_DEFAULT_STRATUM, SUBJECT_NONE, GATE_LOCKED, set_default_stratum},
    {JDWP_VM_ALL_CLASSES_WITH_GENERIC, SUBJECT_NONE, OUTSIDE_GATE, all_classes},
    {JDWP_VM_ALL_MODULES, SUBJECT_NONE, OUTSIDE_GATE, all_modules},
    {JDWP_JLOUPE_VERSION_OF_PROTOCOL, SUBJECT_NONE, OUTSIDE_GATE, vendor_version},
    {0},
};
