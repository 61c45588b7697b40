/* The commands that steer a JVM. Those that leave it as it is succeed; one that would make it run fails. */
#include "jdwp/request.h"
#include "postmortem/serve/backend.h"

static enum jdwp_error accept_command(UNUSED struct request *request) {
    return JDWP_ERROR_NONE;
}

static enum jdwp_error dispose(struct request *request) {
    request->call->hangs_up = true;
    return JDWP_ERROR_NONE;
}

/* No event ever comes. A step is refused at once, as its debugger would wait for one. */
static enum jdwp_error set_request(struct request *request) {
    struct jdwp_request wanted;
    CHECK(jdwp_read_request(request->in, request->call->arena, &wanted));
    if (wanted.kind == JDWP_EVENT_SINGLE_STEP)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    struct session *session = request->session;
    session->last_request = session->last_request % INT32_MAX + 1;
    jdwp_write_int(request->out, session->last_request);
    return JDWP_ERROR_NONE;
}

/* What the specification gives for a thread that no event has stopped, which debuggers know how to tell their users. */
static enum jdwp_error invoke(UNUSED struct request *request) {
    return JDWP_ERROR_INVALID_THREAD;
}

int32_t suspend_count(const struct session *session, uint64_t thread) {
    const int32_t *own = map_get(&session->thread_suspensions, thread);
    return 1 + MAX_OF(session->vm_suspensions + (own ? *own : 0), 0);
}

/* A debugger may take back its own suspensions, and not the one that was there before it. */
static enum jdwp_error change_count(int32_t *count, bool suspends, bool may_resume) {
    enum {
        LIMIT = 1 << 24
    };
    if (!suspends && !may_resume)
        return JDWP_ERROR_NOT_IMPLEMENTED;
    *count = suspends ? MIN_OF(*count + 1, LIMIT) : *count - 1;
    return JDWP_ERROR_NONE;
}

static enum jdwp_error suspend_or_resume_all(struct request *request) {
    int32_t *count = &request->session->vm_suspensions;
    return change_count(count, request->call->command == JDWP_VM_SUSPEND, *count > 0);
}

static enum jdwp_error suspend_or_resume_thread(struct request *request) {
    struct session *session = request->session;
    int32_t *count = map_get(&session->thread_suspensions, request->object.id);
    if (!count)
        map_put(&session->thread_suspensions, request->object.id, count = ARENA_NEW(&session->arena, int32_t));
    return change_count(count, request->call->command == JDWP_THREAD_SUSPEND,
                        suspend_count(session, request->object.id) > 1);
}

const struct handler_entry control_handlers[] = {
    {JDWP_VM_DISPOSE, SUBJECT_NONE, dispose},
    {JDWP_VM_DISPOSE_OBJECTS, SUBJECT_NONE, accept_command},
    {JDWP_VM_HOLD_EVENTS, SUBJECT_NONE, accept_command},
    {JDWP_VM_RELEASE_EVENTS, SUBJECT_NONE, accept_command},
    {JDWP_VM_SET_DEFAULT_STRATUM, SUBJECT_NONE, accept_command},
    {JDWP_VM_SUSPEND, SUBJECT_NONE, suspend_or_resume_all},
    {JDWP_VM_RESUME, SUBJECT_NONE, suspend_or_resume_all},
    {JDWP_THREAD_SUSPEND, SUBJECT_THREAD, suspend_or_resume_thread},
    {JDWP_THREAD_RESUME, SUBJECT_THREAD, suspend_or_resume_thread},
    {JDWP_OBJECT_DISABLE_COLLECTION, SUBJECT_OBJECT, accept_command},
    {JDWP_OBJECT_ENABLE_COLLECTION, SUBJECT_NONE, accept_command},
    {JDWP_REQUEST_SET, SUBJECT_NONE, set_request},
    {JDWP_REQUEST_CLEAR, SUBJECT_NONE, accept_command},
    {JDWP_REQUEST_CLEAR_ALL_BREAKPOINTS, SUBJECT_NONE, accept_command},
    {JDWP_CLASS_INVOKE_METHOD, SUBJECT_NONE, invoke},
    {JDWP_CLASS_NEW_INSTANCE, SUBJECT_NONE, invoke},
    {JDWP_INTERFACE_INVOKE_METHOD, SUBJECT_NONE, invoke},
    {JDWP_OBJECT_INVOKE_METHOD, SUBJECT_NONE, invoke},
    {0},
};
