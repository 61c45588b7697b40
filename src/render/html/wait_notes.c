#include "render/html/wait_notes.h"

#include "analysis/phrases.h"

#include <string.h>

void wait_notes_start(struct wait_notes *notes, const struct wait_graph *graph) {
    *notes = (struct wait_notes){.graph = graph};
    VECTOR_EACH (each, &graph->things) {
        const struct thing *thing = *each;
        if (thing->kind == WAIT_JOIN || (!thing->waiters.count && !thing->backlog))
            continue;
        VECTOR_EACH (holder, &thing->holders) {
            struct wait_note *note = ARENA_NEW(&notes->arena, struct wait_note);
            *note = (struct wait_note){thing, map_get(&notes->held_by_thread, (uintptr_t)*holder)};
            map_put(&notes->held_by_thread, (uintptr_t)*holder, note);
        }
    }
}

/* Only what can be in the wait graph gets its address. The rest is then worded alike, and so takes little room. */
static const char *name_thing(struct arena *arena, const struct thing *thing, const char *name) {
    if (thing->party && !strstr(name, thing->party))
        return arena_printf(arena, "%s (%s)", name, thing->party);
    if (thing->object && !thing->party && (thing->owner || thing->ended_owner || thing->is_reported))
        return arena_printf(arena, "%s (0x%llx)", name, (unsigned long long)thing->object);
    return name;
}

const char *wait_notes_awaited(struct wait_notes *notes, const struct java_thread *thread) {
    const struct thing *thing = wait_of(notes->graph, thread)->thing;
    if (!thing || thing->kind == WAIT_JOIN ||
        !(thing->description || thing->owner || thing->ended_owner || thing->is_reported))
        return NULL;
    return arena_printf(&notes->arena, "Waits for %s.",
                        name_thing(&notes->arena, thing, phrase_thing(&notes->arena, thing)));
}

const struct wait_note *wait_notes_held(const struct wait_notes *notes, const struct java_thread *thread) {
    return map_get(&notes->held_by_thread, (uintptr_t)thread);
}

const char *wait_notes_word_held(struct wait_notes *notes, const struct wait_note *held) {
    const struct thing *thing = held->thing;
    const char *name = thing->queue_name ?: phrase_thing(&notes->arena, thing);
    return arena_printf(&notes->arena, "Holds up those who wait for %s.", name_thing(&notes->arena, thing, name));
}

void wait_notes_free(struct wait_notes *notes) {
    map_free(&notes->held_by_thread);
    arena_free(&notes->arena);
}
