#include "debugger/program/thread_lists.h"

#include "debugger/link/replies.h"
#include "debugger/program/class_search.h"
#include "debugger/program/heap_walks.h"
#include "debugger/program/tracked_threads.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

#include <assert.h>

enum {
    /* A count, a kind, a status and two more counts. */
    SMALLEST_GROUP = 17,
    MOST_LISTED = 1000,
    /* The JDK's agent takes longer for each thread the more of them it knows. */
    MOST_WITHOUT_AGENT = 20000,
};

/* Appends the ids that a reply lists: a count, and then each with a tag or without. */
static struct error *await_ids(struct debugger *debugger, struct reply *reply, bool has_tags, word_list *ids) {
    struct jdwp_reader in;
    TRY(await(debugger, reply, &in));
    for (size_t left = jdwp_read_count(&in, JDWP_ID_SIZE + has_tags); left; left--) {
        jdwp_read_bytes(&in, has_tags);
        VECTOR_PUSH(ids, jdwp_read_id(&in));
    }
    return check_read(&in);
}

void raw_groups_free(raw_groups *groups) {
    VECTOR_EACH (group, groups)
        VECTOR_FREE(&group->threads);
    VECTOR_FREE(groups);
}

/* Frees the groups. */
static void take_threads(raw_groups *groups, bool with_virtual, word_list *ids) {
    VECTOR_EACH (group, groups) {
        for (size_t i = 0; i < group->threads.count && (with_virtual || !group->is_virtual); i++)
            VECTOR_PUSH(ids, group->threads.items[i]);
    }
    raw_groups_free(groups);
}

struct error *threads_group_in_server(struct debugger *debugger, size_t depth, size_t threads, raw_groups *groups) {
    assert(debugger->features & JDWP_FEATURE_STACK_GROUPS);
    struct jdwp_reader in;
    TRY(await(debugger,
              ASK(debugger, &debugger->state, JDWP_JLOUPE_STACK_GROUPS, INT(MIN_OF(depth, INT32_MAX)),
                  INT(MIN_OF(threads, INT32_MAX))),
              &in));
    for (size_t left = jdwp_read_count(&in, SMALLEST_GROUP); left; left--) {
        struct raw_group group = {.thread_count = (uint32_t)jdwp_read_int(&in), .order = groups->count};
        group.is_virtual = jdwp_read_byte(&in);
        group.status = jdwp_read_int(&in);
        group.locations.left = jdwp_read_count(&in, LOCATION_SIZE) * LOCATION_SIZE;
        group.locations.next = jdwp_read_bytes(&in, group.locations.left);
        for (size_t named = jdwp_read_count(&in, JDWP_ID_SIZE); named; named--)
            VECTOR_PUSH(&group.threads, jdwp_read_id(&in));
        VECTOR_PUSH(groups, group);
    }
    return check_read(&in);
}

static struct error *find_virtual_in_heap(struct debugger *debugger, word_list *ids, const char **warning) {
    struct class *class;
    const char *obstacle;
    TRY(class_named(debugger, "Ljava/lang/VirtualThread;", NULL, &class));
    if (!class)
        return NULL;
    TRY(heap_walk_check(debugger, ids, &obstacle));
    if (obstacle) {
        *warning = arena_printf(&debugger->state.arena, "the virtual threads were not read: %s", obstacle);
        return NULL;
    }
    return await_ids(
        debugger, ASK(debugger, &debugger->state, JDWP_TYPE_INSTANCES, ID(class->base.id), INT(MOST_WITHOUT_AGENT + 1)),
        true, ids);
}

/* JDWP lists only the platform threads, which `ids` has already. */
static struct error *find_virtual(struct debugger *debugger, word_list *ids, const char **warning) {
    size_t most = ids->count + MOST_WITHOUT_AGENT;
    bool is_tracked;
    TRY(threads_find_tracked(debugger, MOST_WITHOUT_AGENT, ids, &is_tracked));
    if (!is_tracked)
        TRY(find_virtual_in_heap(debugger, ids, warning));
    if (ids->count > most) {
        ids->count = most;
        *warning =
            arena_printf(&debugger->state.arena,
                         "only %d of the virtual threads were read; for all, use jloupe's agent or `jloupe stack`",
                         MOST_WITHOUT_AGENT);
    }
    return NULL;
}

struct error *threads_of_platform(struct debugger *debugger, word_list *ids) {
    size_t before = ids->count;
    TRY(await_ids(debugger, ASK(debugger, &debugger->state, JDWP_VM_ALL_THREADS), false, ids));
    if (ids->count - before <= MOST_LISTED || !(debugger->features & JDWP_FEATURE_STACK_GROUPS))
        return NULL;
    /* The server lists virtual threads too, and they are too many to ask each for its name. */
    ids->count = before;
    raw_groups groups = {0};
    struct error *error = threads_group_in_server(debugger, 0, INT32_MAX, &groups);
    take_threads(&groups, false, ids);
    return error;
}

struct error *threads_of_all_kinds(struct debugger *debugger, word_list *ids, const char **warning) {
    raw_groups groups = {0};
    struct error *error = NULL;
    if (debugger->features & JDWP_FEATURE_STACK_GROUPS) {
        error = threads_group_in_server(debugger, 0, INT32_MAX, &groups);
    } else {
        bool was_held = debugger->holds_jvm;
        session_hold(debugger);
        if (!(error = threads_of_platform(debugger, ids)) && debugger->has_virtual_threads)
            error = find_virtual(debugger, ids, warning);
        if (!was_held)
            session_release(debugger);
    }
    take_threads(&groups, true, ids);
    words_make_set(ids);
    return error;
}
