/* Mutexes of the C library that a native method waits for. The JVM knows nothing of them, but glibc notes the owner. */
#include "analysis/waits/frames.h"
#include "analysis/waits/outside/private.h"

static const struct blocked_call *mutex_call_of(const struct surroundings *known, const struct java_thread *thread) {
    if (thread->status != STATUS_RUNNABLE || thread->kind == THREAD_NATIVE ||
        (thread->kind == THREAD_PLATFORM && thread->partner))
        return NULL;
    const struct java_thread *runner = thread->kind == THREAD_VIRTUAL ? thread->partner : thread;
    const struct blocked_call *call = runner ? surroundings_call(known, runner->target_id) : NULL;
    if (!call || call->kind != CALL_MUTEX)
        return NULL;
    const struct stack_frame *top = stack_top_java_frame(thread->stack);
    return top && top->location->method->access & ACC_NATIVE ? call : NULL;
}

/* A mutex knows only the carrier of a virtual thread. */
static const struct java_thread *find_owner(const struct thread_dump *dump, int64_t native_id) {
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->kind == THREAD_PLATFORM && thread->native_id == native_id)
            return thread->partner ?: thread;
    }
    return NULL;
}

static void describe(struct outside *outside, const struct blocked_call *call, struct thing *thing) {
    const struct java_thread *owner = find_owner(outside->reader->dump, call->mutex_owner);
    thing->finding = FINDING_LOCK_QUEUE;
    thing->watch_seconds = STILL_SECONDS;
    thing->description = "a native mutex";
    if (owner) {
        thing->relation = "held by";
        thing_add_holder(thing, owner);
        /* Then it has left the native code, or has called back into Java. */
        thing->is_bottleneck = owner->status != STATUS_RUNNABLE;
    } else {
        thing->is_suspect = true;
        thing->description =
            arena_printf(outside->arena, "a native mutex of thread %d, which has ended or is no Java thread",
                         (int)call->mutex_owner);
    }
    thing_advise(thing, "See the native frames that take the mutex:", "stack --mixed %s");
}

void native_mutexes_add_things(struct outside *outside) {
    VECTOR_EACH (thread, &outside->reader->dump->threads) {
        const struct blocked_call *call = mutex_call_of(outside->known, thread);
        if (!call || wait_of(outside->reader->graph, thread)->thing)
            continue;
        uint64_t identity = outside_key("mutex", "") + hash_word(call->mutex) + call->mutex_owner;
        struct thing *thing = outside_await(outside, &(struct io_wait){.thread = thread}, identity);
        if (thing)
            describe(outside, call, thing);
    }
}
