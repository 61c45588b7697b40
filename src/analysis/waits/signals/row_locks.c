/* In H2, a statement that meets a locked row waits on the transaction that has changed it. */
#include "analysis/phrases.h"
#include "analysis/waits/libraries.h"
#include "analysis/waits/nearby.h"
#include "analysis/waits/signals/signals.h"
#include "base/cstring.h"

/* The database and the pools lead to every session. */
static bool is_common(void *context UNUSED, uint64_t object UNUSED, const struct klass *klass) {
    const char *name = klass->name;
    return strstr(name, "h2.mvstore.") || string_ends_with(name, "h2.engine.Database") ||
           string_ends_with(name, "Pool") || string_ends_with(name, "PoolEntry") ||
           string_ends_with(name, "PooledObject");
}

static bool waits_on(const struct java_thread *thread, uint64_t object) {
    const struct lock *blocker = thread_blocker(thread);
    return blocker && blocker->object == object;
}

static void find_holders(struct wait_reader *reader, struct thing *thing) {
    holding_list holders = {0};
    uint64_t session = objects_get(reader->objects, thing->object, "listener");
    nearby_find_holders(reader, (struct nearby_question){.object = session, .is_fence = is_common}, &holders);
    VECTOR_EACH (holder, &holders) {
        if (!waits_on(holder->thread, thing->object))
            thing_add_holder(thing, holder->thread);
    }
    VECTOR_FREE(&holders);
    if (thing->holders.count)
        return;
    thing->is_suspect = true;
    thing->title =
        "A transaction of H2 keeps rows locked that others wait for, and no thread was seen to have its connection";
    thing->details = nearby_is_exhaustive(reader)
                         ? "The transaction is open, and changes nothing more."
                         : "The transaction is open, and changes nothing more. It is not known who has the connection.";
    thing_advise(thing, "Look for a path that leaves a connection without a commit, a rollback or a close.", NULL);
}

void row_locks_read(struct wait_reader *reader) {
    static const char *const fields[] = {"listener", "sequenceNum", "statusAndLogId", NULL};
    struct objects *objects = reader->objects;
    VECTOR_EACH (thread, &reader->dump->threads) {
        const struct lock *blocker = thread_waits_timed(thread) ? thread_blocker(thread) : NULL;
        if (!blocker || !string_ends_with(blocker->klass->name, "h2.mvstore.tx.Transaction"))
            continue;
        const char *missing = object_lacks_field(objects, blocker->object, fields);
        if (missing) {
            reader_doubt_version(reader, WAIT_SIGNAL, "H2", missing);
            continue;
        }
        bool is_new;
        struct thing *thing = wait_graph_thing(reader->graph, WAIT_SIGNAL, blocker->object, &is_new);
        reader_set_wait(reader, thread, thing);
        if (!is_new)
            continue;
        thing->finding = FINDING_LOCK_QUEUE;
        thing->object = blocker->object;
        thing->klass = blocker->klass;
        thing->key = hash_word(objects_get(objects, blocker->object, "sequenceNum") + 1);
        thing->description = "a row lock of H2";
        thing->relation = "held by";
        thing->is_open = thing->is_bottleneck = thing->has_progress = true;
        thing->progress = (uint64_t)object_number(objects, blocker->object, "statusAndLogId");
        thing->watch_seconds = LONGEST_WATCH_SECONDS;
        find_holders(reader, thing);
    }
}
