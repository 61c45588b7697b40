#include "debugger/breakpoints/kinds/exceptions.h"

#include "base/cstring.h"
#include "debugger/breakpoints/sites.h"
#include "debugger/host/host.h"
#include "debugger/host/reading.h"
#include "debugger/program/class_search.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/program/thread_facts.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"

enum {
    DEEPEST_CAUSE = 8,
};

static const char SOURCE_LAUNCHER[] = "com.sun.tools.javac.launcher.", REFLECTION[] = "jdk.internal.reflect.";

/* Whether `class` is `base`, or has that name, or a superclass is or has. */
static struct error *descends_from(struct debugger *debugger, struct class *class, const struct class *base,
                                   const char *name, bool *descends) {
    *descends = false;
    for (int depth = 0; class && !*descends && depth < DEEPEST_HIERARCHY; depth++) {
        TRY(class_load_shape(debugger, class));
        *descends = class == base || (name && string_equals(class->name, name));
        class = (struct class *)class->base.super;
    }
    return NULL;
}

/*
 * A virtual thread's own code catches everything, so the JVM calls no exception in one uncaught. Those are met where
 * they are handed to the thread's handler.
 */
static struct error *add_handler_site(struct debugger *debugger, struct point *point) {
    struct class *thread = NULL;
    if (debugger->has_virtual_threads && !point->shown.spec.on_caught)
        TRY(class_named(debugger, "Ljava/lang/Thread;", NULL, &thread));
    if (!thread)
        return NULL;
    TRY(class_load_methods(debugger, thread));
    for (size_t i = 0; i < thread->base.method_count; i++) {
        const struct expr_member *method = &thread->base.methods[i];
        if (string_equals(method->name, "dispatchUncaughtException"))
            TRY(point_add_site(debugger, point, (struct site){JDWP_EVENT_BREAKPOINT, thread, .member = method->id}));
    }
    return NULL;
}

struct error *point_find_exception(struct debugger *debugger, struct point *point, struct class *class) {
    bool is_throwable = true;
    if (class)
        TRY(descends_from(debugger, class, NULL, "java.lang.Throwable", &is_throwable));
    if (class && !is_throwable) {
        point->shown.problem = arena_printf(&point->arena, "%s is not a Throwable", class->name);
        return NULL;
    }
    TRY(point_add_site(debugger, point, (struct site){.kind = JDWP_EVENT_EXCEPTION, .class = class}));
    return add_handler_site(debugger, point);
}

/* Sets the exception, unless the thread is not virtual or the catchpoint is for other classes. */
static struct error *find_handed_over(struct debugger *debugger, const struct point *point, struct jvm_event *hit) {
    struct debugger_thread thread;
    TRY(thread_read(debugger, &debugger->state, hit->thread, &debugger->state.arena, &thread));
    TRY(host_enter(debugger, (struct debugger_frame){hit->thread, 0}, false, NULL));
    struct expr_host *host = &debugger->host;
    struct expr_value exception = {0};
    if (thread.is_virtual && host->frame.local_count)
        TRY(host->ops->read_local(host, &host->frame.locals[0], &exception));
    if (!exception.object)
        return NULL;
    struct class *class;
    TRY(object_class(debugger, exception.object, &class));
    VECTOR_EACH (site, &point->sites) {
        bool is_wanted = !site->class;
        if (site->class && site->kind == JDWP_EVENT_EXCEPTION)
            TRY(descends_from(debugger, class, site->class, NULL, &is_wanted));
        hit->object = is_wanted ? exception.object : hit->object;
    }
    return NULL;
}

static bool is_skipped(struct debugger *debugger, struct jdwp_location location) {
    struct class *class = class_of_id(debugger, location.tag, location.type);
    /* A class without a name is not skipped, so the exception stops, and the stop shows what is amiss. */
    error_free(class_load_signature(debugger, class));
    return class->name && debugger_skips(debugger, class->name);
}

/* The JDK throws and catches exceptions that pass through no other code, for one whenever it loads a class. */
static bool stays_in_skipped_code(struct debugger *debugger, const struct jvm_event *thrown) {
    if (!thrown->catcher.type || !is_skipped(debugger, thrown->location) || !is_skipped(debugger, thrown->catcher))
        return false;
    struct jdwp_reader in;
    /* Without its frames, the exception stops. */
    await_if_any(debugger, ask_frames(debugger, thrown->thread), &in);
    for (size_t left = jdwp_read_count(&in, FRAME_ENTRY_SIZE); left; left--) {
        struct jdwp_location location = frame_read(&in).location;
        if (!is_skipped(debugger, location))
            return false;
        if (location.type == thrown->catcher.type && location.method == thrown->catcher.method)
            return true;
    }
    return false;
}

static bool is_in_package(struct debugger *debugger, struct jdwp_location location, const char *package) {
    struct class *class = class_of_id(debugger, location.tag, location.type);
    error_free(class_load_signature(debugger, class)); /* A class without a name is in none. */
    return class->name && string_starts_with(class->name, package);
}

/* Whether the handler is that of the reflective call by which the source launcher runs the program's main. */
static bool leaves_source_program(struct debugger *debugger, const struct jvm_event *thrown) {
    if (!is_in_package(debugger, thrown->catcher, REFLECTION))
        return false;
    struct jdwp_reader in;
    await_if_any(debugger, ask_frames(debugger, thrown->thread), &in);
    size_t reflective_calls = 0;
    bool is_launcher = false;
    for (size_t left = jdwp_read_count(&in, FRAME_ENTRY_SIZE); left; left--) {
        struct jdwp_location location = frame_read(&in).location;
        reflective_calls += location.type == thrown->catcher.type && location.method == thrown->catcher.method;
        is_launcher = is_in_package(debugger, location, SOURCE_LAUNCHER);
        if (reflective_calls && !is_launcher && !is_in_package(debugger, location, REFLECTION) &&
            !is_in_package(debugger, location, "java.lang.reflect."))
            return false;
    }
    return is_launcher;
}

/* The launcher throws again what has left main. */
static bool is_wanted_in_source_program(struct debugger *debugger, const struct breakpoint_spec *spec,
                                        struct jvm_event *thrown) {
    if (is_in_package(debugger, thrown->location, SOURCE_LAUNCHER))
        return false;
    if (thrown->catcher.type && leaves_source_program(debugger, thrown))
        thrown->catcher.type = 0;
    return thrown->catcher.type ? spec->on_caught : spec->on_uncaught;
}

bool point_wants_exception(struct debugger *debugger, struct point *point, struct jvm_event *hit) {
    if (debugger->facts.runs_source_file && hit->kind == JDWP_EVENT_EXCEPTION &&
        !is_wanted_in_source_program(debugger, &point->shown.spec, hit))
        return false;
    if (hit->kind == JDWP_EVENT_BREAKPOINT)
        session_warn(debugger, "an uncaught exception may have been missed", find_handed_over(debugger, point, hit));
    /* An agent in standby reports an uncaught exception at the handler too. */
    bool is_at_handler = false;
    VECTOR_EACH (site, &point->sites)
        is_at_handler |= site->kind == JDWP_EVENT_BREAKPOINT && site->member == hit->location.method;
    if (!hit->object || (is_at_handler && hit->object == point->last_at_handler))
        return false;
    point->last_at_handler = is_at_handler ? hit->object : point->last_at_handler;
    return point->shown.spec.target || !stays_in_skipped_code(debugger, hit);
}

static struct error *is_or_wraps(struct debugger *debugger, uint64_t exception, uint64_t inner, bool *is) {
    for (int depth = 0; exception && exception != inner && depth < DEEPEST_CAUSE; depth++) {
        struct expr_value cause;
        TRY(object_field(debugger, exception, "cause", &cause));
        /* InvocationTargetException, and ExceptionInInitializerError up to JDK 11, have fields of their own. */
        if (!cause.object)
            TRY(object_field(debugger, exception, "target", &cause));
        if (!cause.object)
            TRY(object_field(debugger, exception, "exception", &cause));
        exception = cause.kind == EXPR_OBJECT && cause.object != exception ? cause.object : 0;
    }
    *is = exception == inner;
    return NULL;
}

bool point_meets_exception_again(struct debugger *debugger, struct point *point, const struct jvm_event *hit) {
    if (hit->catcher.type)
        return false;
    struct uncaught last = point->last_uncaught, now = {.thread = hit->thread, .exception = hit->object};
    bool is_again = false;
    /* In doubt it stops. */
    error_free(frame_count(debugger, hit->thread, &now.height));
    if (last.thread == now.thread && now.height && now.height < last.height)
        error_free(is_or_wraps(debugger, now.exception, last.exception, &is_again));
    point->last_uncaught = now;
    return is_again;
}

struct error *exception_text(struct debugger *debugger, uint64_t exception, const char **text) {
    struct expr_value message;
    const char *identity;
    value_from_jdwp(debugger, (struct jdwp_value){JDWP_TAG_OBJECT, exception});
    TRY(host_identity(debugger, exception, &debugger->state.arena, &identity));
    TRY(object_field(debugger, exception, "detailMessage", &message));
    *text = message.kind == EXPR_OBJECT && message.object
                ? arena_printf(&debugger->state.arena, "%s: %s", identity, host_brief(debugger, message))
                : identity;
    return NULL;
}

struct error *describe_exception(struct debugger *debugger, const struct jvm_event *thrown,
                                 struct debugger_event *event) {
    event->reason = DEBUGGER_AT_EXCEPTION;
    event->is_uncaught = !thrown->catcher.type;
    struct class *class;
    TRY(object_class(debugger, thrown->object, &class));
    event->exception_class = class->name;
    event->exception = thrown->object;
    return exception_text(debugger, thrown->object, &event->text);
}
