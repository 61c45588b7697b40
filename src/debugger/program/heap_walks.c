#include "debugger/program/heap_walks.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/class_search.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/program/thread_facts.h"
#include "debugger/program/thread_lists.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"

#include <inttypes.h>
#include <unistd.h>

enum {
    LAST_RELEASE_KNOWN_SAFE = 21,
    ATTEMPTS = 20,
    MICROSECONDS_BETWEEN_ATTEMPTS = 5000,
};

/* Without a walk, a thread that is being built shows only in the stack of the one that builds it. */
struct signs {
    struct class *virtual_thread, *builders;
};

static bool is_in(const struct class *class, const char *method_name, struct jdwp_location location) {
    const struct expr_member *method =
        class && location.type == class->base.id ? class_method(class, location.method) : NULL;
    return method && string_equals(method->name, method_name);
}

/* Gives 0 if the carrier is between two virtual threads. */
static struct error *find_mounted(struct debugger *debugger, uint64_t carrier, uint64_t *mounted) {
    static const char *const path[] = {"cont", "target", "val$vthread"};
    *mounted = carrier;
    for (size_t i = 0; i < COUNT_OF(path); i++) {
        struct expr_value value;
        TRY(object_field(debugger, *mounted, path[i], &value));
        *mounted = value.kind == EXPR_OBJECT ? value.object : 0;
    }
    return NULL;
}

/* Appends to the threads those that they carry. */
static struct error *find_builder(struct debugger *debugger, struct signs signs, word_list *threads,
                                  uint64_t *builder) {
    VECTOR_EACH (thread, threads)
        ask_frames(debugger, *thread);
    for (size_t i = 0, listed = threads->count; i < threads->count && !*builder; i++) {
        uint64_t thread = threads->items[i], mounted = 0;
        struct jdwp_reader in;
        /* A thread that has ended, or has only just started, gives none. */
        await_if_any(debugger, ask_frames(debugger, thread), &in);
        for (size_t left = jdwp_read_count(&in, FRAME_ENTRY_SIZE); left; left--) {
            struct jdwp_location location = frame_read(&in).location;
            if (is_in(signs.virtual_thread, "<init>", location) || is_in(signs.builders, "newVirtualThread", location))
                *builder = thread;
            else if (i < listed && is_in(signs.virtual_thread, "runContinuation", location))
                TRY(find_mounted(debugger, thread, &mounted));
        }
        if (mounted)
            VECTOR_PUSH(threads, mounted);
    }
    return wire_check(&debugger->wire);
}

static struct error *find_sign(struct debugger *debugger, const char *signature, struct class **class) {
    TRY(class_named(debugger, signature, NULL, class));
    return *class ? class_load_methods(debugger, *class) : NULL;
}

static bool can_crash(const struct debugger *debugger) {
    return !debugger->facts.has_our_agent && debugger->release > LAST_RELEASE_KNOWN_SAFE;
}

struct error *heap_walk_check(struct debugger *debugger, const char **obstacle) {
    *obstacle = NULL;
    if (!can_crash(debugger))
        return NULL;
    struct signs signs;
    TRY(find_sign(debugger, "Ljava/lang/VirtualThread;", &signs.virtual_thread));
    TRY(find_sign(debugger, "Ljava/lang/ThreadBuilders;", &signs.builders));
    word_list threads = {0};
    uint64_t builder = 0;
    struct error *error = threads_of_platform(debugger, &threads);
    if (!error)
        error = find_builder(debugger, signs, &threads, &builder);
    VECTOR_FREE(&threads);
    if (error || !builder)
        return error;
    struct debugger_thread facts;
    TRY(thread_read(debugger, &debugger->state, builder, &debugger->state.arena, &facts));
    *obstacle = arena_printf(&debugger->state.arena,
                             "thread %" PRId64 " is creating a virtual thread, so the JDK's agent would crash the JVM "
                             "if it searched the heap now; let the program run on, or use jloupe's agent",
                             facts.number);
    return NULL;
}

struct error *heap_walk_hold(struct debugger *debugger, const char **obstacle) {
    for (int attempt = 1;; attempt++) {
        session_hold(debugger);
        TRY(heap_walk_check(debugger, obstacle));
        if (!*obstacle || attempt == ATTEMPTS)
            return NULL;
        session_release(debugger);
        if (debugger->holds_jvm)
            return NULL;
        wire_flush(&debugger->wire);
        usleep(MICROSECONDS_BETWEEN_ATTEMPTS);
    }
}
