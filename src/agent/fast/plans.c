#include "agent/fast/plans.h"

#include "agent/events/filters.h"
#include "agent/fast/jni_fields.h"
#include "agent/fast/method_sites.h"
#include "agent/fast/standby.h"
#include "agent/fast/watch_sites.h"
#include "agent/gate/gate.h"
#include "agent/jvm/frame_reader.h"
#include "agent/options.h"
#include "agent/state/suspension.h"
#include "base/clock.h"

enum {
    /* The VM searches its breakpoints one by one, at each change and, within a class, at each hit. */
    SITE_LIMIT = 1000,
    CHECKED_FRAMES = 256,
};

static const double PLANTING_SECONDS_LIMIT = 0.25;
static const double FALLBACK_SECONDS = 0.02;

static VECTOR(struct plan *) plans;
static int redefinitions_under_way;
/* Finding out costs a safepoint, so it is done at most once for a request or a redefined class. */
static enum {
    OLD_CODE_UNKNOWN,
    OLD_CODE_MAY_RUN,
    OLD_CODE_GONE
} old_code;

static bool is_watch(const struct request *request) {
    return request->kind == JDWP_EVENT_FIELD_ACCESS || request->kind == JDWP_EVENT_FIELD_MODIFICATION;
}

static bool may_have_sites(JNIEnv *env, const struct plan *plan, struct class_info *class) {
    if (plan->is_abandoned || !class)
        return false;
    /* A watched field is never the bootstrap loader's, whose classes therefore cannot name it. */
    return is_watch(plan->request) ? !class->is_bootstrap && !class->is_system
                                   : request_admits_class(env, plan->request, class);
}

static bool may_have_virtual_threads(JNIEnv *env) {
    class_list types = jvm.has_virtual_threads ? classes_find(env, "Ljava/lang/VirtualThread;") : (class_list){0};
    bool are_in_use = types.count && classes_status(types.items[0]) & JVMTI_CLASS_STATUS_INITIALIZED;
    VECTOR_FREE(&types);
    return are_in_use;
}

/* Of platform threads. A stack too deep to check counts as passing. */
static bool any_frame(bool (*test)(const jvmtiFrameInfo *frame, void *context), void *context) {
    jint count = 0;
    JVMTI_OWNED jvmtiStackInfo *stacks = NULL;
    if (JVMTI(GetAllStackTraces, CHECKED_FRAMES, &stacks, &count))
        return true;
    for (const jvmtiStackInfo *stack = stacks; stack < stacks + count; stack++)
        for (jint depth = 0; depth < stack->frame_count; depth++)
            if (depth == CHECKED_FRAMES - 1 || test(&stack->frame_buffer[depth], context))
                return true;
    return false;
}

static bool is_obsolete(const jvmtiFrameInfo *frame, void *context UNUSED) {
    return jvm_is_obsolete(frame->method);
}

/* The stacks of virtual threads cannot be listed. */
static bool may_any_run_old_code(JNIEnv *env) {
    if (old_code == OLD_CODE_UNKNOWN)
        old_code = may_have_virtual_threads(env) || any_frame(is_obsolete, NULL) ? OLD_CODE_MAY_RUN : OLD_CODE_GONE;
    return old_code == OLD_CODE_MAY_RUN;
}

/* A breakpoint keeps its class from being unloaded. A lambda's class lives as long as its loader anyway. */
static bool would_pin(JNIEnv *env, const struct plan *plan, const struct class_info *class) {
    if (class->is_hidden && !strstr(class->name, "$$Lambda"))
        return true;
    return is_watch(plan->request) &&
           !classes_loader_lasts(env, class->type, request_filter(plan->request, JDWP_MODIFIER_FIELD_ONLY)->object);
}

/* False if sites cannot be exact in this class, or would do harm there. */
static bool collect(JNIEnv *env, struct plan *plan, struct class_info *class, wanted_sites *wanted) {
    if (!may_have_sites(env, plan, class) || !(classes_status(class->type) & JVMTI_CLASS_STATUS_PREPARED))
        return true;
    class->may_run_old_code = class->may_run_old_code && may_any_run_old_code(env);
    size_t before = wanted->count;
    bool is_exact = is_watch(plan->request)
                        ? watch_sites_collect(env, plan, class, wanted)
                        : method_sites_collect(plan->request, class, request_has_plain_event(plan->request), wanted);
    return is_exact &&
           (wanted->count == before || !request_has_plain_event(plan->request) || !would_pin(env, plan, class));
}

static bool is_affordable(const struct plan *plan, const wanted_sites *wanted) {
    return plan->request->site_keys.count + wanted->count <= SITE_LIMIT &&
           (!request_has_plain_event(plan->request) ||
            (double)wanted->count * sites_seconds_each() <= PLANTING_SECONDS_LIMIT);
}

/* Frees the list. Returns false unless all of it was planted. */
static bool plant(JNIEnv *env, struct plan *plan, wanted_sites *wanted, bool is_exact) {
    bool is_planted = is_exact && is_affordable(plan, wanted);
    VECTOR_EACH (site, wanted) {
        if (is_planted)
            is_planted = !sites_add(env, site->method, site->index, site->use);
        else
            free(site->use.named_owner);
    }
    VECTOR_FREE(wanted);
    return is_planted;
}

static bool plant_loaded_classes(JNIEnv *env, struct plan *plan) {
    jint count = 0;
    JVMTI_OWNED jclass *types = NULL;
    wanted_sites wanted = {0};
    bool is_exact = !JVMTI(GetLoadedClasses, &count, &types);
    for (jint i = 0; i < count && is_exact && is_affordable(plan, &wanted); i++)
        is_exact = collect(env, plan, classes_of(env, types[i]), &wanted);
    return plant(env, plan, &wanted, is_exact);
}

static bool names_classes(const struct request *request) {
    for (size_t i = 0; i < request->filter_count && request->filters[i].kind != JDWP_MODIFIER_COUNT; i++) {
        const struct filter *filter = &request->filters[i];
        if (filter->kind == JDWP_MODIFIER_CLASS_ONLY ||
            (filter->kind == JDWP_MODIFIER_CLASS_MATCH && strcmp(filter->pattern, "*") != 0))
            return true;
    }
    return false;
}

static bool is_worth_planning(JNIEnv *env, const struct request *request) {
    if (!request_has_plain_event(request))
        return names_classes(request) && frame_reader_is_trusted();
    if (!options.fast || (request->kind != JDWP_EVENT_METHOD_ENTRY && !frame_reader_is_trusted()))
        return false;
    if (is_watch(request)) {
        /* The VM and its intrinsics reach the JDK's own fields without any instruction. */
        const struct filter *field = request_filter(request, JDWP_MODIFIER_FIELD_ONLY);
        struct class_info *owner = classes_of(env, field->object);
        /* A value object still changes in its constructor, and only the VM can make a copy to send. */
        return owner && !owner->is_bootstrap && (field->is_static || !jvm_may_be_value_class(field->object));
    }
    /* The plain event slows only the one thread, where a breakpoint would slow them all. */
    return (request->kind == JDWP_EVENT_METHOD_ENTRY || request_is_exit(request)) && !request->thread &&
           names_classes(request);
}

enum jdwp_error plans_begin(JNIEnv *env, struct request *request) {
    GATE_ASSERT_LOCKED();
    if (request->kind == JDWP_EVENT_EXCEPTION && !jvm.can.can_generate_exception_events)
        return standby_plant_exceptions(env, request);
    if (is_worth_planning(env, request)) {
        struct plan *plan = request->plan = memory_allocate(1, sizeof *plan);
        plan->request = request;
        old_code = OLD_CODE_UNKNOWN;
        VECTOR_PUSH(&plans, plan);
        if ((!is_watch(request) || watch_sites_begin(env, plan)) && plant_loaded_classes(env, plan))
            return JDWP_ERROR_NONE;
        plans_end(request);
        sites_remove_all(request);
    }
    if (!request_has_plain_event(request))
        return JDWP_ERROR_NOT_IMPLEMENTED;
    request_set_plain(env, request, true);
    return JDWP_ERROR_NONE;
}

void plans_end(struct request *request) {
    GATE_ASSERT_LOCKED();
    struct plan *plan = request->plan;
    if (!plan)
        return;
    request->plan = NULL;
    uint64_t watched = 0;
    for (size_t i = plans.count; i--;) {
        if (plans.items[i] == plan)
            plans.items[i] = plans.items[--plans.count];
        else if (is_watch(plans.items[i]->request))
            watched |= jni_fields_bit(request_filter(plans.items[i]->request, JDWP_MODIFIER_FIELD_ONLY)->field);
    }
    jni_fields_keep_only(watched);
    jvmti_free(&plan->field_name);
    jvmti_free(&plan->field_descriptor);
    free(plan);
}

bool plans_concern_class(JNIEnv *env, struct class_info *class) {
    VECTOR_EACH (plan, &plans)
        if (may_have_sites(env, *plan, class))
            return true;
    return false;
}

void plans_add_class(JNIEnv *env, struct class_info *class) {
    GATE_ASSERT_LOCKED();
    VECTOR_EACH (plan, &plans) {
        wanted_sites wanted = {0};
        bool is_exact = collect(env, *plan, class, &wanted);
        if (!plant(env, *plan, &wanted, is_exact))
            plan_abandon(env, *plan);
    }
}

void plans_before_redefinition(JNIEnv *env, struct class_info *class) {
    GATE_ASSERT_LOCKED();
    redefinitions_under_way++;
    VECTOR_EACH (plan, &plans) {
        if (may_have_sites(env, *plan, class))
            plan_fall_back_briefly(env, *plan);
        sites_remove_in_class((*plan)->request, class);
    }
}

void plans_after_redefinition(JNIEnv *env, struct class_info *class, bool has_succeeded) {
    redefinitions_under_way--;
    class->may_run_old_code |= has_succeeded;
    old_code = OLD_CODE_UNKNOWN;
    /* A request that came meanwhile may have sites in the old code. */
    VECTOR_EACH (plan, &plans)
        sites_remove_in_class((*plan)->request, class);
    plans_add_class(env, class);
}

static bool is_at_site(const jvmtiFrameInfo *frame, void *context UNUSED) {
    const struct site *site = sites_find(frame->method, frame->location);
    return site && site->roles & SITE_WATCH;
}

/* A thread that is halfway through a field instruction has passed its breakpoint, and needs the plain event still. */
static bool can_end_fallback(struct plan *plan) {
    if (redefinitions_under_way || suspension_is_any() || clock_seconds() - plan->fallback_since < FALLBACK_SECONDS)
        return false;
    return !is_watch(plan->request) || (watch_sites_can_report(plan) && !any_frame(is_at_site, NULL));
}

static bool is_mistaken(const struct site *site UNUSED, const struct site_use *use, void *context UNUSED) {
    return use->verdict == SITE_MISTAKEN;
}

bool plans_maintain(JNIEnv *env) {
    GATE_ASSERT_LOCKED();
    bool has_more = false;
    VECTOR_EACH (each, &plans) {
        struct plan *plan = *each;
        sites_remove_if(plan->request, is_mistaken, NULL);
        if (plan->fallback_since && can_end_fallback(plan)) {
            plan->fallback_since = 0;
            request_set_plain(env, plan->request, false);
        }
        has_more |= plan->fallback_since > 0;
    }
    return has_more;
}
