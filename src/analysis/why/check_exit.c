/* What keeps a JVM alive after main has returned. A server may well be meant to run on so. */
#include "analysis/waits/motion.h"
#include "analysis/waits/occupation.h"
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

void keepers_read(struct examination *examination) {
    const struct thread_dump *dump = examination->graph->dump;
    if (!has_main_returned(dump))
        return;
    VECTOR_EACH (thread, &dump->threads) {
        if (thread->kind == THREAD_PLATFORM && (thread->object || thread->priority) && !thread->is_daemon &&
            !string_equals(thread->name, "DestroyJavaVM"))
            VECTOR_PUSH(&examination->keepers, thread);
    }
    motion_mark_threads(examination->graph, examination->inspector, &examination->keepers);
}

struct network_use {
    bool listens, is_connected;
};

static struct network_use read_network_use(const struct surroundings *known) {
    struct network_use use = {!known->is_known, !known->is_known};
    VECTOR_EACH (file, &known->files) {
        const struct socket_facts *socket = file->process == known->survey.process && open_file_is_socket(file)
                                                ? surroundings_socket(known, file->inode)
                                                : NULL;
        if (!socket)
            continue;
        use.listens |= string_equals(socket->state, "LISTEN") || string_equals(socket->protocol, "udp");
        use.is_connected |= *socket->remote && string_equals(socket->state, "ESTABLISHED");
    }
    return use;
}

/* It waits for what comes from outside the JVM, as a server or a subscriber does. */
static bool may_serve(const struct wait *wait, const struct java_thread *thread, struct network_use use) {
    if (stack_find(thread->stack, SERVING_DEPTH, "java.awt.EventQueue", "getNextEvent"))
        return true;
    if (stack_find(thread->stack, SERVING_DEPTH, "sun.nio.ch.SelectorImpl", NULL) ||
        (thread->status == STATUS_RUNNABLE && wait->is_idle && !wait->thing))
        return use.listens || (use.is_connected && !thread->is_daemon);
    return thread_is_accepting(thread) || (wait->kind == WAIT_OUTSIDE && !thread->is_daemon);
}

static void report(struct examination *examination, const char *names) {
    const thread_list *keepers = &examination->keepers;
    struct arena *arena = examination->arena;
    struct finding seen = {.kind = FINDING_EXIT, .certainty = SEEN_ONCE, .threads = 1, .is_guess = true};
    bool is_one = keepers->count == 1, is_timed = false;
    VECTOR_EACH (keeper, keepers) {
        seen.identity += hash_word((*keeper)->id);
        is_timed |= thread_waits_timed(*keeper);
    }
    examination->needs_patience |= is_timed;
    struct finding *finding = finding_begin(examination, seen);
    if (!finding)
        return;
    finding->title = arena_printf(arena, "main has ended, and only the idle %s %s %s the JVM alive",
                                  is_one ? "thread" : "threads", names, is_one ? "keeps" : "keep");
    finding->explanation = arena_printf(
        arena,
        "A JVM ends once all of its threads but the daemons have. None of those is at work, and nothing waits for a "
        "connection.%s%s If the program is meant to run on like this, nothing is wrong.",
        examination->has_thread_died ? " A thread has died of an uncaught exception. If that was main, the program has "
                                       "failed, and its standard error or its log tells why."
                                     : "",
        is_timed ? " A wait has a time limit, as for a scheduled task or for an idle worker's end." : "");
    finding_add_groups(examination, finding, keepers, NULL);
    finding_advise(examination->diagnosis, finding,
                   "Shut down the executor or cancel the Timer when the work is done, or give it daemon threads.",
                   NULL);
}

/* Without the kernel's list of sockets, a thread that accepts or selects stands for a listener. */
static bool has_listener(const struct examination *examination, struct network_use use) {
    if (examination->diagnosis->surroundings.is_known)
        return use.listens;
    VECTOR_EACH (thread, &examination->graph->dump->threads) {
        if (thread_is_accepting(thread) || stack_find(thread->stack, SERVING_DEPTH, "sun.nio.ch.SelectorImpl", NULL))
            return true;
    }
    return false;
}

/* A subscriber or a batch may be meant to outlive main, but to a user who awaits the end it is the answer. */
static void note_keepers(struct examination *examination, const char *names) {
    const struct java_thread *busiest = examination->keepers.items[0];
    VECTOR_EACH (keeper, &examination->keepers)
        busiest = thread_occupation(*keeper) < thread_occupation(busiest) ? *keeper : busiest;
    struct arena *arena = examination->arena;
    bool is_one = examination->keepers.count == 1;
    check_note(examination->diagnosis, FINDING_EXIT, CHECK_PARTLY_DONE,
               arena_printf(arena, "main has ended, and %s %s the JVM alive, which listens on no socket; %s is %s",
                            names, is_one ? "keeps" : "keep", is_one ? "that thread" : phrase_thread(arena, busiest),
                            phrase_activity(arena, busiest)));
}

/* A scheduler's thread waits with a time limit only while a task is due. That task may be all that the program is for.
 */
static bool awaits_scheduled_task(const struct java_thread *thread) {
    return thread_waits_timed(thread) &&
           (stack_find(thread->stack, SERVING_DEPTH, "java.util.TimerThread", "mainLoop") ||
            stack_find(thread->stack, SERVING_DEPTH,
                       "java.util.concurrent.ScheduledThreadPoolExecutor$DelayedWorkQueue", "take"));
}

void check_exit(struct examination *examination) {
    const struct wait_graph *graph = examination->graph;
    if (!examination->keepers.count)
        return;
    struct network_use use = read_network_use(&examination->diagnosis->surroundings);
    bool runs_on = false, has_schedule = false;
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        runs_on |= may_serve(wait, thread, use) || (thread->kind == THREAD_VIRTUAL && !wait->is_idle);
    }
    VECTOR_EACH (keeper, &examination->keepers) {
        const struct wait *wait = wait_of(graph, *keeper);
        /* A framework's idle threads may wake to look for work that a main which has died never gave them. */
        if (examination->has_thread_died && thread_occupation(*keeper) == OCCUPATION_IDLE && !wait->owner)
            continue;
        has_schedule |= awaits_scheduled_task(*keeper);
        /* A selector wakes now and then with nothing to do. */
        runs_on |= !wait->is_idle || (wait->motion == MOTION_MOVED && (*keeper)->status != STATUS_RUNNABLE);
    }
    const char *names = phrase_threads(examination->arena, &examination->keepers);
    if (runs_on ? !has_listener(examination, use) : has_schedule)
        note_keepers(examination, names);
    else if (runs_on)
        check_note(examination->diagnosis, FINDING_EXIT, CHECK_CLEAR,
                   arena_printf(examination->arena, "main has returned, and the program runs on in %s", names));
    else
        report(examination, names);
}
