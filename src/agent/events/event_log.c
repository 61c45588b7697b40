#include "agent/events/event_log.h"

static const char *kind_name(enum jdwp_event_kind kind) {
#define NAME(kind) [JDWP_EVENT_##kind] = #kind
    static const char *const names[JDWP_EVENT_KIND_LIMIT] = {NAME(SINGLE_STEP),
                                                             NAME(BREAKPOINT),
                                                             NAME(FRAME_POP),
                                                             NAME(EXCEPTION),
                                                             NAME(USER_DEFINED),
                                                             NAME(THREAD_START),
                                                             NAME(THREAD_DEATH),
                                                             NAME(CLASS_PREPARE),
                                                             NAME(CLASS_UNLOAD),
                                                             NAME(CLASS_LOAD),
                                                             NAME(FIELD_ACCESS),
                                                             NAME(FIELD_MODIFICATION),
                                                             NAME(EXCEPTION_CATCH),
                                                             NAME(METHOD_ENTRY),
                                                             NAME(METHOD_EXIT),
                                                             NAME(METHOD_EXIT_WITH_RETURN_VALUE),
                                                             NAME(MONITOR_CONTENDED_ENTER),
                                                             NAME(MONITOR_CONTENDED_ENTERED),
                                                             NAME(MONITOR_WAIT),
                                                             NAME(MONITOR_WAITED),
                                                             NAME(VM_START),
                                                             NAME(VM_DEATH)};
#undef NAME
    return names[kind] ? names[kind] : "UNKNOWN";
}

static const char *policy_name(enum jdwp_suspend_policy policy) {
    return policy == JDWP_SUSPEND_ALL ? "all" : policy ? "its thread" : "nothing";
}

static void add_location(JNIEnv *env, jmethodID method, jlocation index, struct buffer *out) {
    const struct class_info *class = classes_of_method(env, method);
    JVMTI_OWNED char *name = NULL;
    if (class && !JVMTI(GetMethodName, method, &name, NULL, NULL))
        buffer_printf(out, " at %s.%s+%ld", class->name, name, (long)index);
}

void event_log_request(JNIEnv *env, const struct request *request) {
    struct buffer filters = {0};
    for (const struct filter *filter = request->filters; filter < request->filters + request->filter_count; filter++) {
        add_location(env, filter->method, filter->index, &filters);
        if (filter->pattern)
            buffer_printf(&filters, " %s %s", filter->kind == JDWP_MODIFIER_CLASS_EXCLUDE ? "not in" : "in",
                          filter->pattern);
    }
    LOG("request %d: %s%s, suspends %s, has %zu filters and %zu breakpoints", request->id, kind_name(request->kind),
        buffer_string(&filters), policy_name(request->policy), request->filter_count, request->site_keys.count);
    buffer_free(&filters);
}

void event_log_matches(const struct event *event) {
    struct buffer place = {0};
    VECTOR_EACH (match, &event->matches) {
        const struct class_info *class = match->class ? match->class : event->class;
        place.length = 0;
        if (match->method)
            add_location(event->env, match->method, match->index, &place);
        else if (class)
            buffer_printf(&place, " of %s", class->name);
        LOG("event for request %d: %s%s", match->request->id, kind_name(match->request->kind), buffer_string(&place));
    }
    buffer_free(&place);
}
