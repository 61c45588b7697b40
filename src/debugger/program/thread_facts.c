#include "debugger/program/thread_facts.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/class_search.h"
#include "debugger/session/ask.h"

enum {
    MOST_RECENT_THREADS = 64
};

const char *thread_status_name(enum jdwp_thread_status status) {
    static const char *const names[] = {"ended", "running", "sleeping", "blocked", "waiting"};
    return status >= 0 && (size_t)status < COUNT_OF(names) ? names[status] : "new";
}

struct reply *ask_thread_number(struct debugger *debugger, struct cache *cache, uint64_t id) {
    if (!debugger->thread_number) {
        struct class *class = NULL;
        /* Without the field a thread has no number, and the next one asks again. */
        error_free(class_named(debugger, "Ljava/lang/Thread;", NULL, &class));
        error_free(class_field(debugger, class, "tid", &debugger->thread_number));
    }
    const struct expr_member *field = debugger->thread_number;
    return field ? ASK(debugger, cache, JDWP_OBJECT_GET_VALUES, ID(id), INT(1), ID(field->id)) : NULL;
}

int64_t await_thread_number(struct debugger *debugger, struct reply *reply) {
    struct jdwp_reader in;
    return reply && await_if_any(debugger, reply, &in) && jdwp_read_int(&in) ? (int64_t)jdwp_read_value(&in).bits : 0;
}

void ask_thread(struct debugger *debugger, struct cache *cache, uint64_t id) {
    ASK(debugger, cache, JDWP_THREAD_NAME, ID(id));
    ASK(debugger, cache, JDWP_THREAD_STATUS, ID(id));
    if (debugger->has_virtual_threads)
        ASK(debugger, cache, JDWP_THREAD_IS_VIRTUAL, ID(id));
    ask_thread_number(debugger, cache, id);
}

struct error *thread_read(struct debugger *debugger, struct cache *cache, uint64_t id, struct arena *arena,
                          struct debugger_thread *thread) {
    ask_thread(debugger, cache, id);
    struct jdwp_reader name, status, kind;
    TRY(await(debugger, ASK(debugger, cache, JDWP_THREAD_NAME, ID(id)), &name));
    TRY(await(debugger, ASK(debugger, cache, JDWP_THREAD_STATUS, ID(id)), &status));
    *thread = (struct debugger_thread){
        .id = id,
        .number = await_thread_number(debugger, ask_thread_number(debugger, cache, id)),
        .name = read_text(&name, arena),
        .state = thread_status_name(jdwp_read_int(&status)),
        .is_virtual = debugger->has_virtual_threads &&
                      await_if_any(debugger, ASK(debugger, cache, JDWP_THREAD_IS_VIRTUAL, ID(id)), &kind) &&
                      jdwp_read_byte(&kind),
        .is_held = words_contain(&debugger->held_threads, id),
    };
    TRY(check_read(&name));
    return check_read(&status);
}

struct error *threads_read(struct debugger *debugger, const uint64_t *ids, size_t count, struct arena *arena,
                           struct debugger_threads *threads) {
    *threads = (struct debugger_threads){arena_allocate(arena, count, sizeof *threads->items), 0};
    for (size_t i = 0; i < count; i++)
        ask_thread(debugger, &debugger->state, ids[i]);
    for (size_t i = 0; i < count; i++) {
        struct debugger_thread *thread = &threads->items[threads->count];
        struct error *error = thread_read(debugger, &debugger->state, ids[i], arena, thread);
        if (error && (debugger->wire.failure || debugger->wire.is_stalled))
            return error;
        threads->count += !error && !string_equals(thread->state, "ended");
        error_free(error); /* It has ended since it was listed. */
    }
    return NULL;
}

void thread_remember(struct debugger *debugger, uint64_t id) {
    word_list *recent = &debugger->recent_threads;
    if (!words_remove(recent, id) && recent->count == MOST_RECENT_THREADS)
        words_remove(recent, recent->items[0]);
    VECTOR_PUSH(recent, id);
}
