/* All threads, grouped by their stacks: by the server if it can, or else here. */
#include "debugger/program/ending_threads.h"
#include "debugger/program/places.h"
#include "debugger/program/thread_facts.h"
#include "debugger/program/thread_lists.h"
#include "debugger/session/ask.h"
#include "debugger/session/session.h"
#include "jdwp/extension.h"

enum {
    BATCH = 1024,
    FEWEST_NAMED = 1000,
};

struct thread_questions {
    struct reply *status, *kind, *frames;
};

struct grouping {
    size_t depth;
    raw_groups *groups;
    struct interner by_key; /* To the group's number, from 1. */
    struct buffer key;
    size_t unread;
};

/* A thread that has ended meanwhile is no loss. */
static bool is_refused(const struct reply *reply) {
    return reply->error && reply->error != JDWP_ERROR_INVALID_THREAD && reply->error != JDWP_ERROR_INVALID_OBJECT &&
           reply->error != JDWP_ERROR_THREAD_NOT_ALIVE;
}

static void add_to_group(struct debugger *debugger, struct grouping *grouping, uint64_t id,
                         struct thread_questions asked) {
    struct jdwp_reader in;
    await_if_any(debugger, asked.status, &in);
    enum jdwp_thread_status status = jdwp_read_int(&in);
    grouping->unread += is_refused(asked.status);
    if (status <= JDWP_STATUS_ZOMBIE)
        return;
    bool is_virtual = asked.kind && await_if_any(debugger, asked.kind, &in) && jdwp_read_byte(&in);
    struct buffer *key = &grouping->key;
    key->length = 0;
    jdwp_write_byte(key, (int)status << 1 | is_virtual);
    if (!await_if_any(debugger, asked.frames, &in)) {
        grouping->unread += is_refused(asked.frames);
        return;
    }
    size_t count = jdwp_read_count(&in, FRAME_ENTRY_SIZE);
    for (size_t i = 0; i < count && i < grouping->depth; i++)
        jdwp_write_location(key, frame_read(&in).location);
    struct interned *entry = intern(&grouping->by_key, &debugger->state.arena, key->data, key->length);
    if (!entry->value) {
        struct jdwp_reader locations = {(const uint8_t *)entry->bytes + 1, entry->size - 1, false};
        VECTOR_PUSH(grouping->groups,
                    (struct raw_group){0, is_virtual, status, locations, .order = grouping->groups->count});
        entry->value = (void *)(uintptr_t)grouping->groups->count;
    }
    struct raw_group *group = &grouping->groups->items[(uintptr_t)entry->value - 1];
    group->thread_count++;
    VECTOR_PUSH(&group->threads, id);
}

static void warn_of_left_out(struct debugger *debugger, size_t count, const char *reason, const char **warning) {
    if (count)
        *warning = arena_printf(&debugger->state.arena, "%zu %s left out, as %s%s%s", count,
                                count == 1 ? "thread is" : "threads are", reason, *warning ? "; " : "",
                                *warning ? *warning : "");
}

static struct error *group_here(struct debugger *debugger, size_t depth, raw_groups *groups, const char **warning) {
    /* Stacks can be read only of suspended threads. */
    session_hold(debugger);
    word_list ids = {0};
    struct grouping grouping = {.depth = depth, .groups = groups};
    struct thread_questions *asked = arena_allocate(&debugger->state.arena, BATCH, sizeof *asked);
    struct error *error = threads_of_all_kinds(debugger, &ids, warning);
    size_t running = 0;
    if (!error)
        error = threads_drop_ending(debugger, &ids, &running);
    for (size_t first = 0; !error && first < ids.count; first += BATCH) {
        struct cache batch = {0};
        size_t count = MIN_OF(ids.count - first, BATCH);
        for (size_t i = 0; i < count; i++) {
            uint64_t id = ids.items[first + i];
            asked[i].status = SEND(debugger, &batch, JDWP_THREAD_STATUS, ID(id));
            asked[i].kind =
                debugger->has_virtual_threads ? SEND(debugger, &batch, JDWP_THREAD_IS_VIRTUAL, ID(id)) : NULL;
            asked[i].frames = SEND(debugger, &batch, JDWP_THREAD_FRAMES, ID(id), INT(0), INT(-1));
        }
        for (size_t i = 0; i < count; i++)
            add_to_group(debugger, &grouping, ids.items[first + i], asked[i]);
        cache_free(debugger, &batch);
        error = wire_check(&debugger->wire);
    }
    warn_of_left_out(debugger, grouping.unread, "the JVM would not give their stacks", warning);
    warn_of_left_out(
        debugger, running,
        "this JDK's agent can end the JVM when asked about a virtual thread that is running; to see those, "
        "use jloupe's agent or `jloupe stack`",
        warning);
    session_release(debugger);
    wire_flush(&debugger->wire);
    interner_free(&grouping.by_key);
    buffer_free(&grouping.key);
    VECTOR_FREE(&ids);
    return error;
}

static int compare_groups(const void *a, const void *b) {
    const struct raw_group *first = a, *second = b;
    int by_size = COMPARE(second->thread_count, first->thread_count);
    return by_size ? by_size : COMPARE(first->order, second->order);
}

static word_list page_of_threads(const struct raw_group *group, struct debugger_groups_query query) {
    size_t first = MIN_OF(query.first_thread, group->threads.count);
    size_t count = MIN_OF(query.thread_count, group->threads.count - first);
    return (word_list){count ? group->threads.items + first : NULL, count, 0};
}

static struct error *show_page(struct debugger *debugger, const raw_groups *raw, struct debugger_groups_query query,
                               struct arena *arena, struct debugger_groups *groups) {
    size_t first = MIN_OF(query.first_group, raw->count), count = MIN_OF(query.group_count, raw->count - first);
    for (size_t i = first; i < first + count; i++) {
        for (struct jdwp_reader in = raw->items[i].locations; in.left && !in.failed;)
            ask_place(debugger, jdwp_read_location(&in));
        word_list page = page_of_threads(&raw->items[i], query);
        VECTOR_EACH (id, &page)
            ask_thread(debugger, &debugger->state, *id);
    }
    groups->items = arena_allocate(arena, count, sizeof *groups->items);
    debugger->named_threads.count = 0;
    for (; groups->count < count; groups->count++) {
        const struct raw_group *source = &raw->items[first + groups->count];
        struct debugger_group *group = &groups->items[groups->count];
        struct jdwp_reader in = source->locations;
        *group = (struct debugger_group){source->thread_count, source->is_virtual, thread_status_name(source->status),
                                         .frame_count = in.left / LOCATION_SIZE};
        group->may_be_deeper = group->frame_count == query.depth;
        group->frames = arena_allocate(arena, group->frame_count, sizeof *group->frames);
        for (size_t i = 0; i < group->frame_count; i++)
            TRY(place_of(debugger, jdwp_read_location(&in), &group->frames[i]));
        word_list page = page_of_threads(source, query);
        TRY(threads_read(debugger, page.items, page.count, arena, &group->threads));
        VECTOR_EACH (id, &page)
            VECTOR_PUSH(&debugger->named_threads, *id);
    }
    return NULL;
}

struct error *debugger_group_threads(struct debugger *debugger, struct debugger_groups_query query, struct arena *arena,
                                     struct debugger_groups *groups) {
    session_enter(debugger);
    *groups = (struct debugger_groups){0};
    raw_groups raw = {0};
    const char *warning = NULL;
    /* Many pages ask the same, so that at a stop they share one walk over the threads. */
    size_t named = FEWEST_NAMED;
    while (named < MIN_OF(query.first_thread, INT32_MAX) + MIN_OF(query.thread_count, INT32_MAX))
        named *= FEWEST_NAMED;
    struct error *error = debugger->features & JDWP_FEATURE_STACK_GROUPS
                              ? threads_group_in_server(debugger, query.depth, named, &raw)
                              : group_here(debugger, query.depth, &raw, &warning);
    VECTOR_SORT(&raw, compare_groups);
    groups->warning = warning ? arena_printf(arena, "%s", warning) : NULL;
    groups->total_groups = raw.count;
    VECTOR_EACH (group, &raw) {
        groups->total_threads += group->thread_count;
        groups->virtual_threads += group->is_virtual ? group->thread_count : 0;
    }
    if (!error)
        error = show_page(debugger, &raw, query, arena, groups);
    raw_groups_free(&raw);
    return error;
}
