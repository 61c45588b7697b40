#include "agent/activation/activation.h"

#include "agent/activation/modifiers.h"
#include "agent/conditions/conditions.h"
#include "agent/events/event_log.h"
#include "agent/events/prepare_index.h"
#include "agent/events/sites.h"
#include "agent/fast/plans.h"
#include "agent/jvm/members.h"
#include "agent/stepping/steps.h"
#include "agent/tables/views.h"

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

enum jdwp_error activation_watch_loops(JNIEnv *env, struct request *request) {
    const struct filter *location = request_filter(request, JDWP_MODIFIER_LOCATION_ONLY);
    JVMTI_OWNED struct bytecode code = members_bytecode(location->method);
    uint8_t *edges = bytecode_loop_edges(code, location->index);
    enum jdwp_error error = JDWP_ERROR_NONE;
    for (size_t index = 0; edges && index < code.size && !error; index++) {
        enum site_role role = edges[index] & BYTECODE_JUMPS_BACK ? SITE_JUMPS_BACK : SITE_LEAVES_LOOP;
        if (edges[index])
            error =
                sites_add(env, location->method, (jlocation)index, (struct site_use){.request = request, .role = role});
    }
    free(edges);
    request->is_once_per_call = true;
    return error;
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

enum jdwp_error activation_move_breakpoint(JNIEnv *env, struct request *request) {
    sites_remove_all(request);
    requests_note_change();
    /* The thread that has used it up is about to clear it. */
    if (request->is_expired)
        return JDWP_ERROR_NONE;
    request = requests_supersede(request);
    enum jdwp_error error = plant_at_landmark(env, request);
    if (!error && request->is_once_per_call)
        error = activation_watch_loops(env, request);
    if (!error && request->condition_source.length)
        error = renew_condition(env, request);
    if (error)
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

static void deactivate(JNIEnv *env, struct request *request) {
    steps_end(request);
    plans_end(request);
    sites_remove_all(request);
    request_set_plain(env, request, false);
    if (request->kind == JDWP_EVENT_CLASS_PREPARE)
        prepare_index_remove(request);
}

enum jdwp_error activation_add_request(JNIEnv *env, const struct jdwp_request *wire, int32_t *id) {
    struct request *request = memory_allocate(1, sizeof *request);
    *request = (struct request){.kind = wire->kind, .policy = wire->policy, .references = 1, .deactivate = deactivate};
    /* No thread does the unloading, and the JDK's agent suspends nothing for it, whatever was asked. */
    if (wire->kind == JDWP_EVENT_CLASS_UNLOAD)
        request->policy = JDWP_SUSPEND_NONE;
    enum jdwp_error error = modifiers_resolve(env, wire, request);
    if (error || (error = check_is_servable(request))) {
        requests_discard(env, request);
        return error;
    }
    requests_enlist(env, request);
    if (request->kind == JDWP_EVENT_CLASS_PREPARE)
        prepare_index_add(request);
    *id = request->id;
    error = activate(env, request);
    if (error)
        requests_clear(env, request);
    else if (log_is_on())
        event_log_request(env, request);
    return error;
}
