/* Waits for a lock whose owner the stacks do not name. */
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/locks/locks.h"
#include "base/cstring.h"

static const char *explain_absence(const struct thread_dump *dump, const struct thing *thing) {
    if (dump->lacks_threads)
        return "Its owner may be among the threads that the dump lacks.";
    if (thing->kind == WAIT_MONITOR)
        return "Its owner has just left it, or has entered it in native code.";
    if (dump->lacks_lock_owners)
        return "This dump does not name the owners of such locks; `jstack -l PID` does.";
    return strstr(thing->klass->name, "ReadWriteLock")
               ? "No thread has it for writing, so readers hold it, which a dump does not name. A writer that holds "
                 "the read lock itself waits for ever."
               : "No living thread owns it. It has just been released, or a thread has ended without unlocking it.";
}

static bool is_lock(const struct java_thread *thread, const struct lock *lock) {
    return lock->kind == LOCK_PARKING ? string_starts_with(lock->klass->name, "java.util.concurrent.locks.Reentrant")
                                      : lock->kind != LOCK_CLASS_INITIALIZATION && thread->status == STATUS_BLOCKED;
}

static void describe(struct wait_reader *reader, struct thing *thing) {
    struct arena *arena = reader->arena;
    thing->is_open = thing->is_suspect = true;
    thing->watch_seconds = OUTLINE_STILL_SECONDS;
    thing->details = explain_absence(reader->dump, thing);
    thing->title = arena_printf(arena, "%s %s for %s whose holder %s", phrase_threads(arena, &thing->waiters),
                                thing->waiters.count == 1 ? "waits" : "wait", phrase_thing(arena, thing),
                                thing->kind == WAIT_LOCK && reader->dump->lacks_lock_owners
                                    ? "the dump does not name, as `jstack -l` would"
                                    : "the dump does not name");
    thing_advise(thing, "Run `jloupe why` on the process or a core, which tell every holder.", NULL);
}

/* Before JDK 12, a thread that waits for a class is RUNNABLE, and yet "in Object.wait()". */
static bool awaits_unknown_class(const struct java_thread *thread) {
    return thread->status == STATUS_RUNNABLE && thread->stack->count &&
           string_equals(thread_activity(thread), "in Object.wait()") &&
           !stack_find(thread->stack, 1, "java.lang.Object", NULL);
}

/* The things from `first_unnamed` on have no known holder, so a circle may go through them. */
static void note_open_chain(struct wait_reader *reader, const struct thing *thing, size_t first_unnamed) {
    const struct thing *next = thing->holders.count ? wait_of(reader->graph, thing->holders.items[0])->thing : NULL;
    if (next && next->index >= first_unnamed)
        reader->graph->doubts[WAIT_LOCK] =
            arena_printf(reader->arena, "%s, and holds a lock that others wait for", next->title);
}

void locks_outline(struct wait_reader *reader) {
    size_t first = reader->graph->things.count;
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct lock *lock = thread_awaited_lock(thread);
        if (wait_of(reader->graph, thread)->thing)
            continue;
        if ((lock && lock->kind == LOCK_CLASS_INITIALIZATION) || awaits_unknown_class(thread))
            reader->graph->doubts[WAIT_CLASS] =
                arena_printf(reader->arena, "%s waits for a class whose initializing thread the dump does not name",
                             phrase_thread(reader->arena, thread));
        if (!lock || !lock->klass || !is_lock(thread, lock) || thread_is_accepting(thread))
            continue;
        struct thing *thing =
            wait_graph_thing(reader->graph, lock->kind == LOCK_PARKING ? WAIT_LOCK : WAIT_MONITOR, lock->object, NULL);
        thing->object = lock->object;
        thing->klass = lock->klass;
        thing->mirrored = lock->mirrored;
        reader_set_wait(reader, thread, thing);
        VECTOR_PUSH(&thing->waiters, thread);
    }
    for (size_t i = first; i < reader->graph->things.count; i++)
        describe(reader, reader->graph->things.items[i]);
    for (size_t i = 0; i < first; i++)
        note_open_chain(reader, reader->graph->things.items[i], first);
}
