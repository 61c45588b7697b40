#include "analysis/waits/pools/pools.h"

#include "analysis/waits/collections.h"
#include "analysis/waits/inventory.h"
#include "analysis/waits/pools/pool.h"
#include "base/cstring.h"

enum {
    LIBRARY_DEPTH = 5 /* The frames of a library in which a borrower has its pool at hand. */
};

static const struct pool_library *const libraries[] = {&hikari_library,      &commons_library, &commons_keyed_library,
                                                       &tomcat_jdbc_library, &http4_library,   &http5_strict_library,
                                                       &http5_lax_library,   &c3p0_library};

/* What a stack says of its threads. */
struct part_played {
    const struct pool_library *awaited; /* Or another with the same frames. */
    size_t wait_frame, make_frame;      /* SIZE_MAX if there is none. */
};

struct survey {
    struct wait_reader *reader;
    struct map part_by_stack, pool_by_identity, pool_by_blocker;
    VECTOR(struct pool *) pools;
    thread_list strays; /* They wait in a pool that their frames do not lead to. */
};

const struct pool_library *pool_library_of(const struct klass *klass) {
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (klass_find_ancestor(klass, libraries[i]->pool_class))
            return libraries[i];
    }
    return NULL;
}

static const struct pool_library *library_waiting_at(const struct stack *stack, size_t frame) {
    for (size_t i = 0; i < COUNT_OF(libraries) && frame < stack->count; i++) {
        if (frame_matches(&stack->frames[frame], libraries[i]->waits))
            return libraries[i];
    }
    return NULL;
}

static struct part_played *part_of(struct survey *survey, const struct stack *stack) {
    struct part_played *part = map_get(&survey->part_by_stack, (uintptr_t)stack);
    if (part)
        return part;
    part = ARENA_NEW(survey->reader->arena, struct part_played);
    *part = (struct part_played){.wait_frame = stack_first_outside_jdk(stack), .make_frame = SIZE_MAX};
    for (size_t i = 0; i < COUNT_OF(libraries) && part->wait_frame < stack->count; i++) {
        size_t making = libraries[i]->makes ? stack_match(stack, SIZE_MAX, libraries[i]->makes) : SIZE_MAX;
        part->make_frame = MIN_OF(part->make_frame, making);
    }
    part->awaited = library_waiting_at(stack, part->wait_frame);
    map_put(&survey->part_by_stack, (uintptr_t)stack, part);
    return part;
}

/* The object, or the pool that it is a part of. 0 if it is neither. */
static uint64_t pool_behind(struct objects *objects, uint64_t object) {
    uint64_t candidates[] = {object, objects_get(objects, object, "this$0"), objects_get(objects, object, "listener")};
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        if (pool_library_of(objects_class_of(objects, candidates[i])))
            return candidates[i];
    }
    return 0;
}

static struct pool *pool_at(struct survey *survey, uint64_t object, uint64_t part) {
    struct pool *pool = map_get(&survey->pool_by_identity, part ? part : object);
    if (!pool) {
        pool = ARENA_NEW(survey->reader->arena, struct pool);
        *pool = (struct pool){.library = pool_library_of(objects_class_of(survey->reader->objects, object)),
                              .object = object,
                              .part = part};
        map_put(&survey->pool_by_identity, part ? part : object, pool);
        VECTOR_PUSH(&survey->pools, pool);
    }
    return pool;
}

static struct pool *find_awaited(struct survey *survey, const struct java_thread *thread, size_t frame) {
    struct wait_reader *reader = survey->reader;
    const struct lock *blocker = thread_blocker(thread);
    struct pool *pool = blocker ? map_get(&survey->pool_by_blocker, blocker->object) : NULL;
    frame_object_list held = {0};
    if (!pool)
        frames_list_objects(reader, thread, frame + LIBRARY_DEPTH, &held);
    for (size_t i = 0; i < held.count && !pool; i++) {
        uint64_t object = pool_behind(reader->objects, held.items[i].object);
        if (!object)
            continue;
        const struct pool_library *library = pool_library_of(objects_class_of(reader->objects, object));
        pool = pool_at(survey, object, library->find_part ? library->find_part(reader, object, &held) : 0);
        if (blocker && blocker->object && !library->find_part)
            map_put(&survey->pool_by_blocker, blocker->object, pool);
    }
    VECTOR_FREE(&held);
    return pool;
}

/* The frames in which borrowers wait can have other uses, but not below a pool's own. */
static bool is_in_pool(const struct stack *stack, size_t frame) {
    for (size_t i = frame; i < MIN_OF(frame + LIBRARY_DEPTH, stack->count); i++) {
        const struct method *method = stack->frames[i].location->method;
        if (method && (strstr(method->holder->name, "Pool") || strstr(method->holder->name, ".hikari.")))
            return true;
    }
    return false;
}

const struct pool_library *pool_library_awaited_in(const struct stack *stack) {
    size_t frame = stack_first_outside_jdk(stack);
    return is_in_pool(stack, frame) ? library_waiting_at(stack, frame) : NULL;
}

static bool list_waiter(struct survey *survey, const struct java_thread *thread) {
    struct wait_reader *reader = survey->reader;
    const struct part_played *part = part_of(survey, thread->stack);
    if (!part->awaited || wait_of(reader->graph, thread)->thing || thread->status == STATUS_BLOCKED ||
        !(thread_waits_untimed(thread) || thread_waits_timed(thread)))
        return false;
    struct pool *pool = find_awaited(survey, thread, part->wait_frame);
    if (pool)
        VECTOR_PUSH(&pool->waiters, thread);
    else if (is_in_pool(thread->stack, part->wait_frame))
        VECTOR_PUSH(&survey->strays, thread);
    return pool;
}

/* A virtual thread of a process may have been served since its stack was read. Its fellows vouch for the version. */
static void doubt_strays(struct survey *survey) {
    VECTOR_EACH (stray, &survey->strays) {
        const struct pool_library *library = part_of(survey, (*stray)->stack)->awaited;
        bool is_understood = false;
        VECTOR_EACH (pool, &survey->pools)
            is_understood |=
                (*pool)->waiters.count && part_of(survey, (*pool)->waiters.items[0]->stack)->awaited == library;
        if (!is_understood || (*stray)->kind != THREAD_VIRTUAL || !survey->reader->objects->is_live)
            reader_doubt_version(survey->reader, WAIT_LOAN, library->name, "pool");
    }
    VECTOR_FREE(&survey->strays);
}

/* What queues for a thread that only makes connections is the pool's own business. */
static void disown_backlog(struct wait_graph *graph, const struct java_thread *maker) {
    VECTOR_EACH (each, &graph->things) {
        if ((*each)->kind == WAIT_WORKER && (*each)->holders.count == 1 && (*each)->holders.items[0] == maker)
            (*each)->backlog = 0;
    }
}

static void list_maker(struct survey *survey, const struct java_thread *thread) {
    size_t frame = part_of(survey, thread->stack)->make_frame;
    frame_object_list held = {0};
    uint64_t object = 0;
    if (frame != SIZE_MAX)
        frames_list_objects(survey->reader, thread, frame + 1, &held);
    for (size_t i = held.count; i-- && !object;)
        object = pool_behind(survey->reader->objects, held.items[i].object);
    VECTOR_EACH (pool, &survey->pools) {
        if ((*pool)->object != object)
            continue;
        VECTOR_PUSH(&(*pool)->makers, thread);
        if ((*pool)->library == &hikari_library)
            disown_backlog(survey->reader->graph, thread);
    }
    VECTOR_FREE(&held);
}

/* The timers that clean pools hold them weakly. */
static void notice(struct survey *survey, uint64_t object) {
    struct objects *objects = survey->reader->objects;
    uint64_t weak = objects_get(objects, objects_get(objects, object, "pool"), "java.lang.ref.Reference.referent");
    uint64_t pool = weak ? weak : object;
    const struct pool_library *library = pool_library_of(objects_class_of(objects, pool));
    if (!library)
        return;
    pool_at(survey, pool, 0);
    map_member_list routes = {0};
    collection_list_map(objects, objects_get(objects, pool, "routeToPool"), &routes);
    VECTOR_EACH (route, &routes)
        pool_at(survey, pool, route->value);
    VECTOR_FREE(&routes);
}

/* Without a waiter, a pool matters only if its loans are not meant to be where they are. */
static bool is_abandoned(const struct pool *pool) {
    VECTOR_EACH (loan, &pool->loans) {
        if (loan->holders.count || (loan->keeper && !loan->is_hoarded))
            return false;
    }
    return true;
}

/* A route and the whole pool can both be full of the same loans. */
static bool is_told_elsewhere(const struct survey *survey, const struct pool *pool) {
    VECTOR_EACH (other, &survey->pools) {
        if (*other != pool && (*other)->object == pool->object && ((*other)->waiters.count || (*other)->has_thing))
            return true;
    }
    return false;
}

static void read_pool(struct survey *survey, struct pool *pool, struct ownership **ownership) {
    struct wait_reader *reader = survey->reader;
    const char *missing = pool->library->read(reader, pool);
    if (missing) {
        reader_doubt_version(reader, WAIT_LOAN, pool->library->name, missing);
        return;
    }
    if (!pool->waiters.count && (!pool_is_exhausted(pool) || pool->is_asynchronous || is_told_elsewhere(survey, pool)))
        return;
    if (pool->loans.count)
        pool_find_holders(reader, pool);
    if (!pool->waiters.count && !is_abandoned(pool) && !reader->heap)
        return;
    bool is_missing = false;
    VECTOR_EACH (loan, &pool->loans)
        is_missing |= loan_is_missing(loan);
    /* After an error the loans stay missing, and the words say that their holders are not known. */
    if (is_missing && reader->heap)
        error_free(pool_find_keepers(reader, ownership, pool));
    struct thing *thing = wait_graph_thing(reader->graph, WAIT_LOAN, pool->part ? pool->part : pool->object, NULL);
    pool->has_thing = true;
    thing->object = pool->object;
    thing->klass = objects_class_of(reader->objects, pool->object);
    VECTOR_EACH (waiter, &pool->waiters)
        reader_set_wait(reader, *waiter, thing);
    pool_describe(reader, pool, thing);
    /* The heap has shown loans where they are meant to be. */
    thing->is_suspect &= pool->waiters.count || is_abandoned(pool);
}

static void pool_free(struct pool *pool) {
    VECTOR_EACH (loan, &pool->loans)
        VECTOR_FREE(&loan->holders);
    VECTOR_FREE(&pool->loans);
    VECTOR_FREE(&pool->waiters);
    VECTOR_FREE(&pool->makers);
}

void pools_read(struct wait_reader *reader) {
    struct survey survey = {.reader = reader};
    thread_list makers = {0};
    VECTOR_EACH (thread, &reader->dump->threads) {
        if (!list_waiter(&survey, thread) && part_of(&survey, thread->stack)->make_frame != SIZE_MAX)
            VECTOR_PUSH(&makers, thread);
    }
    doubt_strays(&survey);
    for (size_t i = 0; i < makers.count && survey.pools.count; i++)
        list_maker(&survey, makers.items[i]);
    /* A pool whose borrowers give up soon can be without a waiter. */
    VECTOR_EACH (each, inventory_list(reader))
        notice(&survey, each->object);
    struct ownership *ownership = NULL;
    VECTOR_EACH (pool, &survey.pools)
        read_pool(&survey, *pool, &ownership);
    VECTOR_EACH (pool, &survey.pools)
        pool_free(*pool);
    ownership_free(ownership);
    VECTOR_FREE(&makers);
    VECTOR_FREE(&survey.pools);
    map_free(&survey.part_by_stack);
    map_free(&survey.pool_by_identity);
    map_free(&survey.pool_by_blocker);
}
