#include "agent/commands/command.h"

#include "agent/state/continuations.h"
#include "agent/tables/classes.h"
#include "agent/tables/objects.h"

enum jdwp_error command_read(struct command *command, enum subject kind, jobject *object) {
    JNIEnv *env = command->env;
    const struct {
        jclass type;
        enum jdwp_error otherwise;
    } kinds[] = {
        [SUBJECT_OBJECT] = {jvm.object_class, JDWP_ERROR_INVALID_OBJECT},
        [SUBJECT_TYPE] = {jvm.class_class, JDWP_ERROR_INVALID_CLASS},
        [SUBJECT_THREAD] = {jvm.thread_class, JDWP_ERROR_INVALID_THREAD},
        [SUBJECT_THREAD_OBJECT] = {jvm.thread_class, JDWP_ERROR_INVALID_THREAD},
        [SUBJECT_GROUP] = {jvm.group_class, JDWP_ERROR_INVALID_THREAD_GROUP},
        [SUBJECT_LOADER] = {jvm.loader_class, JDWP_ERROR_INVALID_CLASS_LOADER},
        [SUBJECT_STRING] = {jvm.string_class, JDWP_ERROR_INVALID_STRING},
        [SUBJECT_ARRAY] = {jvm.object_class, JDWP_ERROR_INVALID_ARRAY},
        [SUBJECT_MODULE] = {jvm.module_class, JDWP_ERROR_INVALID_MODULE},
    };
    if (!kinds[kind].type)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    uint64_t id = jdwp_read_id(command->in);
    *object = objects_get(env, id);
    /* The null loader is the bootstrap one. */
    if (!id && kind == SUBJECT_LOADER)
        return JDWP_ERROR_NONE;
    if (!*object)
        return kind == SUBJECT_MODULE ? JDWP_ERROR_INVALID_MODULE : JDWP_ERROR_INVALID_OBJECT;
    if (!JNI(IsInstanceOf, *object, kinds[kind].type) ||
        ((kind == SUBJECT_THREAD || kind == SUBJECT_THREAD_OBJECT) && jvm_is_agent_thread(env, *object)) ||
        (kind == SUBJECT_THREAD && continuations_is_missing(env, *object)) ||
        (kind == SUBJECT_ARRAY && classes_tag(JNI(GetObjectClass, *object)) != JDWP_TYPE_TAG_ARRAY))
        return kinds[kind].otherwise;
    return JDWP_ERROR_NONE;
}

enum jdwp_error command_check_read(const struct command *command) {
    return command->in->failed ? JDWP_ERROR_ILLEGAL_ARGUMENT : JDWP_ERROR_NONE;
}

enum jdwp_error command_write_signature(struct command *command, jclass type, bool is_generic) {
    JVMTI_OWNED char *signature = NULL;
    JVMTI_OWNED char *generic = NULL;
    CHECK_JVMTI(GetClassSignature, type, &signature, &generic);
    jdwp_write_string(command->out, signature);
    if (is_generic)
        jdwp_write_string(command->out, generic);
    return JDWP_ERROR_NONE;
}
