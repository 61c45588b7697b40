#include "agent/events/filters.h"

#include "agent/gate/gate.h"
#include "agent/jvm/members.h"
#include "agent/state/invocation.h"
#include "classfile/source_map.h"

static struct class_info *class_of(struct event *event) {
    if (!event->class)
        event->class = classes_of_method(event->env, event->method);
    return event->class;
}

static bool class_passes(JNIEnv *env, const struct filter *filter, jclass type, const char *name) {
    if (filter->kind == JDWP_MODIFIER_CLASS_ONLY)
        return JNI(IsAssignableFrom, type, filter->object);
    return jdwp_pattern_matches(filter->pattern, name) == (filter->kind == JDWP_MODIFIER_CLASS_MATCH);
}

static bool is_class_filter(const struct filter *filter) {
    return filter->kind == JDWP_MODIFIER_CLASS_ONLY || filter->kind == JDWP_MODIFIER_CLASS_MATCH ||
           filter->kind == JDWP_MODIFIER_CLASS_EXCLUDE;
}

bool request_admits_class(JNIEnv *env, const struct request *request, struct class_info *class) {
    if (!class || class->is_system)
        return false;
    for (size_t i = 0; i < request->filter_count && request->filters[i].kind != JDWP_MODIFIER_COUNT; i++)
        if (is_class_filter(&request->filters[i]) && !class_passes(env, &request->filters[i], class->type, class->name))
            return false;
    return true;
}

static bool event_class_passes(struct event *event, const struct filter *filter) {
    struct class_info *class = event->filtered_type ? classes_of(event->env, event->filtered_type) : class_of(event);
    if (class)
        return class_passes(event->env, filter, class->type, class->name);
    return event->filtered_type ? class_passes(event->env, filter, event->filtered_type, "")
                                : filter->kind == JDWP_MODIFIER_CLASS_EXCLUDE;
}

static bool source_name_passes(jclass type, const char *pattern) {
    JVMTI_OWNED char *extension = NULL;
    JVMTI_OWNED char *file = NULL;
    bool passes = !JVMTI(GetSourceFileName, type, &file) && jdwp_pattern_matches(pattern, file);
    if (passes || JVMTI(GetSourceDebugExtension, type, &extension))
        return passes;
    struct source_map map;
    source_map_parse(&map, extension);
    VECTOR_EACH (stratum, &map.strata)
        VECTOR_EACH (mapped, &stratum->files)
            passes |= jdwp_pattern_matches(pattern, mapped->name);
    source_map_free(&map);
    return passes;
}

/* An event with no instance passes, as it does in the JDK's agent. */
static bool instance_passes(struct event *event, jobject wanted) {
    JNIEnv *env = event->env;
    jobject instance = event->field ? event->object : NULL;
    if (!event->field && event->method && !(members_method_modifiers(event->method) & ACC_STATIC)) {
        struct top_frame frame =
            event->is_at_breakpoint && !event->index ? frame_reader_top(env, event->method) : (struct top_frame){0};
        if (frame.operands)
            instance = frame_reader_local(env, frame, 0, 'L').l;
        else
            TOLERATE(JVMTI(GetLocalInstance, NULL, 0, &instance), "an event with no instance passes");
    }
    return !instance || JNI(IsSameObject, instance, wanted);
}

static bool count_passes(struct event *event, struct request *request, struct filter *filter) {
    if (filter->count <= 0 || --filter->count)
        return false;
    request->is_expired = true;
    request->references++;
    VECTOR_PUSH(&event->expired, request);
    return true;
}

bool request_skips_hit(struct request *request) {
    /* The debugger decides on the hits inside its own calls. */
    for (int64_t left = request->passes; left > 0 && !invocation_is_running();)
        if (atomic_compare_exchange_weak(&request->passes, &left, left - 1))
            return true;
    return false;
}

bool event_passes_counts(struct event *event, struct request *request) {
    for (struct filter *filter = request->filters; filter < request->filters + request->filter_count; filter++)
        if (filter->kind == JDWP_MODIFIER_COUNT && !count_passes(event, request, filter))
            return false;
    VECTOR_EACH (match, &event->matches)
        match->is_counted |= match->request == request;
    return !request_skips_hit(request);
}

static bool passes(struct event *event, struct request *request, struct filter *filter) {
    JNIEnv *env = event->env;
    switch (filter->kind) {
    case JDWP_MODIFIER_COUNT:
        return request->condition || count_passes(event, request, filter);
    case JDWP_MODIFIER_THREAD_ONLY:
        return event->thread && JNI(IsSameObject, event->thread, filter->object);
    case JDWP_MODIFIER_CLASS_ONLY:
    case JDWP_MODIFIER_CLASS_MATCH:
    case JDWP_MODIFIER_CLASS_EXCLUDE:
        return event_class_passes(event, filter);
    case JDWP_MODIFIER_LOCATION_ONLY:
        return event->method == filter->method && event->index == filter->index;
    case JDWP_MODIFIER_EXCEPTION_ONLY:
        return (event->catch_method ? filter->caught : filter->uncaught) &&
               (!filter->object || JNI(IsInstanceOf, event->object, filter->object));
    case JDWP_MODIFIER_FIELD_ONLY:
        if (event->field != filter->field || !JNI(IsAssignableFrom, event->field_owner, filter->object))
            return false;
        /* For an access through JNI the VM names the object's class, where the debugger needs the declaring one. */
        event->field_owner = JNI(NewLocalRef, filter->object);
        return true;
    case JDWP_MODIFIER_INSTANCE_ONLY:
        return instance_passes(event, filter->object);
    case JDWP_MODIFIER_SOURCE_NAME_MATCH:
        return event->class && source_name_passes(event->class->type, filter->pattern);
    case JDWP_MODIFIER_PLATFORM_THREADS_ONLY:
        return !jvm_is_virtual(env, event->thread);
    case JDWP_MODIFIER_CONDITIONAL:
    case JDWP_MODIFIER_STEP:
        break;
    }
    return true;
}

void event_match(struct event *event, struct request *request) {
    if (request->is_expired || (event->method && classes_any_system() && class_of(event) && event->class->is_system))
        return;
    for (size_t i = 0; i < request->filter_count; i++)
        if (!passes(event, request, &request->filters[i]))
            return;
    if (!request->condition && request_skips_hit(request))
        return;
    request->references++;
    event->has_conditions |= request->condition != NULL;
    VECTOR_PUSH(&event->matches,
                (struct match){request, event->method, event->index, .is_counted = !request->condition});
}

void event_match_kind(struct event *event, enum jdwp_event_kind kind) {
    GATE_ASSERT_INSIDE();
    request_list *requests = requests_of_kind(kind);
    VECTOR_EACH (request, requests)
        event_match(event, *request);
}
