#include "agent/fast/standby.h"

#include "agent/events/filters.h"
#include "agent/jvm/members.h"

static bool is_named(jmethodID method, const char *wanted) {
    JVMTI_OWNED char *name = NULL;
    return !JVMTI(GetMethodName, method, &name, NULL, NULL) && !strcmp(name, wanted);
}

/* At the first instruction of the handler, and at the returns of the constructors, where the message is set. */
static enum jdwp_error plant(JNIEnv *env, jclass type, const char *name, struct site_use use) {
    jint count = 0;
    JVMTI_OWNED jmethodID *methods = NULL;
    CHECK_JVMTI(GetClassMethods, type, &count, &methods);
    size_t before = use.request->site_keys.count;
    for (jint i = 0; i < count; i++) {
        JVMTI_OWNED struct bytecode code =
            is_named(methods[i], name) ? members_bytecode(methods[i]) : (struct bytecode){0};
        BYTECODE_EACH(index, code) {
            if (use.role == SITE_UNCAUGHT_EXCEPTION ? !index : bytecode_returns(code, index))
                CHECK(sites_add(env, methods[i], (jlocation)index, use));
        }
    }
    return use.request->site_keys.count > before ? JDWP_ERROR_NONE : JDWP_ERROR_NOT_IMPLEMENTED;
}

enum jdwp_error standby_plant_exceptions(JNIEnv *env, struct request *request) {
    const struct filter *filter = request_filter(request, JDWP_MODIFIER_EXCEPTION_ONLY);
    if (!filter || filter->uncaught)
        CHECK(plant(env, jvm.thread_class, "dispatchUncaughtException",
                    (struct site_use){.request = request, .role = SITE_UNCAUGHT_EXCEPTION}));
    if (!filter || filter->caught)
        CHECK(plant(env, jvm.throwable_class, "<init>",
                    (struct site_use){.request = request, .role = SITE_CREATES_EXCEPTION}));
    return JDWP_ERROR_NONE;
}

void standby_after_redefinition(JNIEnv *env, struct class_info *class) {
    VECTOR_EACH (request, requests_of_kind(JDWP_EVENT_EXCEPTION))
        if (sites_remove_in_class(*request, class) && standby_plant_exceptions(env, *request))
            jvm_warn("jloupe: %s has been redefined, and an exception request will miss events from now on; start "
                     "without standby=y to get them all",
                     class->name);
}

static bool constructs(JNIEnv *env, jmethodID method, jobject exception) {
    struct class_info *class = classes_of_method(env, method);
    return class && JNI(IsInstanceOf, exception, class->type) && is_named(method, "<init>");
}

void standby_match_exception(const struct site *site, struct event *event) {
    JNIEnv *env = event->env;
    bool is_uncaught = site->roles & SITE_UNCAUGHT_EXCEPTION;
    struct top_frame frame = frame_reader_top(env, event->method);
    if (frame.operands)
        event->object = frame_reader_local(env, frame, is_uncaught, 'L').l;
    else
        TOLERATE(JVMTI(GetLocalObject, NULL, 0, is_uncaught, &event->object), "there is no exception to report");
    if (!event->object)
        return;
    if (!is_uncaught) {
        jint depth = 1;
        while (!JVMTI(GetFrameLocation, NULL, depth++, &event->catch_method, &event->catch_index)) {
            event->method = event->catch_method;
            event->index = event->catch_index;
            if (!constructs(env, event->method, event->object))
                break;
        }
        event->catch_method = event->method;
        event->catch_index = event->index;
        event->class = NULL;
        event->is_at_breakpoint = false;
    }
    event_match_kind(event, JDWP_EVENT_EXCEPTION);
}
