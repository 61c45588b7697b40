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
