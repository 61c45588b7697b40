#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/ending_threads.h"
#include "debugger/program/thread_facts.h"
#include "debugger/program/thread_lists.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"

#include <unistd.h>

enum {
    SEARCH_BATCH = 8192,
    ENDING_MICROSECONDS = 50000,
};

static int compare_numbers(const void *a, const void *b) {
    return COMPARE(((const struct debugger_thread *)a)->number, ((const struct debugger_thread *)b)->number);
}

struct error *debugger_list_threads(struct debugger *debugger, struct arena *arena, struct debugger_threads *threads) {
    session_enter(debugger);
    word_list ids = {0};
    VECTOR_EACH (id, &debugger->recent_threads)
        VECTOR_PUSH(&ids, *id);
    VECTOR_EACH (id, &debugger->held_threads)
        VECTOR_PUSH(&ids, *id);
    size_t dropped = 0;
    struct error *error = threads_drop_ending(debugger, &ids, &dropped);
    /* Unless one is new, they all share the round trip of the list. */
    for (size_t i = 0; !error && !dropped && i < debugger->listed_threads.count; i++)
        ask_thread(debugger, &debugger->state, debugger->listed_threads.items[i]);
    if (!error)
        error = threads_of_platform(debugger, &ids);
    words_make_set(&ids);
    if (!error)
        error = threads_read(debugger, ids.items, ids.count, arena, threads);
    if (!error)
        VECTOR_SORT(threads, compare_numbers);
    VECTOR_FREE(&debugger->listed_threads);
    debugger->listed_threads = ids;
    return error;
}

struct error *debugger_describe_thread(struct debugger *debugger, uint64_t id, struct arena *arena,
                                       struct debugger_thread *thread) {
    session_enter(debugger);
    TRY(thread_read(debugger, &debugger->state, id, arena, thread));
    thread_remember(debugger, id);
    return NULL;
}

/* Appends those of the threads that have this number or name. A number is only looked for once. */
static struct error *search(struct debugger *debugger, const word_list *ids, const char *text, word_list *found) {
    bool is_number = string_is_number(text + (*text == '#'));
    int64_t number = strtoll(text + (*text == '#'), NULL, 10);
    struct reply **replies = arena_allocate(&debugger->state.arena, SEARCH_BATCH, sizeof *replies);
    for (size_t first = 0; first < ids->count && !(is_number && found->count); first += SEARCH_BATCH) {
        TRY(wire_check(&debugger->wire));
        struct cache batch = {0};
        size_t count = MIN_OF(ids->count - first, SEARCH_BATCH);
        for (size_t i = 0; i < count; i++) {
            uint64_t id = ids->items[first + i];
            replies[i] =
                is_number ? ask_thread_number(debugger, &batch, id) : SEND(debugger, &batch, JDWP_THREAD_NAME, ID(id));
        }
        struct jdwp_reader in;
        for (size_t i = 0; i < count; i++) {
            if (is_number
                    ? number && await_thread_number(debugger, replies[i]) == number
                    : await_if_any(debugger, replies[i], &in) && string_equals(read_text(&in, &batch.arena), text))
                VECTOR_PUSH(found, ids->items[first + i]);
        }
        cache_free(debugger, &batch);
    }
    return wire_check(&debugger->wire);
}

static struct error *search_everywhere(struct debugger *debugger, const char *text, word_list *ids, word_list *found) {
    /* The few come first, as there may be a million of the rest. */
    VECTOR_EACH (id, &debugger->named_threads)
        VECTOR_PUSH(ids, *id);
    VECTOR_EACH (id, &debugger->recent_threads)
        VECTOR_PUSH(ids, *id);
    TRY(threads_of_platform(debugger, ids));
    words_make_set(ids);
    TRY(search(debugger, ids, text, found));
    const char *warning = NULL;
    if (!found->count && debugger->has_virtual_threads) {
        ids->count = 0;
        TRY(threads_of_all_kinds(debugger, ids, &warning));
        TRY(search(debugger, ids, text, found));
    }
    if (found->count > 1)
        return error_new(ERROR_FAILED, "%zu threads are named \"%s\"; give the number of one", found->count, text);
    if (!found->count)
        return error_new(ERROR_NOT_FOUND, "there is no thread %s%s%s", text, warning ? ", but " : "",
                         warning ? warning : "");
    return NULL;
}

static struct error *check_can_be_asked(struct debugger *debugger, const char *text, word_list *found) {
    size_t dropped = 0;
    TRY(threads_drop_ending(debugger, found, &dropped));
    if (dropped && debugger->holds_jvm)
        return error_new(ERROR_FAILED,
                         "thread %s is a virtual thread that was running, and this JDK's agent can end the JVM when "
                         "asked about one; stop it at a breakpoint, or use jloupe's agent",
                         text);
    /* In a JVM that runs, a thread that was just ending is soon gone. */
    if (dropped)
        usleep(ENDING_MICROSECONDS);
    return NULL;
}

struct error *debugger_find_thread(struct debugger *debugger, const char *text, uint64_t *id) {
    session_enter(debugger);
    word_list ids = {0}, found = {0};
    struct error *error = search_everywhere(debugger, text, &ids, &found);
    *id = found.count ? found.items[0] : 0;
    if (!error)
        error = check_can_be_asked(debugger, text, &found);
    VECTOR_FREE(&ids);
    VECTOR_FREE(&found);
    return error;
}

struct error *debugger_hold_thread(struct debugger *debugger, uint64_t thread, bool is_held) {
    TRY(session_check_writable(debugger));
    session_enter(debugger);
    if (words_contain(&debugger->held_threads, thread) == is_held)
        return NULL;
    enum jdwp_command command = is_held ? JDWP_THREAD_SUSPEND : JDWP_THREAD_RESUME;
    TRY(await(debugger, SEND(debugger, &debugger->state, command, ID(thread)), NULL));
    /* Frame ids may change with the count. */
    cache_forget(&debugger->state);
    if (is_held)
        VECTOR_PUSH(&debugger->held_threads, thread);
    else
        words_remove(&debugger->held_threads, thread);
    return NULL;
}
