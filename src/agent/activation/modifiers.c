#include "agent/activation/modifiers.h"

#include "agent/jvm/members.h"
#include "agent/state/continuations.h"
#include "agent/tables/objects.h"

static enum jdwp_error resolve_object(JNIEnv *env, uint64_t id, jclass type, enum jdwp_error otherwise,
                                      jobject *object) {
    *object = objects_get(env, id);
    if (!*object)
        return JDWP_ERROR_INVALID_OBJECT;
    return JNI(IsInstanceOf, *object, type) ? JDWP_ERROR_NONE : otherwise;
}

static enum jdwp_error resolve_location(JNIEnv *env, struct jdwp_location location, struct filter *filter,
                                        jclass *type) {
    CHECK(resolve_object(env, location.type, jvm.class_class, JDWP_ERROR_INVALID_CLASS, type));
    filter->method = members_find_method(env, *type, location.method);
    filter->index = location.index;
    return filter->method ? jvm_to_jdwp_error(JVMTI(GetMethodDeclaringClass, filter->method, type))
                          : JDWP_ERROR_INVALID_METHODID;
}

static enum jdwp_error resolve_field(JNIEnv *env, const struct jdwp_modifier *modifier, struct filter *filter,
                                     jclass *type) {
    struct field field;
    CHECK(resolve_object(env, modifier->id, jvm.class_class, JDWP_ERROR_INVALID_CLASS, type));
    if (!members_find_field(env, *type, modifier->field, &field))
        return JDWP_ERROR_INVALID_FIELDID;
    *type = field.owner;
    filter->field = field.id;
    filter->is_static = field.is_static;
    return JDWP_ERROR_NONE;
}

static enum jdwp_error resolve_ids(JNIEnv *env, const struct jdwp_modifier *modifier, struct filter *filter,
                                   jobject *object) {
    switch (modifier->kind) {
    case JDWP_MODIFIER_THREAD_ONLY:
    case JDWP_MODIFIER_STEP:
        CHECK(resolve_object(env, modifier->id, jvm.thread_class, JDWP_ERROR_INVALID_THREAD, object));
        return jvm_is_agent_thread(env, *object) || continuations_is_missing(env, *object) ? JDWP_ERROR_INVALID_THREAD
                                                                                           : JDWP_ERROR_NONE;
    case JDWP_MODIFIER_EXCEPTION_ONLY:
        return modifier->id ? resolve_object(env, modifier->id, jvm.class_class, JDWP_ERROR_INVALID_CLASS, object)
                            : JDWP_ERROR_NONE;
    case JDWP_MODIFIER_CLASS_ONLY:
        return resolve_object(env, modifier->id, jvm.class_class, JDWP_ERROR_INVALID_CLASS, object);
    case JDWP_MODIFIER_INSTANCE_ONLY:
        return modifier->id ? resolve_object(env, modifier->id, jvm.object_class, JDWP_ERROR_INVALID_OBJECT, object)
                            : JDWP_ERROR_NONE;
    case JDWP_MODIFIER_LOCATION_ONLY:
        return resolve_location(env, modifier->location, filter, object);
    case JDWP_MODIFIER_FIELD_ONLY:
        return resolve_field(env, modifier, filter, object);
    default:
        return JDWP_ERROR_NONE;
    }
}

enum jdwp_error modifiers_resolve(JNIEnv *env, const struct jdwp_request *wire, struct request *request) {
    request->filters = memory_allocate(wire->modifier_count, sizeof *request->filters);
    for (size_t i = 0; i < wire->modifier_count; i++) {
        const struct jdwp_modifier *modifier = &wire->modifiers[i];
        struct filter *filter = &request->filters[request->filter_count++];
        *filter = (struct filter){.kind = modifier->kind,
                                  .count = modifier->count,
                                  .pattern = modifier->pattern ? memory_copy_string(modifier->pattern) : NULL,
                                  .caught = modifier->caught,
                                  .uncaught = modifier->uncaught,
                                  .size = modifier->size,
                                  .depth = modifier->depth};
        jobject object = NULL;
        CHECK(resolve_ids(env, modifier, filter, &object));
        filter->object = object ? JNI(NewGlobalRef, object) : NULL;
    }
    return JDWP_ERROR_NONE;
}
