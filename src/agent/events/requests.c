#include "agent/events/requests.h"

#include "agent/conditions/conditions.h"
#include "agent/events/prepare_index.h"
#include "agent/events/sites.h"
#include "agent/fast/plans.h"
#include "agent/jvm/members.h"
#include "agent/state/event_switches.h"
#include "agent/state/suspension.h"
#include "agent/stepping/steps.h"
#include "agent/tables/objects.h"
#include "agent/tables/views.h"
#include "base/map.h"

/* The kinds that are missing here are served by events that a connection keeps on anyway. */
static const jvmtiEvent plain_events[JDWP_EVENT_KIND_LIMIT] = {
    [JDWP_EVENT_EXCEPTION] = JVMTI_EVENT_EXCEPTION,
    [JDWP_EVENT_THREAD_DEATH] = JVMTI_EVENT_THREAD_END,
    [JDWP_EVENT_FIELD_ACCESS] = JVMTI_EVENT_FIELD_ACCESS,
    [JDWP_EVENT_FIELD_MODIFICATION] = JVMTI_EVENT_FIELD_MODIFICATION,
    [JDWP_EVENT_METHOD_ENTRY] = JVMTI_EVENT_METHOD_ENTRY,
    [JDWP_EVENT_METHOD_EXIT] = JVMTI_EVENT_METHOD_EXIT,
    [JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE] = JVMTI_EVENT_METHOD_EXIT,
    [JDWP_EVENT_MONITOR_CONTENDED_ENTER] = JVMTI_EVENT_MONITOR_CONTENDED_ENTER,
    [JDWP_EVENT_MONITOR_CONTENDED_ENTERED] = JVMTI_EVENT_MONITOR_CONTENDED_ENTERED,
    [JDWP_EVENT_MONITOR_WAIT] = JVMTI_EVENT_MONITOR_WAIT,
    [JDWP_EVENT_MONITOR_WAITED] = JVMTI_EVENT_MONITOR_WAITED,
};

static struct map by_id;
static request_list by_kind[JDWP_EVENT_KIND_LIMIT];
static int32_t last_id;
static unsigned generation;

request_list *requests_of_kind(enum jdwp_event_kind kind) {
    return &by_kind[kind == JDWP_EVENT_METHOD_EXIT_WITH_RETURN_VALUE ? JDWP_EVENT_METHOD_EXIT : kind];
}

unsigned requests_generation(void) {
    return generation;
}

struct request *requests_find(int32_t id) {
    return map_get(&by_id, id);
}

struct filter *request_filter(const struct request *request, enum jdwp_modifier_kind kind) {
    for (size_t i = 0; i < request->filter_count; i++)
        if (request->filters[i].kind == kind)
            return &request->filters[i];
    return NULL;
}

static void set_field_watched(JNIEnv *env, const struct request *request) {
    const struct filter *field = request_filter(request, JDWP_MODIFIER_FIELD_ONLY);
    bool is_watched = false;
    VECTOR_EACH (other, requests_of_kind(request->kind)) {
        const struct filter *its = request_filter(*other, JDWP_MODIFIER_FIELD_ONLY);
        is_watched |= (*other)->is_plain && its->field == field->field && JNI(IsSameObject, its->object, field->object);
    }
    if (request->kind == JDWP_EVENT_FIELD_ACCESS)
        (is_watched ? (*jvm.jvmti)->SetFieldAccessWatch : (*jvm.jvmti)->ClearFieldAccessWatch)(jvm.jvmti, field->object,
                                                                                               field->field);
    else
        (is_watched ? (*jvm.jvmti)->SetFieldModificationWatch
                    : (*jvm.jvmti)->ClearFieldModificationWatch)(jvm.jvmti, field->object, field->field);
}

void request_set_plain(JNIEnv *env, struct request *request, bool is_plain) {
    if (request->is_plain == is_plain)
        return;
    request->is_plain = is_plain;
    generation++;
    void (*change)(jvmtiEvent, struct thread_state *) = is_plain ? event_switches_hold : event_switches_release;
    bool is_start = request->kind == JDWP_EVENT_THREAD_START;
    bool of_thread = is_start || request->kind == JDWP_EVENT_THREAD_DEATH;
    /* A field event that is on for one thread crashes HotSpot when another uses the field through JNI. */
    bool of_field = request_filter(request, JDWP_MODIFIER_FIELD_ONLY);
    if (of_field)
        set_field_watched(env, request);
    if (plain_events[request->kind])
        change(plain_events[request->kind], of_field || of_thread ? NULL : request->thread);
    if (of_thread && jvm.has_virtual_threads && !request_filter(request, JDWP_MODIFIER_PLATFORM_THREADS_ONLY) &&
        (!request->thread || request->thread->is_virtual))
        change(is_start ? EVENT_VIRTUAL_THREAD_START : EVENT_VIRTUAL_THREAD_END, NULL);
}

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
        return jvm_is_agent_thread(env, *object) ? JDWP_ERROR_INVALID_THREAD : JDWP_ERROR_NONE;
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

static enum jdwp_error resolve_filters(JNIEnv *env, const struct jdwp_request *wire, struct request *request) {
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

static void free_filters(JNIEnv *env, struct request *request) {
    for (size_t i = 0; i < request->filter_count; i++) {
        if (request->filters[i].object)
            JNI(DeleteGlobalRef, request->filters[i].object);
        free(request->filters[i].pattern);
    }
    free(request->filters);
    request->filters = NULL;
    request->filter_count = 0;
}

static enum jdwp_error check_is_servable(const struct request *request) {
    enum jdwp_modifier_kind needed;
    switch (request->kind) {
    case JDWP_EVENT_FRAME_POP:
    case JDWP_EVENT_CLASS_LOAD:
    case JDWP_EVENT_EXCEPTION_CATCH:
        return JDWP_ERROR_INVALID_EVENT_TYPE;
    case JDWP_EVENT_BREAKPOINT:
        needed = JDWP_MODIFIER_LOCATION_ONLY;
        break;
    case JDWP_EVENT_SINGLE_STEP:
        needed = JDWP_MODIFIER_STEP;
        break;
    case JDWP_EVENT_FIELD_ACCESS:
    case JDWP_EVENT_FIELD_MODIFICATION:
        needed = JDWP_MODIFIER_FIELD_ONLY;
        break;
    default:
        return JDWP_ERROR_NONE;
    }
    return request_filter(request, needed) ? JDWP_ERROR_NONE : JDWP_ERROR_ILLEGAL_ARGUMENT;
}

static enum jdwp_error plant_at_landmark(JNIEnv *env, struct request *request) {
    struct filter *location = request_filter(request, JDWP_MODIFIER_LOCATION_ONLY);
    struct method_code code = method_code_read(location->method);
    location->index = landmark_find(&code, request->landmark);
    method_code_free(&code);
    if (location->index < 0)
        return JDWP_ERROR_INVALID_LOCATION;
    return sites_add(env, location->method, location->index,
                     (struct site_use){.request = request, .role = SITE_BREAKPOINT});
}

static enum jdwp_error plant_breakpoint(JNIEnv *env, struct request *request) {
    const struct filter *location = request_filter(request, JDWP_MODIFIER_LOCATION_ONLY);
    const struct view *view = views_find_outdated(location->method);
    struct method_code current = method_code_read(location->method);
    const struct method_code *meant = view ? &view->code : &current;
    /* The VM would write its breakpoint into the middle of an instruction. */
    bool is_valid = bytecode_starts_instruction(meant->bytecode, location->index);
    request->landmark = landmark_at(meant, location->index);
    method_code_free(&current);
    return is_valid ? plant_at_landmark(env, request) : JDWP_ERROR_INVALID_LOCATION;
}

/* A condition is bound to the slots of one version of the code. */
static enum jdwp_error renew_condition(JNIEnv *env, struct request *request) {
    struct jdwp_reader source = {(const uint8_t *)request->condition_source.data, request->condition_source.length,
                                 false};
    struct arena arena = {0};
    struct condition *condition;
    enum jdwp_error error = condition_read(&source, &arena, &condition);
    arena_free(&arena);
    if (!error)
        condition_attach(env, condition, request);
    return error;
}

/* Threads that have hit the old code may still be using the old struct and its condition. */
static struct request *supersede(struct request *old) {
    struct request *request = memory_allocate(1, sizeof *request);
    memcpy(request, old, sizeof *request);
    request->references = 1;
    request->condition = NULL;
    map_put(&by_id, request->id, request);
    requests_of_kind(request->kind)->items[request->position] = request;
    old->is_cleared = old->is_superseded = true;
    old->filter_count = 0;
    old->passes = 0;
    requests_release(old);
    return request;
}

enum jdwp_error requests_move_breakpoint(JNIEnv *env, struct request *request) {
    sites_remove_all(request);
    generation++;
    /* The thread that has used it up is about to clear it. */
    if (request->is_expired)
        return JDWP_ERROR_NONE;
    request = supersede(request);
    enum jdwp_error error = plant_at_landmark(env, request);
    if (!error && request->condition_source.length && (error = renew_condition(env, request)))
        sites_remove_all(request);
    return error;
}

static enum jdwp_error activate(JNIEnv *env, struct request *request) {
    switch (request->kind) {
    case JDWP_EVENT_BREAKPOINT:
        return plant_breakpoint(env, request);
    case JDWP_EVENT_SINGLE_STEP:
        return steps_begin(env, request);
    default:
        return plans_begin(env, request);
    }
}

static void enlist(JNIEnv *env, struct request *request) {
    do
        last_id = last_id % INT32_MAX + 1;
    while (requests_find(last_id));
    map_put(&by_id, request->id = last_id, request);
    generation++;
    const struct filter *thread = request_filter(request, JDWP_MODIFIER_STEP);
    if (thread || (thread = request_filter(request, JDWP_MODIFIER_THREAD_ONLY))) {
        request->thread = suspension_state(env, thread->object);
        request->thread->request_count++;
    }
    request->position = requests_of_kind(request->kind)->count;
    VECTOR_PUSH(requests_of_kind(request->kind), request);
    if (request->kind == JDWP_EVENT_CLASS_PREPARE)
        prepare_index_add(request);
}

enum jdwp_error requests_add(JNIEnv *env, const struct jdwp_request *wire, int32_t *id) {
    struct request *request = memory_allocate(1, sizeof *request);
    *request = (struct request){.kind = wire->kind, .policy = wire->policy, .references = 1};
    /* No thread does the unloading, and the JDK's agent suspends nothing for it, whatever was asked. */
    if (wire->kind == JDWP_EVENT_CLASS_UNLOAD)
        request->policy = JDWP_SUSPEND_NONE;
    enum jdwp_error error = resolve_filters(env, wire, request);
    if (error || (error = check_is_servable(request))) {
        free_filters(env, request);
        free(request);
        return error;
    }
    enlist(env, request);
    *id = request->id;
    error = activate(env, request);
    if (error)
        requests_clear(env, request);
    return error;
}

void requests_clear(JNIEnv *env, struct request *request) {
    request->is_cleared = true;
    generation++;
    map_remove(&by_id, request->id);
    steps_end(request);
    plans_end(request);
    sites_remove_all(request);
    request_set_plain(env, request, false);
    if (request->kind == JDWP_EVENT_CLASS_PREPARE)
        prepare_index_remove(request);
    request_list *list = requests_of_kind(request->kind);
    list->items[request->position] = list->items[--list->count];
    list->items[request->position]->position = request->position;
    if (request->thread) {
        request->thread->request_count--;
        suspension_drop_if_unused(env, request->thread);
    }
    free_filters(env, request);
    buffer_free(&request->condition_source);
    requests_release(request);
}

void requests_clear_all(JNIEnv *env) {
    for (request_list *list = by_kind; list < by_kind + COUNT_OF(by_kind); list++) {
        while (list->count)
            requests_clear(env, *VECTOR_LAST(list));
        VECTOR_FREE(list);
    }
    map_free(&by_id);
}

void requests_release(struct request *request) {
    if (--request->references)
        return;
    condition_free(request->condition);
    free(request);
}
