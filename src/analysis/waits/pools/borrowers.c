/*
 * Who has each loan. No pool records that, so it is the thread that is nearest to the loan by its frames and thread
 * locals. A thread can also reach what is in no thread's hands, through a static field or an object that all share.
 */
#include "analysis/phrases.h"
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/pools/pool.h"
#include "base/cstring.h"

enum {
    FARTHEST = 14,
    MOST_STEPS = 200, /* Back from a loan, in search of its keeper. */
    WAITERS_FOR_STATICS = 4,
    MOST_STATIC_CLASSES = 12,
    MOST_LOANS_OF_ONE = 2,
    MOST_KEEPERS = 1
};

struct search {
    struct wait_reader *reader;
    struct pool *pool;
    struct map is_fence_by_klass, waiters;
    struct map shares; /* By thread: how many loans it shares with others. */
};

/* A way back from a loan. */
struct step {
    uint64_t object;
    uint32_t distance;
    bool is_past_collection;
};

struct keeper {
    const char *name;
    bool is_hoard, is_static;
    uint64_t thread_local; /* One on the way, whatever the keeper is; or 0. */
    uint32_t distance;
};

static bool is_executor(const struct klass *klass) {
    return klass_find_ancestor(klass, ".ThreadPoolExecutor") || klass_is_a(klass, "java.util.concurrent.ForkJoinPool");
}

static bool is_part_of_pool(const struct pool_library *library, const struct klass *klass) {
    bool is_so = pool_library_of(klass);
    for (const char *const *inside = library->insides; *inside; inside++)
        is_so |= klass_find_ancestor(klass, *inside) != NULL;
    return is_so;
}

static bool is_fence(void *context, uint64_t object UNUSED, const struct klass *klass) {
    struct search *search = context;
    void *known = map_get(&search->is_fence_by_klass, (uintptr_t)klass);
    if (!known) {
        bool is_so = is_part_of_pool(search->pool->library, klass) || is_executor(klass);
        map_put(&search->is_fence_by_klass, (uintptr_t)klass, known = is_so ? (void *)search : search->pool);
    }
    return known == search;
}

/* What a borrower reaches the loan by. 0 if the search has not met it. */
static uint64_t find_token(struct search *search, const struct loan *loan) {
    uint64_t token = loan->lent;
    referrer_list referrers = {0};
    if (!token)
        nearby_list_referrers(search->reader, loan->entry, &referrers);
    VECTOR_EACH (referrer, &referrers) {
        if (search->pool->library->follow_handle(search->reader->objects, referrer->object) == loan->entry)
            token = referrer->object;
    }
    VECTOR_FREE(&referrers);
    return token;
}

static struct keeper name_keeper(struct search *search, const struct referrer *referrer, struct step step) {
    const char *field =
        arena_printf(search->reader->arena, "%s.%s", phrase_simple_name(referrer->klass), referrer->field->name);
    return (struct keeper){
        .name = field, .is_hoard = step.is_past_collection, .is_static = !referrer->object, .distance = step.distance};
}

/* The nearest static field or executor. Failing that, the nearest field of the program's that has a collection. */
static struct keeper find_keeper(struct search *search, uint64_t token) {
    VECTOR(struct step) steps = {0};
    struct map seen = {0};
    referrer_list referrers = {0};
    struct keeper keeper = {0};
    uint64_t thread_local = 0;
    VECTOR_PUSH(&steps, {token, 0, false});
    for (size_t i = 0; i < MIN_OF(steps.count, MOST_STEPS) && !keeper.is_static; i++) {
        struct step step = steps.items[i];
        referrers.count = 0;
        nearby_list_referrers(search->reader, step.object, &referrers);
        VECTOR_EACH (referrer, &referrers) {
            bool is_collection = referrer->klass->is_array || string_starts_with(referrer->klass->name, "java.util.");
            if (keeper.is_static || (referrer->object && map_get(&seen, referrer->object)))
                continue;
            map_put(&seen, referrer->object, search);
            if (!thread_local && string_equals(referrer->klass->name, "java.lang.ThreadLocal$ThreadLocalMap$Entry"))
                thread_local =
                    objects_get(search->reader->objects, referrer->object, "java.lang.ref.Reference.referent")
                        ?: referrer->object;
            if (!keeper.name && referrer->object && is_executor(referrer->klass))
                keeper = (struct keeper){.name = "a task in an executor's queue"};
            if (referrer->object && (is_fence(search, referrer->object, referrer->klass) ||
                                     klass_is_a(referrer->klass, "java.lang.Thread") ||
                                     string_starts_with(referrer->klass->name, "java.lang.ThreadLocal")))
                continue;
            if (referrer->field && !keeper.name && (!referrer->object || (step.is_past_collection && !is_collection)))
                keeper = name_keeper(search, referrer, step);
            else if (referrer->object && !keeper.name)
                VECTOR_PUSH(&steps, {referrer->object, step.distance + 1, step.is_past_collection || is_collection});
        }
    }
    VECTOR_FREE(&steps);
    VECTOR_FREE(&referrers);
    map_free(&seen);
    keeper.thread_local = thread_local;
    return keeper;
}

static const char *name_thread_local(struct search *search, uint64_t thread_local) {
    struct keeper keeper = find_keeper(search, thread_local);
    return keeper.is_static && !keeper.distance
               ? arena_printf(search->reader->arena, "the thread local %s of an idle worker", keeper.name)
               : "a thread local of an idle worker";
}

/* A thread that checks a connection or uses it unwrapped. Those that wait for one look through all the entries. */
static void add_direct_holders(struct search *search, uint64_t object, struct loan *loan) {
    holding_list holdings = {0};
    nearby_find_holders(search->reader, (struct nearby_question){.object = object, .farthest = 1}, &holdings);
    VECTOR_EACH (holding, &holdings) {
        if (!holding->distance && !map_get(&search->waiters, (uintptr_t)holding->thread))
            VECTOR_PUSH(&loan->holders, holding->thread);
    }
    VECTOR_FREE(&holdings);
}

/* The classes that borrow are the likeliest to keep. Theirs are the oldest frames, or lie between those of libraries.
 */
static void add_statics(struct search *search) {
    struct map added = {0};
    for (size_t i = 0; i < MIN_OF(search->pool->waiters.count, WAITERS_FOR_STATICS); i++) {
        const struct stack *stack = search->pool->waiters.items[i]->stack;
        const struct stack_frame *own = stack_own_frame(stack);
        for (; own && own < stack->frames + stack->count && added.count < MOST_STATIC_CLASSES; own++) {
            if (own->mode == MODE_NOT_JAVA || location_is_in_jdk(own->location) || location_is_generated(own->location))
                continue;
            map_put(&added, (uintptr_t)own->location->method->holder, search);
            nearby_add_statics(search->reader, own->location->method->holder);
        }
    }
    map_free(&added);
}

static void find_nearest(struct search *search, struct loan *loan) {
    uint64_t token = find_token(search, loan);
    holding_list holdings = {0};
    nearby_find_holders(search->reader, (struct nearby_question){token, FARTHEST, is_fence, search}, &holdings);
    const struct holding *nearest = holdings.count ? holdings.items : NULL;
    if (!nearest || nearest->distance)
        add_direct_holders(search, loan->entry, loan);
    if ((!nearest || nearest->distance) && !loan->holders.count)
        add_direct_holders(search, loan->resource, loan);
    if (!loan->holders.count) {
        struct keeper keeper = nearest && !nearest->distance ? (struct keeper){0} : find_keeper(search, token);
        loan->keeper = keeper.name;
        loan->is_hoarded = keeper.is_hoard;
        if (nearest && keeper.is_static && keeper.distance <= nearest->distance)
            holdings.count = 0;
        for (size_t i = 0; i < holdings.count; i++) {
            const struct holding *holding = &holdings.items[i];
            if (holding->distance > nearest->distance + (nearest->distance != 0))
                break;
            if (!thread_is_idle_worker(holding->thread)) {
                VECTOR_PUSH(&loan->holders, holding->thread);
            } else if (keeper.thread_local) {
                loan->keeper = name_thread_local(search, keeper.thread_local);
                loan->is_hoarded = true;
            }
        }
        for (size_t i = 0; loan->holders.count > 1 && nearest && nearest->distance && i < loan->holders.count; i++) {
            uintptr_t thread = (uintptr_t)loan->holders.items[i];
            map_put(&search->shares, thread, (void *)((size_t)map_get(&search->shares, thread) + 1));
        }
    }
    VECTOR_FREE(&holdings);
}

/* Threads that share one loan work together. Those that share several just have the same service at hand. */
static void settle_sharing(struct search *search, struct loan *loan) {
    size_t shared = loan->holders.count > 1 ? (size_t)map_get(&search->shares, (uintptr_t)loan->holders.items[0]) : 0;
    bool do_all_wait = true;
    VECTOR_EACH (holder, &loan->holders)
        do_all_wait &= map_get(&search->waiters, (uintptr_t)*holder) != NULL;
    if (shared > 1 || (shared && do_all_wait && search->pool->loans.count == 1)) {
        loan->keeper = loan->keeper ? loan->keeper : "an object that many threads share";
        loan->holders.count = 0;
    }
    if (loan->holders.count)
        loan->keeper = NULL;
}

void pool_find_holders(struct wait_reader *reader, struct pool *pool) {
    struct search search = {.reader = reader, .pool = pool};
    VECTOR_EACH (waiter, &pool->waiters)
        map_put(&search.waiters, (uintptr_t)*waiter, pool);
    add_statics(&search);
    VECTOR_EACH (loan, &pool->loans)
        find_nearest(&search, loan);
    VECTOR_EACH (loan, &pool->loans)
        settle_sharing(&search, loan);
    map_free(&search.is_fence_by_klass);
    map_free(&search.waiters);
    map_free(&search.shares);
}

/* NULL if the pool's borrowers get no handles. */
static const char *name_handle_class(struct wait_reader *reader, const struct pool *pool) {
    const struct pool_library *library = pool->library;
    const struct klass *klass =
        klass_find_ancestor(objects_class_of(reader->objects, pool->object), library->pool_class);
    if (!library->handle_class || !string_equals(pool->noun, "connection"))
        return NULL;
    const char *name = arena_printf(reader->arena, "%.*s%s", (int)(strlen(klass->name) - strlen(library->in_place_of)),
                                    klass->name, library->handle_class);
    VECTOR_EACH (shape, &reader->heap->shapes) {
        if (string_equals((*shape)->klass->name, name))
            return name;
    }
    return NULL;
}

/* `token_by_loan` has what a borrower was given, for each loan of which that is still reachable. */
static void settle_missing(struct wait_reader *reader, const struct ownership *ownership, struct pool *pool,
                           const struct map *token_by_loan) {
    struct map loans_by_thread = {0};
    VECTOR_EACH (loan, &pool->loans) {
        uint64_t token = (uint64_t)map_get(token_by_loan, loan->lent ? loan->lent : loan->entry);
        if (!loan_is_missing(loan))
            continue;
        loan->is_lost = !token;
        struct holders holders = {0};
        if (token)
            holders_of_objects(ownership, &(struct held_object){token, 0}, 1, MOST_KEEPERS, &holders);
        loan->keeper = holders.all.count ? arena_copy_string(reader->arena, holders.all.items[0].name) : NULL;
        const struct java_thread *thread =
            holders.all.count ? reader_thread_of(reader, holder_find_thread(ownership, holders.all.items)) : NULL;
        if (thread && !thread_is_idle_worker(thread)) {
            VECTOR_PUSH(&loan->holders, thread);
            map_put(&loans_by_thread, (uintptr_t)thread,
                    (void *)((size_t)map_get(&loans_by_thread, (uintptr_t)thread) + 1));
        }
        holders_free(&holders);
    }
    /* What several threads share is put down to one of them, which then seems to have it all. */
    VECTOR_EACH (loan, &pool->loans) {
        if (loan->keeper && loan->holders.count &&
            (size_t)map_get(&loans_by_thread, (uintptr_t)loan->holders.items[0]) > MOST_LOANS_OF_ONE)
            loan->holders.count = 0;
    }
    map_free(&loans_by_thread);
}

/* The pool itself keeps every loan alive, but not the handle that its borrower was given. */
static void settle_by_handles(struct wait_reader *reader, const struct ownership *ownership, struct pool *pool,
                              const char *handle_class) {
    word_list handles = {0};
    struct map handle_by_loan = {0};
    ownership_list_instances(ownership, handle_class, &handles);
    VECTOR_EACH (handle, &handles)
        map_put(&handle_by_loan, pool->library->follow_handle(reader->objects, *handle), (void *)*handle);
    settle_missing(reader, ownership, pool, &handle_by_loan);
    VECTOR_FREE(&handles);
    map_free(&handle_by_loan);
}

static bool stops_at_pool(void *context, const struct klass *klass) {
    struct search *search = context;
    return is_fence(search, 0, klass) && !is_executor(klass);
}

/* The borrowers have the very objects that the pool keeps, so only the ways around the pool count. */
static struct error *settle_around_pool(struct wait_reader *reader, struct pool *pool) {
    struct search search = {.reader = reader, .pool = pool};
    struct ownership *ownership;
    struct error *error =
        ownership_find_outside(reader->heap, REACH_STRONG, (struct heap_fence){stops_at_pool, &search}, &ownership);
    map_free(&search.is_fence_by_klass);
    if (error)
        return error;
    struct map reached = {0};
    VECTOR_EACH (loan, &pool->loans) {
        if (ownership_reaches(ownership, loan->lent))
            map_put(&reached, loan->lent, (void *)loan->lent);
    }
    settle_missing(reader, ownership, pool, &reached);
    map_free(&reached);
    ownership_free(ownership);
    return NULL;
}

struct error *pool_find_keepers(struct wait_reader *reader, struct ownership **shared, struct pool *pool) {
    const char *handle_class = name_handle_class(reader, pool);
    if (!handle_class)
        return pool->loans.items[0].lent ? settle_around_pool(reader, pool) : NULL;
    struct error *error = *shared ? NULL : ownership_find(reader->heap, REACH_STRONG, shared);
    if (!error)
        settle_by_handles(reader, *shared, pool, handle_class);
    return error;
}
