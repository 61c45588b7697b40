/* What threads hold and wait for. */
#include "debugger/host/host.h"
#include "debugger/host/reading.h"
#include "debugger/link/replies.h"
#include "debugger/program/objects.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "debugger/threads.h"

static struct reply *ask_owned(struct debugger *debugger, uint64_t thread) {
    return ASK(debugger, &debugger->state, JDWP_THREAD_OWNED_MONITORS_STACK_DEPTH_INFO, ID(thread));
}

static struct reply *ask_contended(struct debugger *debugger, uint64_t thread) {
    return ASK(debugger, &debugger->state, JDWP_THREAD_CURRENT_CONTENDED_MONITOR, ID(thread));
}

/* A class's monitor is known by the class. */
static struct error *name_lock(struct debugger *debugger, struct jdwp_value lock, struct arena *arena,
                               const char **text) {
    if (lock.tag != JDWP_TAG_CLASS_OBJECT)
        return host_identity(debugger, lock.bits, arena, text);
    *text = arena_printf(arena, "%s", host_brief(debugger, value_from_jdwp(debugger, lock)));
    return NULL;
}

static struct error *read_held(struct debugger *debugger, struct arena *arena, struct debugger_locks *locks) {
    struct jdwp_reader in;
    TRY(await(debugger, ask_owned(debugger, locks->thread.id), &in));
    locks->held_count = jdwp_read_count(&in, 1 + JDWP_ID_SIZE + 4);
    locks->held = arena_allocate(arena, locks->held_count, sizeof *locks->held);
    for (size_t i = 0; i < locks->held_count; i++) {
        TRY(name_lock(debugger, jdwp_read_value(&in), arena, &locks->held[i].object));
        locks->held[i].depth = jdwp_read_int(&in);
    }
    return check_read(&in);
}

/* The JVM may not name an owner that is a virtual thread, so those at hand are asked first. */
static uint64_t find_owner(struct debugger *debugger, struct debugger_threads threads, uint64_t monitor) {
    struct jdwp_reader in;
    for (size_t i = 0; i < threads.count; i++) {
        /* One that cannot be asked is left to the question below. */
        await_if_any(debugger, ask_owned(debugger, threads.items[i].id), &in);
        for (size_t left = jdwp_read_count(&in, 1 + JDWP_ID_SIZE + 4); left; left--) {
            if (jdwp_read_value(&in).bits == monitor)
                return threads.items[i].id;
            jdwp_read_int(&in);
        }
    }
    /* The lock is shown without an owner if this fails. */
    await_if_any(debugger, ASK(debugger, &debugger->state, JDWP_OBJECT_MONITOR_INFO, ID(monitor)), &in);
    return jdwp_read_id(&in);
}

static struct error *read_awaited(struct debugger *debugger, struct debugger_threads threads, struct arena *arena,
                                  struct debugger_locks *locks) {
    struct jdwp_reader in;
    TRY(await(debugger, ask_contended(debugger, locks->thread.id), &in));
    struct jdwp_value lock = jdwp_read_value(&in);
    uint64_t owner = 0;
    /* Up to JDK 22 a thread in Object.wait() also counts as contending, though it wants no lock yet. */
    if (lock.bits && strcmp(locks->thread.state, "blocked") == 0) {
        owner = find_owner(debugger, threads, lock.bits);
    } else {
        struct expr_value blocker, exclusive;
        TRY(object_field(debugger, locks->thread.id, "parkBlocker", &blocker));
        TRY(object_field(debugger, blocker.object, "exclusiveOwnerThread", &exclusive));
        /* Only what can be owned is a lock. Idle threads park on conditions and pools. */
        lock = (struct jdwp_value){JDWP_TAG_OBJECT, exclusive.kind == EXPR_OBJECT ? blocker.object : 0};
        owner = exclusive.object;
    }
    if (lock.bits)
        TRY(name_lock(debugger, lock, arena, &locks->awaited));
    if (!owner)
        return NULL;
    locks->owner = ARENA_NEW(arena, struct debugger_thread);
    return debugger_describe_thread(debugger, owner, arena, locks->owner);
}

struct error *debugger_locks(struct debugger *debugger, struct debugger_threads threads, struct arena *arena,
                             struct debugger_locks **locks) {
    if (debugger->is_stopped)
        session_hold(debugger);
    if (!debugger->holds_jvm)
        return error_new(ERROR_FAILED, "the program is running; stop it first");
    TRY(host_enter(debugger, (struct debugger_frame){0}, false, NULL));
    *locks = arena_allocate(arena, threads.count, sizeof **locks);
    for (size_t i = 0; i < threads.count; i++) {
        ask_owned(debugger, threads.items[i].id);
        ask_contended(debugger, threads.items[i].id);
    }
    for (size_t i = 0; i < threads.count; i++) {
        (*locks)[i].thread = threads.items[i];
        TRY(read_held(debugger, arena, &(*locks)[i]));
        TRY(read_awaited(debugger, threads, arena, &(*locks)[i]));
    }
    return NULL;
}
