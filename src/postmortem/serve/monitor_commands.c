/* Who holds and who awaits monitors, by the locks of the thread dump. */
#include "postmortem/serve/backend.h"

static bool is_awaiting(const struct lock *lock) {
    return lock->kind == LOCK_ENTERING || lock->kind == LOCK_REENTERING || lock->kind == LOCK_WAITING;
}

static const struct lock *awaited_monitor(const struct java_thread *thread) {
    for (uint32_t i = 0; i < thread->lock_count; i++) {
        if (is_awaiting(&thread->locks[i]) && thread->locks[i].object)
            return &thread->locks[i];
    }
    return NULL;
}

/* A lock that the compiler has left out counts, as the program holds it. */
static bool is_owned(const struct java_thread *thread, const struct lock *lock) {
    if (lock->kind != LOCK_ELIMINATED)
        return lock->kind == LOCK_HELD && lock->object;
    const struct lock *awaited = awaited_monitor(thread);
    return lock->object && (!awaited || awaited->object != lock->object);
}

static enum jdwp_error owned_monitors(struct request *request) {
    const struct java_thread *thread = request->thread;
    struct map seen = {0};
    size_t place = jdwp_reserve_int(request->out);
    for (uint32_t i = 0; i < thread->lock_count; i++) {
        const struct lock *lock = &thread->locks[i];
        if (!is_owned(thread, lock) || map_get(&seen, lock->object))
            continue;
        map_put(&seen, lock->object, &seen);
        write_tagged_object(request, lock->object);
        if (request->call->command == JDWP_THREAD_OWNED_MONITORS_STACK_DEPTH_INFO)
            jdwp_write_int(request->out, (int32_t)lock->frame);
    }
    jdwp_patch_int(request->out, place, (int32_t)seen.count);
    map_free(&seen);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error contended_monitor(struct request *request) {
    const struct lock *lock = awaited_monitor(request->thread);
    bool counts = lock && (lock->kind != LOCK_WAITING || !request->vm->runtime.has.waiters_apart);
    write_tagged_object(request, counts ? lock->object : 0);
    return JDWP_ERROR_NONE;
}

static enum jdwp_error monitor_info(struct request *request) {
    uint64_t object = request->object.address, owner = 0;
    int32_t entries = 0;
    word_list waiters = {0};
    VECTOR_EACH (thread, &request->server->dump.threads) {
        for (uint32_t i = 0; object && i < thread->lock_count; i++) {
            const struct lock *lock = &thread->locks[i];
            if (lock->object != object)
                continue;
            if (is_owned(thread, lock)) {
                owner = thread->object;
                entries++;
            } else if (is_awaiting(lock) && thread->object) {
                VECTOR_PUSH(&waiters, thread->object);
            }
        }
    }
    jdwp_write_id(request->out, owner);
    jdwp_write_int(request->out, entries);
    write_ids(request->out, &waiters);
    VECTOR_FREE(&waiters);
    return JDWP_ERROR_NONE;
}

const struct handler_entry monitor_handlers[] = {
    {JDWP_THREAD_OWNED_MONITORS, SUBJECT_LIVE_THREAD, owned_monitors},
    {JDWP_THREAD_OWNED_MONITORS_STACK_DEPTH_INFO, SUBJECT_LIVE_THREAD, owned_monitors},
    {JDWP_THREAD_CURRENT_CONTENDED_MONITOR, SUBJECT_LIVE_THREAD, contended_monitor},
    {JDWP_OBJECT_MONITOR_INFO, SUBJECT_OBJECT, monitor_info},
    {0},
};
