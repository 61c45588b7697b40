/*
 * Platform threads that leak, or that are at the kernel's limit. The workers of one pool all wait at one queue, so it
 * is not the number of threads that shows a leak, but the number of queues.
 */
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/occupation.h"
#include "analysis/why/limits.h"
#include "base/cstring.h"

#include <ctype.h>

enum {
    NEAR_PERCENT = 90,
    FEWEST_MAKERS = 10,
    SHOWN_HOLDERS = 3,
    /* Executors that a program means to have are made together, while it starts. */
    MOST_MEANT = 1000,
    BURST_MS = 3000,
    START_MS = 120000,
    SETTLED_MS = 500
};

/* What makes threads and keeps them until it is told to stop. */
static const struct maker {
    struct method_pattern loops[3]; /* Its idle threads are in one of these. */
    const char *noun, *one, *remedy;
    size_t leak; /* So many are a finding, and half as many are unsure. */
    /* The objects that a program holds, and the fields that lead from there to the blocker of their threads. */
    struct {
        const char *class_name, *fields[2];
    } handles[3];
    bool may_be_meant; /* A program may have one for each of its partitions or keys. */
} makers[] = {
    {{{"java.util.TimerThread", "mainLoop"}},
     "Timer",
     "a Timer",
     "cancel()",
     200,
     {{"java.util.Timer", {"queue"}}},
     false},
    {{{"ThreadPoolExecutor", "getTask"}},
     "executor",
     "an executor",
     "shutdown()",
     200,
     {{"java.util.concurrent.ThreadPoolExecutor", {"workQueue", "notEmpty"}},
      {"java.util.concurrent.ThreadPoolExecutor", {"workQueue", "available"}},
      {"java.util.concurrent.ThreadPoolExecutor", {"workQueue", "transferer"}}},
     true},
    {{{"ForkJoinPool", "awaitWork"}},
     "ForkJoinPool",
     "a ForkJoinPool",
     "shutdown()",
     200,
     {{"java.util.concurrent.ForkJoinPool", {0}}},
     false},
    {{{"HttpClientImpl$SelectorManager", "run"}},
     "HttpClient",
     "an HttpClient",
     "close()",
     200,
     {{"jdk.internal.net.http.HttpClientFacade", {0}}},
     false},
    {{{"SingleThreadEventExecutor", "run"}},
     "event loop group",
     "an event loop group",
     "shutdownGracefully()",
     100,
     {{"io.netty.util.concurrent.MultithreadEventExecutorGroup", {0}}},
     false},
    {{{0}}, NULL, NULL, NULL, 500, {{0}}, false}, /* The program starts them itself. */
};

/* Threads whose names start with one word, and that come about in one way. */
struct family {
    const struct maker *maker;
    thread_list threads;
    struct map queues;
    size_t asleep; /* Those that a program has started, and that wait for nothing that tells them apart. */
};

typedef VECTOR(struct family) family_list;

static size_t first_word_length(const char *name) {
    return strcspn(name, "0123456789-_ #:@[(/");
}

static const struct maker *maker_of(const struct java_thread *thread) {
    const struct maker *maker = makers;
    while (maker->noun && stack_match(thread->stack, SIZE_MAX, maker->loops) == SIZE_MAX)
        maker++;
    return maker;
}

/* Threads at a selector have no blocker. The names of one group of them differ only in the last number. */
static uint64_t queue_of(const struct maker *maker, const struct java_thread *thread) {
    const struct lock *blocker = thread_blocker(thread);
    if (blocker && maker->leak == makers->leak)
        return blocker->object;
    if (!maker->noun)
        return blocker && (thread_waits_untimed(thread) || thread_occupation(thread) == OCCUPATION_IDLE)
                   ? blocker->object
                   : 0;
    size_t length = strlen(thread->name);
    while (length && isdigit((unsigned char)thread->name[length - 1]))
        length--;
    return thread_occupation(thread) == OCCUPATION_IDLE ? hash_bytes(thread->name, length) : 0;
}

/* A pool's worker in a task, a thread at a socket and one that another finding explains are all in use. */
static bool is_in_use(const struct diagnosis *diagnosis, const struct java_thread *thread) {
    const struct thing *thing = wait_of(&diagnosis->graph, thread)->thing;
    return !(thread_waits_timed(thread) || thread_waits_untimed(thread)) || thread_runs_pooled_task(thread) ||
           (thing && (thing->is_reported || thing->kind == WAIT_OUTSIDE));
}

static void list_families(const struct diagnosis *diagnosis, family_list *out) {
    struct map by_key = {0};
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        /* From JDK 26 the thread of an HttpClient is virtual. */
        if (thread->kind != THREAD_PLATFORM && !(thread->name && string_starts_with(thread->name, "HttpClient-")))
            continue;
        const struct maker *maker = maker_of(thread);
        uint64_t key = hash_bytes(thread->name, first_word_length(thread->name)) + (maker - makers);
        key += maker->noun || is_in_use(diagnosis, thread) ? 0 : stack_hash_of_place(thread->stack);
        if (!map_get(&by_key, key)) {
            VECTOR_PUSH(out, {.maker = maker});
            map_put(&by_key, key, (void *)out->count);
        }
        struct family *family = &out->items[(size_t)map_get(&by_key, key) - 1];
        VECTOR_PUSH(&family->threads, thread);
        if (!maker->noun && is_in_use(diagnosis, thread))
            continue;
        uint64_t queue = queue_of(maker, thread);
        if (queue)
            map_put(&family->queues, queue, thread);
        family->asleep += !maker->noun && !thread_blocker(thread);
    }
    map_free(&by_key);
}

/* Such as `1,500 "pool-*" threads`. */
static const char *name_family(struct arena *arena, const struct family *family) {
    const char *name = phrase_shortened(arena, family->threads.items[0]->name, LONGEST_SHOWN_NAME);
    size_t length = strlen(name);
    bool differs = false;
    VECTOR_EACH (thread, &family->threads) {
        differs |= !string_equals((*thread)->name, name);
        while (strncmp((*thread)->name, name, length) != 0)
            length--;
    }
    while (differs && length && (isdigit((unsigned char)name[length - 1]) || (name[length] & 0xc0) == 0x80))
        length--;
    return phrase_count(arena, family->threads.count,
                        arena_printf(arena, "\"%.*s%s\" thread", (int)length, name, differs ? "*" : ""));
}

static const char *describe_family(struct arena *arena, const struct family *family) {
    const struct maker *maker = family->maker;
    const char *name = name_family(arena, family);
    size_t queues = family->queues.count;
    if (queues < FEWEST_MAKERS)
        return name;
    if (!maker->noun)
        return arena_printf(arena, "%s, each waiting for an object of its own", name);
    return queues == family->threads.count
               ? arena_printf(arena, "%s, each of %s of its own", name, maker->one)
               : arena_printf(arena, "%s, of %s", name, phrase_count(arena, queues, maker->noun));
}

/* Objects have moved since the look, so the threads are found again by their ids. */
static void list_handles(const struct heap_knowledge *known, const struct family *family, word_list *out) {
    struct objects *objects = known->heap->objects;
    struct map ids = {0}, blockers = {0};
    word_list instances = {0};
    VECTOR_EACH (thread, &family->threads)
        map_put(&ids, (*thread)->id, &ids);
    VECTOR_EACH (thread, &heap_roots(known->heap)->threads.threads) {
        if (!map_get(&ids, thread->id))
            continue;
        if (thread_blocker(thread))
            map_put(&blockers, thread_blocker(thread)->object, thread);
        if (!family->maker->noun)
            VECTOR_PUSH(out, thread_blocker(thread) ? thread_blocker(thread)->object : thread->object);
    }
    for (size_t i = 0; i < COUNT_OF(makers->handles) && family->maker->handles[i].class_name; i++) {
        const char *const *fields = family->maker->handles[i].fields;
        instances.count = 0;
        ownership_list_instances(known->ownership, family->maker->handles[i].class_name, &instances);
        VECTOR_EACH (instance, &instances) {
            uint64_t blocker = *instance;
            for (size_t k = 0; k < 2 && fields[k]; k++)
                blocker = objects_get(objects, blocker, fields[k]);
            if (!fields[0] || (blocker && map_get(&blockers, blocker)))
                VECTOR_PUSH(out, *instance);
        }
    }
    VECTOR_FREE(&instances);
    map_free(&blockers);
    map_free(&ids);
}

/* A thread keeps its own executor alive, which explains nothing. */
static bool is_of_program(const struct holder *holder, const struct family *family, struct arena *arena) {
    const char *name = family->threads.items[0]->name;
    return !strstr(holder->path, arena_printf(arena, "\"%.*s", (int)first_word_length(name), name)) &&
           !strstr(holder->path, "ThreadGroup") && !string_starts_with(holder->path, "static jdk.") &&
           !string_starts_with(holder->path, "static java.lang.ref.");
}

/* From JDK 21 a Cleaner watches each single-thread executor. It shuts down any that the program does not hold too. */
static void leave_out_cleaners(struct holders *holders) {
    size_t kept = 0;
    VECTOR_EACH (holder, &holders->all) {
        if (string_starts_with(holder->path, "static jdk.internal.ref.CleanerFactory"))
            holders->objects -= holder->objects;
        else
            holders->all.items[kept++] = *holder;
    }
    holders->all.count = kept;
}

/* All NULL if no one place in the program holds the threads' makers. */
struct keeper {
    const char *phrase, *path;
    bool is_fixed;
};

static struct keeper find_keeper(struct limit_survey *survey, const struct family *family) {
    struct arena *arena = survey->arena;
    struct keeper keeper = {0};
    word_list handles = {0};
    VECTOR(struct held_object) held = {0};
    struct holders holders;
    list_handles(survey->known, family, &handles);
    VECTOR_EACH (handle, &handles)
        VECTOR_PUSH(&held, {*handle, 0});
    holders_of_objects(survey->known->ownership, held.items, held.count, SHOWN_HOLDERS, &holders);
    leave_out_cleaners(&holders);
    const struct holder *first = holders.all.count ? holders.all.items : NULL;
    if (first && is_of_program(first, family, arena) && first->objects * 4 >= family->queues.count)
        keeper = (struct keeper){holders_phrase(arena, &holders), arena_copy_string(arena, first->path),
                                 first->objects * 2 > family->queues.count &&
                                     holder_is_fixed(survey->known->ownership, first, family->threads.count)};
    holders_free(&holders);
    VECTOR_FREE(&held);
    VECTOR_FREE(&handles);
    return keeper;
}

static void add_keeper(struct arena *arena, const struct maker *maker, struct keeper keeper, struct finding *finding) {
    if (keeper.path) {
        finding->title = arena_printf(arena, "%s, %s", finding->title, keeper.phrase);
        finding->explanation = arena_printf(
            arena, "The path to them is %s. %s If so many are meant, and their number stays, it is no leak.",
            keeper.path, finding->explanation);
    } else {
        finding->explanation = arena_printf(
            arena, "No one place in the program holds them%s. %s",
            maker->noun ? arena_printf(arena, ": most likely they were dropped without %s", maker->remedy) : "",
            finding->explanation);
    }
}

static int compare_ages(const void *a, const void *b) {
    return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Whether nearly all makers got their threads in one burst, which was early in the JVM's life and is over. */
static bool was_made_at_start(const struct surroundings *known, const struct family *family) {
    const struct thread_age *process = surroundings_age(known, known->survey.process);
    word_list ages = {0};
    MAP_EACH (entry, &family->queues) {
        const struct thread_age *age = surroundings_age(known, ((const struct java_thread *)entry->value)->target_id);
        if (age)
            VECTOR_PUSH(&ages, (uint64_t)age->ms);
    }
    VECTOR_SORT(&ages, compare_ages);
    size_t most = family->queues.count * NEAR_PERCENT / 100;
    bool is_burst = false;
    for (size_t i = 0; process && i + most < ages.count; i++)
        is_burst |= ages.items[i + most] - ages.items[i] <= BURST_MS &&
                    (uint64_t)process->ms <= ages.items[i] + START_MS && ages.items[0] >= SETTLED_MS;
    VECTOR_FREE(&ages);
    return is_burst;
}

/* `limit` is NULL unless one is reached. */
static void report(struct limit_survey *survey, const struct family *family, const char *limit) {
    struct arena *arena = survey->arena;
    const struct maker *maker = family->maker;
    bool has_makers = family->queues.count >= FEWEST_MAKERS;
    struct keeper keeper = has_makers && survey->known ? find_keeper(survey, family) : (struct keeper){0};
    if (keeper.is_fixed && !limit) {
        check_note(survey->diagnosis, FINDING_THREAD_LEAK, CHECK_CLEAR,
                   arena_printf(arena, "a fixed number are %s (%s)", keeper.phrase, describe_family(arena, family)));
        return;
    }
    if (keeper.path && !limit && maker->may_be_meant && family->queues.count < MOST_MEANT &&
        !survey->shortages.is_proved[SHORT_OF_THREADS] && was_made_at_start(&survey->diagnosis->surroundings, family)) {
        check_note(survey->diagnosis, FINDING_THREAD_LEAK, CHECK_PARTLY_DONE,
                   arena_printf(arena, "these were made together as the JVM started, so they may be meant (%s, %s)",
                                describe_family(arena, family), keeper.phrase));
        return;
    }
    struct finding *finding = limit_finding(survey, FINDING_THREAD_LEAK, has_makers ? CERTAIN : SEEN_ONCE);
    finding->title =
        limit ? arena_printf(arena, "Threads are at their limit: %s, with %s", limit, describe_family(arena, family))
              : arena_printf(arena, "Threads leak: %s", describe_family(arena, family));
    finding->explanation =
        family->threads.items[0]->kind == THREAD_VIRTUAL
            ? "Each keeps a selector and its connections open, which count against the limit on descriptors."
            : "Each thread takes a stack and counts against the kernel's limit on tasks. At that limit, "
              "starting one fails with an OutOfMemoryError.";
    finding_add_groups(survey->diagnosis->examination, finding, &family->threads, NULL);
    finding_advise(
        survey->diagnosis, finding,
        has_makers && maker->noun
            ? arena_printf(arena, "Share one %s, or call %s on each when it is done with.", maker->noun, maker->remedy)
        : has_makers ? "End each thread when its owner is done with, or share a pool."
                     : "Bound their number. If all are needed, raise the container's pids limit or `ulimit -u`.",
        NULL);
    survey->diagnosis->wants_holders |= has_makers;
    if (has_makers && survey->known)
        add_keeper(arena, maker, keeper, finding);
}

/* The limit of a user counts all of that user's processes, of which only this one is known. */
static const char *name_reached_limit(struct arena *arena, const struct process_limits *limits, size_t threads) {
    if (limit_is_set(limits->task_limit) && limit_is_set(limits->tasks) &&
        percent(limits->tasks, limits->task_limit) >= NEAR_PERCENT)
        return arena_printf(arena, "the cgroup has %s of %s", phrase_number(arena, limits->tasks),
                            phrase_count(arena, limits->task_limit, "task"));
    if (limit_is_set(limits->user_task_limit) && percent(threads, limits->user_task_limit) >= NEAR_PERCENT &&
        threads <= limits->user_task_limit)
        return arena_printf(arena, "`ulimit -u` allows %s", phrase_number(arena, limits->user_task_limit));
    return NULL;
}

static int compare_families(const void *a, const void *b) {
    const thread_list *first = &((const struct family *)a)->threads, *second = &((const struct family *)b)->threads;
    return COMPARE(second->count, first->count) ?: COMPARE(first->items[0], second->items[0]);
}

void check_thread_leaks(struct limit_survey *survey) {
    struct diagnosis *diagnosis = survey->diagnosis;
    struct arena *arena = survey->arena;
    family_list families = {0};
    size_t count = 0;
    list_families(diagnosis, &families);
    VECTOR_SORT(&families, compare_families);
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads)
        count += thread->kind == THREAD_PLATFORM;
    const char *limit = name_reached_limit(arena, &diagnosis->surroundings.limits, count);
    check_note(diagnosis, FINDING_THREAD_LEAK, diagnosis->seen.dump.lacks_threads ? CHECK_PARTLY_DONE : CHECK_CLEAR,
               arena_printf(arena, "%s%s", phrase_count(arena, count, "platform thread"),
                            diagnosis->seen.dump.lacks_threads ? " could be read" : ""));
    if (diagnosis->growth)
        check_note(diagnosis, FINDING_THREAD_LEAK, CHECK_PARTLY_DONE, diagnosis->growth);
    VECTOR_EACH (family, &families) {
        bool is_largest = family == families.items;
        /* Where a thread could not be started, it takes fewer. */
        size_t leak = survey->shortages.is_proved[SHORT_OF_THREADS] ? family->maker->leak / 4 : family->maker->leak;
        if (family->queues.count >= leak || (limit && is_largest))
            report(survey, family, is_largest ? limit : NULL);
        else if (family->queues.count >= leak / 2 || family->asleep >= 2 * leak)
            check_note(
                diagnosis, FINDING_THREAD_LEAK, CHECK_PARTLY_DONE,
                arena_printf(arena, "see whether the number of these grows (%s)", describe_family(arena, family)));
        VECTOR_FREE(&family->threads);
        map_free(&family->queues);
    }
    VECTOR_FREE(&families);
}
