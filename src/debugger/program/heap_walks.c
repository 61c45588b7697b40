#include "debugger/program/heap_walks.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/class_search.h"
#include "debugger/program/ending_threads.h"
#include "debugger/program/frames.h"
#include "debugger/program/objects.h"
#include "debugger/session/ask.h"

enum {
    LAST_RELEASE_KNOWN_SAFE = 21,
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

/* Appends to `carried`, unless it is NULL, the virtual threads that these threads carry. */
static struct error *find_builder(struct debugger *debugger, struct signs signs, const word_list *threads,
                                  word_list *carried, bool *is_building) {
    VECTOR_EACH (thread, threads)
        ask_frames(debugger, *thread);
    VECTOR_EACH (thread, threads) {
        uint64_t mounted = 0;
        struct jdwp_reader in;
        /* A thread that has ended, or has only just started, gives none. */
        await_if_any(debugger, ask_frames(debugger, *thread), &in);
        for (size_t left = jdwp_read_count(&in, FRAME_ENTRY_SIZE); left; left--) {
            struct jdwp_location location = frame_read(&in).location;
            if (is_in(signs.virtual_thread, "<init>", location) || is_in(signs.builders, "newVirtualThread", location))
                *is_building = true;
            else if (carried && is_in(signs.virtual_thread, "runContinuation", location))
                TRY(find_mounted(debugger, *thread, &mounted));
        }
        if (mounted)
            VECTOR_PUSH(carried, mounted);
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

struct error *heap_walk_check(struct debugger *debugger, const word_list *platform_threads, const char **obstacle) {
    *obstacle = NULL;
    if (!can_crash(debugger))
        return NULL;
    struct signs signs;
    TRY(find_sign(debugger, "Ljava/lang/VirtualThread;", &signs.virtual_thread));
    TRY(find_sign(debugger, "Ljava/lang/ThreadBuilders;", &signs.builders));
    word_list carried = {0};
    bool is_building = false;
    size_t unread = 0;
    struct error *error = find_builder(debugger, signs, platform_threads, &carried, &is_building);
    if (!error)
        error = threads_drop_ending(debugger, &carried, &unread);
    if (!error)
        error = find_builder(debugger, signs, &carried, NULL, &is_building);
    VECTOR_FREE(&carried);
    if (is_building)
        *obstacle = "a virtual thread is being created, so the JDK's agent would crash the JVM if it searched the heap "
                    "now; let the program run on, or use jloupe's agent";
    else if (unread)
        *obstacle = "this JDK's agent can crash the JVM if it searches the heap while other virtual threads are "
                    "running; stop at a quieter moment, or use jloupe's agent";
    return error;
}
