/* An exiting JVM starts its shutdown hooks, and joins one after the other. */
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/signals/signals.h"

void hooks_read(struct wait_reader *reader) {
    struct arena *arena = reader->arena;
    VECTOR_EACH (thread, &reader->dump->threads) {
        struct thing *thing = wait_of(reader->graph, thread)->thing;
        if (!thing || thing->kind != WAIT_JOIN ||
            !stack_find(thread->stack, SIZE_MAX, "java.lang.ApplicationShutdownHooks", "runHooks"))
            continue;
        const struct java_thread *hook = thing->holders.items[0];
        const char *name = phrase_thread(arena, hook);
        thing->finding = FINDING_EXIT;
        thing->is_suspect = true;
        thing->is_telling = true;
        thing->details = "The JVM is exiting, and does not end before all of its shutdown hooks have.";
        if (stack_find(hook->stack, SIZE_MAX, "java.lang.Shutdown", "exit")) {
            thing->title = arena_printf(arena, "the shutdown hook %s called System.exit while the JVM exits", name);
            thing_advise(thing, "A hook must not call System.exit. Let it return, or call Runtime.halt.", NULL);
        } else {
            thing->description = arena_printf(arena, "the shutdown hook %s", name);
            thing_advise(thing, "Put a time limit on what the hook waits for.", NULL);
        }
    }
}

void hooks_outline(struct wait_reader *reader) {
    const struct java_thread *exiting = NULL, *second = NULL;
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (stack_find(thread->stack, SIZE_MAX, "java.lang.ApplicationShutdownHooks", "runHooks"))
            exiting = thread_waits_untimed(thread) ? thread : exiting;
        else if (stack_find(thread->stack, 1, "java.lang.Shutdown", "exit"))
            second = thread;
    }
    if (!exiting || wait_of(reader->graph, exiting)->thing)
        return;
    struct thing *thing = wait_graph_thing(reader->graph, WAIT_JOIN, (uintptr_t)exiting, NULL);
    reader_set_wait(reader, exiting, thing);
    thing->finding = FINDING_EXIT;
    thing->is_open = thing->is_suspect = thing->is_telling = true;
    thing->description = "a shutdown hook";
    thing->title = "The JVM cannot exit: it waits for a shutdown hook";
    thing->details = "The JVM does not end before all of its hooks have. Stacks do not tell which threads those are.";
    if (second)
        thing->title = arena_printf(reader->arena, "%s, and %s, which may be that hook, has called System.exit",
                                    thing->title, phrase_thread(reader->arena, second));
    thing_advise(thing, "A hook must not call System.exit, nor wait without a time limit.", NULL);
}
