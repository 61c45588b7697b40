/* What keeps a JVM alive after main has returned. A server may well be meant to run on so. */
#include "analysis/why/examination.h"
#include "base/cstring.h"

enum {
    SERVING_DEPTH = 16
};

/* The launcher attaches main's thread again under this name, and waits in it for the others. */
static bool has_main_returned(const struct thread_dump *dump) {
    bool is_waiting = false;
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->kind != THREAD_PLATFORM)
            break;
        if (stack_find(thread->stack, SIZE_MAX, "java.lang.Shutdown", NULL))
            return false;
        is_waiting |= string_equals(thread->name, "DestroyJavaVM");
    }
    return is_waiting;
}

static bool is_keeper(const struct java_thread *thread) {
    return thread->kind == THREAD_PLATFORM && thread->object && !thread->is_daemon &&
           !string_equals(thread->name, "DestroyJavaVM");
}

/* It waits for what comes from outside the JVM, as a server or a client that listens does. */
static bool may_serve(const struct java_thread *thread) {
    return thread_is_accepting(thread) || stack_find(thread->stack, SERVING_DEPTH, "sun.nio.ch.SelectorImpl", NULL) ||
           (thread->status == STATUS_RUNNABLE && !thread->is_daemon && stack_top_java_frame(thread->stack));
}

static void report(struct examination *examination, const thread_list *keepers, const char *names) {
    struct arena *arena = examination->arena;
    struct finding seen = {.kind = FINDING_EXIT, .certainty = SEEN_ONCE, .threads = 1, .is_guess = true};
    VECTOR_EACH (keeper, keepers)
        seen.identity += hash_word((*keeper)->id);
    struct finding *finding = finding_begin(examination, seen);
    if (!finding)
        return;
    bool is_one = keepers->count == 1;
    finding->title =
        arena_printf(arena, "main has ended, and only the idle %s %s the JVM alive",
                     arena_printf(arena, is_one ? "thread %s" : "threads %s", names), is_one ? "keeps" : "keep");
    finding->explanation =
        "A JVM ends once all of its threads but the daemons have. No thread is at work or waits for a "
        "connection. If the program is meant to run on like this, nothing is wrong.";
    finding_add_groups(examination, finding, keepers, NULL);
    finding_advise(examination->diagnosis, finding,
                   "Shut down the executor or cancel the Timer when the work is done, or give it daemon threads.",
                   NULL);
}

void check_exit(struct examination *examination) {
    const struct wait_graph *graph = examination->graph;
    if (!has_main_returned(graph->dump))
        return;
    thread_list keepers = {0};
    bool is_alive = false;
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        is_alive |= may_serve(thread) || (thread->kind == THREAD_VIRTUAL && !wait->is_idle);
        if (!is_keeper(thread))
            continue;
        VECTOR_PUSH(&keepers, thread);
        is_alive |= !wait->is_idle || wait->motion == MOTION_MOVED;
    }
    const char *names = keepers.count ? phrase_threads(examination->arena, &keepers) : NULL;
    if (names && is_alive)
        check_note(examination->diagnosis, FINDING_EXIT, CHECK_CLEAR,
                   arena_printf(examination->arena, "main has returned, and the program runs on in %s", names));
    else if (names)
        report(examination, &keepers, names);
    VECTOR_FREE(&keepers);
}
