#include "analysis/phrases.h"
#include "analysis/waits/pools/pool.h"
#include "base/cstring.h"

#include <ctype.h>

enum {
    SHOWN_GROUPS = 4,
    LONGEST_FAILURE = 300
};

/* It takes a while to make a connection, the more so for a pool that starts. */
static const double PATIENCE_SECONDS = 1.2;

/* Loans of which the same is to be said. */
struct loan_group {
    const char *whereabouts;
    size_t count;
    thread_list holders;
};

struct tally {
    VECTOR(struct loan_group) groups;
    size_t unheld, missing, nested;
};

static const char *capitalized(struct arena *arena, const char *text) {
    return arena_printf(arena, "%c%s", toupper((unsigned char)*text), text + 1);
}

static const char *find_whereabouts(struct wait_reader *reader, const struct loan *loan, const struct thing *thing) {
    if (loan->holders.count) {
        const struct java_thread *holder = loan->holders.items[0];
        return wait_of(reader->graph, holder)->thing == thing ? "waiting for another"
                                                              : phrase_activity(reader->arena, holder);
    }
    if (loan->keeper)
        return arena_printf(reader->arena, "held by no thread, but kept by %s", loan->keeper);
    if (loan->is_lost)
        return "held by no thread, nor by anything else: dropped without being closed";
    return nearby_is_exhaustive(reader) ? "held by no thread" : "not close at hand for any thread";
}

static int compare_groups(const void *a, const void *b) {
    const struct loan_group *first = a, *second = b;
    return COMPARE(second->count, first->count) ?: strcmp(first->whereabouts, second->whereabouts);
}

static struct tally count_loans(struct wait_reader *reader, const struct pool *pool, const struct thing *thing) {
    struct tally tally = {0};
    VECTOR_EACH (loan, &pool->loans) {
        const char *whereabouts = find_whereabouts(reader, loan, thing);
        size_t index = 0;
        while (index < tally.groups.count && !string_equals(tally.groups.items[index].whereabouts, whereabouts))
            index++;
        if (index == tally.groups.count)
            VECTOR_PUSH(&tally.groups, {.whereabouts = whereabouts});
        struct loan_group *group = &tally.groups.items[index];
        const struct java_thread *holder = loan->holders.count ? loan->holders.items[0] : NULL;
        bool is_listed = false;
        VECTOR_EACH (listed, &group->holders)
            is_listed |= *listed == holder;
        if (holder && !is_listed)
            VECTOR_PUSH(&group->holders, holder);
        group->count++;
        tally.unheld += !holder;
        tally.missing += loan_is_missing(loan);
        tally.nested += holder && wait_of(reader->graph, holder)->thing == thing;
    }
    VECTOR_SORT(&tally.groups, compare_groups);
    return tally;
}

static const char *tell_loans(struct arena *arena, const struct pool *pool, const struct tally *tally) {
    const char *size = pool->limit < 0 ? phrase_count(arena, pool->loans.count, pool->noun)
                                       : arena_printf(arena, "%zu of %s", pool->loans.count,
                                                      phrase_count(arena, (size_t)pool->limit, pool->noun));
    const char *text = arena_printf(arena, "%s has %s out%s.", capitalized(arena, pool->name), size,
                                    pool->waiters.count ? "" : ", so the next borrower will wait");
    /* A finding tells of holders that are all alike by itself. */
    if (tally->groups.count == 1 && !tally->unheld)
        return text;
    size_t rest = pool->loans.count;
    for (size_t i = 0; i < MIN_OF(tally->groups.count, SHOWN_GROUPS); i++) {
        const struct loan_group *group = &tally->groups.items[i];
        const char *holders =
            group->holders.count ? arena_printf(arena, "held by %s, ", phrase_threads(arena, &group->holders)) : "";
        const char *which = group->count < pool->loans.count ? arena_printf(arena, "Of these, %zu", group->count)
                            : group->count == 1              ? "It"
                                                             : "They";
        text = arena_printf(arena, "%s %s %s %s%s.", text, i ? arena_printf(arena, "Another %zu", group->count) : which,
                            group->count == 1 ? "is" : "are", holders, group->whereabouts);
        rest -= group->count;
    }
    return rest ? arena_printf(arena, "%s The other %zu are elsewhere.", text, rest) : text;
}

/* Most of the loans, or half of them if the holders of others wait for more. */
static size_t fewest_leaked(const struct pool *pool, const struct tally *tally) {
    return (pool->loans.count + 2 - (tally->nested != 0)) / 2;
}

static struct loan_stamps list_stamps(struct arena *arena, const struct pool *pool, const struct tally *tally) {
    uint64_t *items = arena_allocate(arena, pool->loans.count, sizeof *items);
    size_t unheld = 0, held = tally->unheld;
    VECTOR_EACH (loan, &pool->loans)
        items[loan->holders.count ? held++ : unheld++] = loan->stamp;
    return (struct loan_stamps){.items = items, .count = held, .unheld = unheld};
}

static void describe_leak(struct wait_reader *reader, const struct pool *pool, const struct tally *tally,
                          struct thing *thing) {
    struct arena *arena = reader->arena;
    const char *all = phrase_count(arena, pool->loans.count, pool->noun);
    const char *name = capitalized(arena, pool->name);
    thing->is_telling = !tally->missing || nearby_is_exhaustive(reader);
    if (!thing->is_telling)
        thing->title = arena_printf(arena, "%s may have leaked: it is not known who holds %zu of its %s", name,
                                    tally->missing, all);
    else if (tally->unheld == pool->loans.count)
        thing->title = arena_printf(arena, "%s has leaked: its %s %s out, and no thread holds %s", name, all,
                                    tally->unheld == 1 ? "is" : "are", tally->unheld == 1 ? "it" : "any");
    else
        thing->title = arena_printf(arena, "%s has leaked: no thread holds %zu of its %s", name, tally->unheld, all);
    thing->stamps.fewest_leaked = fewest_leaked(pool, tally);
    thing_advise(thing,
                 arena_printf(arena, "Give each %s back in a finally block or with try-with-resources. %s", pool->noun,
                              pool->library->advice),
                 NULL);
}

static void describe_shortage(struct wait_reader *reader, const struct pool *pool, struct thing *thing) {
    struct arena *arena = reader->arena;
    thing->title = arena_printf(arena, "%s has room, but gets no new %s", capitalized(arena, pool->name), pool->noun);
    if (!pool->loans.count)
        thing->relation = "to be made by";
    if (pool->makers.count)
        thing->details =
            arena_printf(arena, "%s %s is making one, and is %s.", thing->details,
                         phrase_thread(arena, pool->makers.items[0]), phrase_activity(arena, pool->makers.items[0]));
    if (pool->failure)
        thing->details = arena_printf(arena, "%s The last attempt failed with %s", thing->details,
                                      phrase_shortened(arena, pool->failure, LONGEST_FAILURE));
    thing->is_telling = pool->failure;
    thing->watch_seconds = pool->failure ? 0 : PATIENCE_SECONDS;
    thing_advise(thing, "Check that the server is up, and takes further connections from this client.", NULL);
}

void pool_describe(struct wait_reader *reader, const struct pool *pool, struct thing *thing) {
    struct arena *arena = reader->arena;
    struct tally tally = count_loans(reader, pool, thing);
    bool is_exhausted = pool_is_exhausted(pool), is_leak = is_exhausted && tally.unheld >= fewest_leaked(pool, &tally);
    bool is_refused = !is_exhausted && pool->failure, has_cause = is_leak || is_refused;
    thing->key = hash_bytes(pool->name, strlen(pool->name)) +
                 hash_bytes(pool->library->pool_class, strlen(pool->library->pool_class)) + (uint64_t)pool->limit;
    thing->description = arena_printf(arena, "%s %s of %s", *pool->noun == 'o' ? "an" : "a", pool->noun, pool->name);
    thing->details = tell_loans(arena, pool, &tally);
    thing->has_progress = true;
    thing->progress = pool->progress;
    thing->stamps = list_stamps(arena, pool, &tally);
    thing->is_bottleneck = !pool->idle;
    thing->is_suspect = !pool->idle && (is_leak || !is_exhausted);
    thing->may_pass = pool->idle;
    thing->wants_heap = tally.missing;
    thing->is_open = tally.unheld || !is_exhausted;
    VECTOR_EACH (loan, &pool->loans) {
        thing->progress += hash_word(loan->stamp);
        for (size_t i = 0; i < loan->holders.count && !has_cause; i++)
            thing_add_holder(thing, loan->holders.items[i]);
    }
    for (size_t i = 0; i < pool->makers.count && !has_cause; i++)
        thing_add_holder(thing, pool->makers.items[i]);

    if (is_leak) {
        describe_leak(reader, pool, &tally, thing);
    } else if (!is_exhausted) {
        describe_shortage(reader, pool, thing);
    } else if (tally.nested && tally.nested + tally.unheld == pool->loans.count) {
        thing->title = arena_printf(arena, "%s has %zu of %s out, and each holder waits for another",
                                    capitalized(arena, pool->name), pool->loans.count,
                                    phrase_count(arena, (size_t)pool->limit, pool->noun));
        if (!tally.unheld)
            thing->details = NULL; /* The title has said it all. */
        thing->is_telling = true;
        thing_advise(thing,
                     arena_printf(arena,
                                  "Let a thread use the %s that it has, or give it back before it asks for another. A "
                                  "larger %s only puts this off.",
                                  pool->noun, pool->setting),
                     NULL);
    } else {
        thing->headline = arena_printf(
            arena, "%s is exhausted, with %s out and %s waiting", capitalized(arena, pool->name),
            phrase_count(arena, pool->loans.count, pool->noun), phrase_count(arena, pool->waiters.count, "thread"));
        thing_advise(thing,
                     arena_printf(arena, "Give each %s back before waiting for anything else, or raise %s.", pool->noun,
                                  pool->setting),
                     NULL);
    }
    thing_advise(thing,
                 "See whose pool it is:", arena_printf(arena, "path %%s 0x%llx", (unsigned long long)pool->object));
    VECTOR_EACH (group, &tally.groups)
        VECTOR_FREE(&group->holders);
    VECTOR_FREE(&tally.groups);
}
