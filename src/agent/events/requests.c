#include "agent/events/requests.h"

#include "agent/gate/gate.h"
#include "agent/state/event_switches.h"
#include "agent/state/suspension.h"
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

void requests_note_change(void) {
    generation++;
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
    bool is_access = request->kind == JDWP_EVENT_FIELD_ACCESS;
    if (!is_watched) {
        TOLERATE(is_access ? JVMTI(ClearFieldAccessWatch, field->object, field->field)
                           : JVMTI(ClearFieldModificationWatch, field->object, field->field),
                 "an event that no request matches is dropped");
        return;
    }
    jvmtiError error = is_access ? JVMTI(SetFieldAccessWatch, field->object, field->field)
                                 : JVMTI(SetFieldModificationWatch, field->object, field->field);
    if (error != JVMTI_ERROR_DUPLICATE)
        jvm_warn_if_failed(error, "a watchpoint will miss events");
}

void request_set_plain(JNIEnv *env, struct request *request, bool is_plain) {
    GATE_ASSERT_LOCKED();
    if (request->is_plain == is_plain)
        return;
    request->is_plain = is_plain;
    LOG("request %d turns its plain event %s", request->id, is_plain ? "on" : "off");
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

/* Threads that have hit the old code may still be using the old struct and its condition. */
struct request *requests_supersede(struct request *old) {
    GATE_ASSERT_LOCKED();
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

void requests_enlist(JNIEnv *env, struct request *request) {
    GATE_ASSERT_LOCKED();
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
}

void requests_discard(JNIEnv *env, struct request *request) {
    free_filters(env, request);
    free(request);
}

void requests_clear(JNIEnv *env, struct request *request) {
    GATE_ASSERT_LOCKED();
    LOG("request %d is cleared", request->id);
    request->is_cleared = true;
    generation++;
    map_remove(&by_id, request->id);
    request->deactivate(env, request);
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
    if (request->condition)
        request->free_condition(request->condition);
    free(request);
}
