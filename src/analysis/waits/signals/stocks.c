#include "analysis/waits/signals/stocks.h"

#include "analysis/phrases.h"
#include "analysis/waits/application.h"
#include "analysis/waits/collections.h"
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/motion.h"
#include "analysis/waits/signals/uses.h"
#include "analysis/waits/signals/wakers.h"
#include "base/cstring.h"

enum {
    MOST_EXAMINED = 24,
    MOST_EXAMINED_ALIKE = 3
};

static const struct usage OF_SEMAPHORE = {"Semaphore", " acquire", " tryAcquire", " release"};
static const struct usage OF_QUEUE = {"Queue", " put", " offer add push", " take poll drainTo remove pop clear"};
static const struct usage OF_LOCK = {"Lock", " lock", " tryLock", " unlock"};

struct study {
    struct wait_reader *reader;
    const struct possession *possession;
    struct stock stock;
    const char *name; /* Such as "a Semaphore (Shop.permits)". */
    use_list uses;
    unsigned deeds; /* Of all uses. */
    bool has_all_uses;
};

static void find_uses(struct study *study, const struct usage *usage, bool is_private) {
    study->uses.count = study->deeds = 0;
    study->has_all_uses = uses_find(study->reader, study->possession, usage, is_private, &study->uses);
    VECTOR_EACH (use, &study->uses)
        study->deeds |= use->deeds;
}

static bool is_private(const struct possession *possession) {
    return possession->field->access & ACC_PRIVATE;
}

static const char *name_method(struct arena *arena, const struct method *method) {
    return arena_printf(arena, "%s.%s", phrase_simple_name(method->holder), method->name);
}

static bool takes_and_gives(const struct use *use) {
    return use->deeds & DEED_TAKES && use->deeds & DEED_GIVES;
}

/* Whether all are in waits that last. Then the first is the stock's holder. */
static bool are_stuck(struct study *study, const thread_list *holders) {
    struct wait_reader *reader = study->reader;
    VECTOR_EACH (each, holders) {
        const struct java_thread *thread = *each;
        if (thread->status == STATUS_RUNNABLE || wait_of(reader->graph, thread)->is_momentary)
            return false;
        struct wait wait = {.mark = reader->inspector->mark_wait(reader->inspector, thread)};
        if (!thread_waits_untimed(thread) && !wait_is_long(&wait))
            return false;
        study->stock.progress += hash_word((uint64_t)thread->id + wait.mark.deadline);
    }
    study->stock.holder = holders->items[0];
    study->stock.title = arena_printf(reader->arena, "%s, and depends on %s, which is %s", study->stock.title,
                                      phrase_thread(reader->arena, holders->items[0]),
                                      phrase_activity(reader->arena, holders->items[0]));
    return true;
}

enum service {
    SERVICE_GOES_ON,
    SERVICE_IS_STUCK,
    SERVICE_IS_UNKNOWN,
    SERVICE_IS_MISSING
};

static enum service find_service(struct study *study, struct verbs verbs) {
    struct wait_reader *reader = study->reader;
    const struct possession *possession = study->possession;
    if (possession->owner)
        nearby_add_owner(reader, possession->owner);
    else
        nearby_add_statics(reader, possession->holder);
    struct touches *touches = touches_open(reader, possession->object, verbs);
    thread_list givers = {0};
    bool is_hook,
        is_whole = touches_find_givers(touches, &givers) && study->has_all_uses && !reader->dump->lacks_threads;
    enum service service = givers.count ? (are_stuck(study, &givers) ? SERVICE_IS_STUCK : SERVICE_GOES_ON)
                           : signal_has_giver_in_store(reader, touches, &is_hook) && !is_hook ? SERVICE_GOES_ON
                           : is_whole && !touches_may_hide_giver(touches)                     ? SERVICE_IS_MISSING
                                                                                              : SERVICE_IS_UNKNOWN;
    VECTOR_FREE(&givers);
    touches_close(touches);
    return service;
}

/* The method that takes a permit and returns it, if no code hands one on and no thread has one there. Else NULL. */
static const struct method *find_idle_guard(const struct study *study) {
    const struct method *guard = NULL;
    VECTOR_EACH (use, &study->uses) {
        if (use->passes_object || (!use->is_called && !takes_and_gives(use)))
            return NULL;
        if (!takes_and_gives(use) || use->deeds_in_loop)
            continue;
        VECTOR_EACH (thread, &study->reader->dump->threads) {
            if (use_is_owed_by(study->reader, use, thread))
                return NULL;
        }
        guard = !guard || use->is_called ? use->method : guard;
    }
    return guard;
}

/* A loop that waits for permits and returns none uses the semaphore as a signal, for which 0 is usual. */
static bool is_signal(const struct study *study) {
    VECTOR_EACH (use, &study->uses) {
        if (use->deeds_in_loop & DEED_TAKES && !(use->deeds & DEED_GIVES) &&
            method_is_running(study->reader->dump, use->method))
            return true;
    }
    return false;
}

static bool judge_semaphore(struct study *study) {
    struct arena *arena = study->reader->arena;
    struct stock *stock = &study->stock;
    find_uses(study, &OF_SEMAPHORE, is_private(study->possession));
    if (study->deeds & DEED_TAKES ? !(study->deeds & DEED_TRIES) : !class_may_be_application(study->possession->holder))
        return false;
    if (is_private(study->possession))
        find_uses(study, &OF_SEMAPHORE, false);
    /* One that is never released lets something happen once. */
    if (study->has_all_uses && study->deeds && !(study->deeds & DEED_GIVES))
        return false;
    stock->title = arena_printf(arena, "%s has no permit left", study->name);
    enum service service = find_service(study, (struct verbs){OF_SEMAPHORE.giving, " acquire tryAcquire"});
    if (service == SERVICE_GOES_ON || is_signal(study))
        return false;
    if (service == SERVICE_IS_STUCK)
        return true;
    const struct method *guard = service == SERVICE_IS_MISSING ? find_idle_guard(study) : NULL;
    stock->is_lost = guard;
    stock->title =
        guard ? arena_printf(arena, "The permits of %s have leaked: none is left, and no thread holds any", study->name)
              : arena_printf(arena, "%s, and no thread is seen to hold one", stock->title);
    if (guard)
        stock->details = arena_printf(arena,
                                      "%s takes a permit and releases it, but no thread is between the two. Every call "
                                      "of tryAcquire fails, so callers are turned away and need not be waiting.",
                                      name_method(arena, guard));
    stock->advice = "Release each permit in a finally block, so that an exception or an early return cannot skip it.";
    return true;
}

/* A pool is full when nothing is lent, and a buffer of recent events always is. */
static bool is_meant_to_be_full(const struct study *study) {
    bool is_drained = false;
    VECTOR_EACH (use, &study->uses) {
        if (takes_and_gives(use) || (*use->method->name == '<' && use->deeds & DEED_TAKES))
            return true;
        is_drained |= use->deeds & DEED_GIVES &&
                      (use->deeds_in_loop & DEED_GIVES || string_ends_with(use->method->signature, ")V"));
    }
    return study->deeds & DEED_GIVES ? !is_drained : !class_may_be_application(study->possession->holder);
}

static bool judge_queue(struct study *study, size_t capacity) {
    struct arena *arena = study->reader->arena;
    struct stock *stock = &study->stock;
    const struct method *consumer = NULL;
    find_uses(study, &OF_QUEUE, is_private(study->possession));
    bool is_running = false;
    VECTOR_EACH (use, &study->uses) {
        if (use->deeds_in_loop & DEED_WAITS_TO_GIVE && !(use->deeds & DEED_TAKES) &&
            string_ends_with(use->method->signature, ")V")) {
            consumer = use->method;
            is_running |= method_is_running(study->reader->dump, consumer);
        }
    }
    if ((study->deeds & DEED_TAKES && !(study->deeds & DEED_TRIES)) || (!consumer && is_meant_to_be_full(study)))
        return false;
    stock->title = arena_printf(arena, "%s is full", study->name);
    enum service service = find_service(study, (struct verbs){OF_QUEUE.giving, NULL});
    if (service == SERVICE_GOES_ON || service == SERVICE_IS_STUCK)
        return service == SERVICE_IS_STUCK;
    stock->is_lost = service == SERVICE_IS_MISSING && consumer && !is_running;
    stock->title = arena_printf(arena,
                                stock->is_lost ? "The consumer of %s is gone, and the queue is full"
                                               : "%s is full, and no thread is seen to take from it",
                                study->name);
    if (stock->is_lost)
        stock->details = arena_printf(arena,
                                      "The loop in %s is to take from it, but no thread runs that method. The queue "
                                      "holds %s. Every call of offer fails, so callers need not be waiting.",
                                      name_method(arena, consumer), phrase_count(arena, capacity, "item"));
    stock->advice = "Look in the logs for the exception that ended the consumer, and catch it inside the loop.";
    return true;
}

static bool judge_lock(struct study *study, uint64_t owner) {
    struct wait_reader *reader = study->reader;
    struct arena *arena = reader->arena;
    struct stock *stock = &study->stock;
    const struct java_thread *thread = reader_thread_of(reader, owner);
    bool has_ended = !thread && objects_thread_status(reader->objects, owner) == STATUS_TERMINATED;
    stock->is_lost = has_ended || (thread && thread_is_idle_worker(thread));
    stock->finding = has_ended ? FINDING_ENDED_OWNER : FINDING_LOCK_QUEUE;
    stock->progress = objects_get(reader->objects, owner, "java.lang.Thread.tid");
    stock->title = arena_printf(arena, "%s is locked", study->name);
    if (!stock->is_lost && (!thread || !are_stuck(study, &(thread_list){.items = &thread, .count = 1})))
        return false;
    find_uses(study, &OF_LOCK, is_private(study->possession));
    /* A bare tryLock() lets one thread at a time do a long job, and a lock that is never released lets one do it once.
     */
    if (!stock->is_lost || (study->deeds && !(study->deeds & DEED_GIVES)))
        return !stock->is_lost && study->deeds & DEED_TRIES_FOR_A_TIME;
    stock->holder = thread;
    stock->title =
        has_ended
            ? arena_printf(arena, "\"%s\" has ended while holding %s",
                           phrase_shortened(arena, reader_thread_name(reader, owner), LONGEST_SHOWN_NAME), study->name)
            : arena_printf(arena, "The idle worker %s has left %s locked", phrase_thread(arena, thread), study->name);
    stock->details = "Only its owner can release it. In other threads tryLock fails, and lock does not return.";
    stock->advice = "Look for a lock() without its unlock() in a finally block.";
    return true;
}

/* The capacity of a queue that is full, or else 0. */
static size_t count_if_full(struct objects *objects, uint64_t queue) {
    size_t count = 0,
           capacity = objects_length(objects, objects_get(objects, queue, "java.util.concurrent.ArrayBlockingQueue.items"))
                          ?: objects_get(objects, queue, "java.util.concurrent.LinkedBlockingQueue.capacity")
                          ?: objects_get(objects, queue, "java.util.concurrent.LinkedBlockingDeque.capacity");
    return capacity && collection_count(objects, queue, &count) && count == capacity ? count : 0;
}

/* A wait with no time limit is there in every look, and is judged as a wait. */
static void list_awaited(const struct wait_graph *graph, struct map *out) {
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        if (wait->thing && !wait->is_timed && !wait->is_idle)
            map_put(out, wait->thing->object, wait->thing);
    }
}

/* Returns whether it took a look at the code. */
static bool examine(struct wait_reader *reader, const struct possession *possession, uint64_t key,
                    const struct map *awaited) {
    struct objects *objects = reader->objects;
    uint64_t object = possession->object, sync = objects_get(objects, object, "sync");
    uint64_t owner =
        objects_get(objects, sync, "java.util.concurrent.locks.AbstractOwnableSynchronizer.exclusiveOwnerThread")
            ?: objects_get(objects, sync, "java.util.concurrent.locks.ReentrantReadWriteLock$Sync.firstReader");
    bool lacks_permits = klass_is_a(possession->klass, "java.util.concurrent.Semaphore") && sync &&
                         (int64_t)objects_get(objects, sync, "state") <= 0;
    /* The queue of an executor is judged with its workers. */
    size_t capacity = possession->is_in_field ? count_if_full(objects, object) : 0;
    if ((!lacks_permits && !capacity && (!owner || !possession->is_in_field)) || map_get(awaited, object) ||
        (sync && map_get(awaited, sync)))
        return false;
    struct study study = {
        reader, possession,
        .stock = {reader->graph->first_stock, FINDING_NEVER_WOKEN, key, .object = object, sync, possession->klass}};
    study.name = arena_printf(reader->arena, "%s (%s%s.%s)", phrase_instance(reader->arena, possession->klass),
                              possession->is_in_field ? "" : "in ", phrase_simple_name(possession->holder),
                              possession->field->name);
    bool is_kept = lacks_permits ? judge_semaphore(&study)
                   : capacity    ? judge_queue(&study, capacity)
                                 : judge_lock(&study, owner);
    VECTOR_FREE(&study.uses);
    if (is_kept && sync)
        study.stock.watch = reader->inspector->start_lock_watch(
            reader->inspector,
            &(struct lock){.kind = LOCK_PARKING, .object = sync, .klass = objects_class_of(objects, sync)});
    if (is_kept)
        reader->graph->first_stock = arena_copy(reader->arena, &study.stock, sizeof study.stock);
    return true;
}

static bool has_stock(const struct wait_graph *graph, uint64_t key, uint64_t object) {
    for (const struct stock *stock = graph->first_stock; stock; stock = stock->next) {
        if (stock->key == key || stock->object == object)
            return true;
    }
    return false;
}

void stocks_read(struct wait_reader *reader) {
    if (!reader->inspector->read_calls)
        return;
    struct map awaited = {0}, tries_by_key = {0};
    size_t examined = 0;
    list_awaited(reader->graph, &awaited);
    VECTOR_EACH (each, inventory_list(reader)) {
        if (!each->field || examined == MOST_EXAMINED)
            continue;
        uint64_t key = hash_word(hash_bytes(each->holder->name, strlen(each->holder->name))) +
                       hash_bytes(each->field->name, strlen(each->field->name));
        size_t tries = (size_t)map_get(&tries_by_key, key);
        if (tries < MOST_EXAMINED_ALIKE && !has_stock(reader->graph, key, each->object) &&
            examine(reader, each, key, &awaited)) {
            map_put(&tries_by_key, key, (void *)(tries + 1));
            examined++;
        }
    }
    map_free(&awaited);
    map_free(&tries_by_key);
}

bool stocks_sample(struct wait_graph *graph, struct probe *probe) {
    bool is_open = false;
    for (struct stock *stock = graph->first_stock; stock; stock = stock->next) {
        if (!stock->sync || stock->watch.is_change_sure)
            continue;
        probe->update_lock_watch(probe, &stock->watch);
        is_open = true;
    }
    return is_open;
}

void stocks_compare(const struct wait_graph *earlier, struct wait_graph *later) {
    for (struct stock *stock = later->first_stock; stock; stock = stock->next) {
        const struct stock *before = earlier->first_stock;
        while (before && before->key != stock->key)
            before = before->next;
        bool has_changed =
            before && (before->watch.is_change_sure || (before->watch.has_changed && before->sync == stock->sync));
        stock->motion = before && !has_changed && before->progress == stock->progress ? MOTION_STILL : MOTION_MOVED;
        stock->is_lost &= before && before->is_lost;
    }
}
