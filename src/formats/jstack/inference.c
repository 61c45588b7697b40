/* What a dump does not say in so many words: the kind of a wait, which locks are given up, and who owns the rest. */
#include "formats/jstack/reader.h"

enum {
    WAIT_DEPTH = 8,
    LONGEST_LEAD_IN = 64, /* Older JDKs list the waits that lead to a circle with it. */
    OS_STATE_IN_WAIT = 5
};

/* How many of the youngest frames are in a method whose name starts so. */
static size_t count_frames(const struct stack *stack, const char *holder, const char *name) {
    size_t count = 0;
    for (size_t i = 0; i < MIN_OF(stack->count, WAIT_DEPTH); i++) {
        const struct method *method = stack->frames[i].location->method;
        count += string_ends_with(method->holder->name, holder) && string_starts_with(method->name, name);
    }
    return count;
}

static bool is_at_top(const struct stack *stack, const char *holder, const char *name) {
    return count_frames(&(struct stack){MIN_OF(stack->count, 1), stack->frames}, holder, name);
}

/* A thread in Java code may be running or blocked. */
static enum thread_status status_by_frames(const struct stack *stack) {
    if (is_at_top(stack, "java.lang.Object", "wait")) /* wait() calls wait(0). */
        return count_frames(stack, "java.lang.Object", "wait") - count_frames(stack, "java.lang.Object", "wait0") > 1
                   ? STATUS_IN_WAIT
                   : STATUS_IN_TIMED_WAIT;
    if (count_frames(stack, "java.lang.Thread", "sleep"))
        return STATUS_SLEEPING;
    if (is_at_top(stack, "misc.Unsafe", "park") || count_frames(stack, "java.lang.VirtualThread", "park"))
        return count_frames(stack, "", "parkNanos") || count_frames(stack, "", "parkUntil") ? STATUS_PARKED_TIMED
                                                                                            : STATUS_PARKED;
    if (is_at_top(stack, "jdk.internal.vm.Continuation", "run"))
        return STATUS_CARRYING;
    return !stack->count || stack->frames[0].location->method->access & ACC_NATIVE ? STATUS_RUNNABLE : STATUS_UNKNOWN;
}

static struct lock *find_lock(struct jstack_reader *reader, enum lock_kind kind) {
    VECTOR_EACH (lock, &reader->locks) {
        if (lock->kind == kind)
            return lock;
    }
    return NULL;
}

static enum thread_status find_status(struct jstack_reader *reader, const struct draft *draft) {
    const struct java_thread *thread = &draft->thread;
    enum thread_status seen = status_by_frames(thread->stack);
    bool is_in_wait = seen == STATUS_IN_WAIT || seen == STATUS_IN_TIMED_WAIT;
    if (!draft->has_state && (find_lock(reader, LOCK_ENTERING) || find_lock(reader, LOCK_REENTERING)))
        return STATUS_BLOCKED;
    if (!draft->has_state && thread->kind == THREAD_PLATFORM && draft->partner_id)
        return STATUS_CARRYING;
    if (!draft->has_state) /* It may have the status that a first line suggests. */
        return thread->stack->count && seen != STATUS_UNKNOWN ? seen
               : thread->status != STATUS_UNKNOWN             ? thread->status
                                                              : seen;
    if (thread->status == STATUS_CARRYING && seen != STATUS_CARRYING && !draft->partner_id)
        return is_in_wait ? STATUS_IN_WAIT : STATUS_PARKED;
    if (thread->status == STATUS_CARRYING && thread->kind == THREAD_VIRTUAL)
        return is_in_wait ? STATUS_IN_WAIT : STATUS_PARKED;
    if (thread->status == STATUS_SLEEPING && seen != STATUS_SLEEPING && thread->stack->count)
        return is_in_wait ? STATUS_IN_TIMED_WAIT : STATUS_PARKED_TIMED;
    return thread->status;
}

static void put_lock_first(struct jstack_reader *reader, struct lock lock) {
    VECTOR_PUSH(&reader->locks, lock);
    memmove(reader->locks.items + 1, reader->locks.items, (reader->locks.count - 1) * sizeof lock);
    reader->locks.items[0] = lock;
}

/*
 * A frame still says "locked" of the monitor that Object.wait() has given up. Older JDKs often leave out which that is,
 * and then it is taken to be the last one entered. They also say "waiting on" when the wait is over.
 */
static void release_awaited_monitor(struct jstack_reader *reader, const struct java_thread *thread) {
    struct lock *awaited = find_lock(reader, LOCK_WAITING) ?: find_lock(reader, LOCK_REENTERING);
    bool is_in_wait = is_at_top(thread->stack, "java.lang.Object", "wait");
    awaited = awaited ?: is_in_wait ? find_lock(reader, LOCK_ENTERING) : NULL;
    const struct lock *last = find_lock(reader, LOCK_HELD);
    if (!awaited && last && is_in_wait && thread->status != STATUS_RUNNABLE) {
        put_lock_first(reader, (struct lock){.kind = LOCK_WAITING});
        awaited = reader->locks.items;
        last = find_lock(reader, LOCK_HELD);
    }
    if (!awaited)
        return;
    if (!awaited->object && last)
        *awaited =
            (struct lock){awaited->kind, .object = last->object, .klass = last->klass, .mirrored = last->mirrored};
    if (thread->status == STATUS_BLOCKED)
        awaited->kind = LOCK_REENTERING;
    VECTOR_EACH (lock, &reader->locks) {
        if (lock->kind == LOCK_HELD && lock->object == awaited->object)
            lock->kind = LOCK_RELEASED_BY_WAIT;
    }
}

/* In the order of their frames, and in each what is awaited before what is held. */
static int compare_locks(const void *a, const void *b) {
    const struct lock *first = a, *second = b;
    /* The JVM lists the synchronizers of like threads in no one order. */
    if (first->kind == LOCK_OWNED_SYNCHRONIZER && second->kind == first->kind && first->klass != second->klass)
        return strcmp(first->klass ? first->klass->name : "", second->klass ? second->klass->name : "");
    return COMPARE(first->frame, second->frame)
               ?: COMPARE(first->kind < LOCK_ENTERING, second->kind < LOCK_ENTERING)
               ?: COMPARE(first->monitor, second->monitor);
}

static void sort_locks(struct jstack_reader *reader) {
    for (size_t i = 0; i < reader->locks.count; i++)
        reader->locks.items[i].monitor = i; /* For a stable order. */
    VECTOR_SORT(&reader->locks, compare_locks);
    VECTOR_EACH (lock, &reader->locks)
        lock->monitor = 0;
}

void draft_complete(struct jstack_reader *reader) {
    struct draft *draft = reader->draft;
    struct java_thread *thread = &draft->thread;
    if (!thread->id && !draft->has_state && !draft->has_stack_pointer && !thread->stack->count) {
        thread->kind = THREAD_NATIVE;
        return;
    }
    /* JDK 6 and 7 print no id. */
    thread->id = thread->id ?: thread->native_id;
    thread->status = find_status(reader, draft);
    release_awaited_monitor(reader, thread);
    sort_locks(reader);
}

struct links {
    struct map by_id, by_lock, by_class, by_name_and_wait;
    struct java_thread *initializers[2];
    size_t initializer_count;
};

static uint64_t key_of(const struct lock *lock) {
    return hash_word(lock->object) + (lock->kind == LOCK_PARKING || lock->kind == LOCK_OWNED_SYNCHRONIZER);
}

/* Names are kept once, so they compare as pointers. */
static uint64_t key_of_waiter(const char *name, uint64_t awaited) {
    return hash_word((uintptr_t)name) + awaited;
}

/* The oldest; NULL if it runs none. */
static struct klass *list_initializers(struct links *links, struct java_thread *thread) {
    struct klass *klass = NULL;
    for (size_t i = 0; i < thread->stack->count; i++) {
        const struct method *method = thread->stack->frames[i].location->method;
        if (!string_equals(method->name, "<clinit>"))
            continue;
        klass = method->holder;
        map_put(&links->by_class, (uintptr_t)klass, thread);
    }
    return klass;
}

/* Older JDKs can say "locked" of a monitor that a blocked thread is only about to get. */
static void index_thread(struct links *links, struct java_thread *thread) {
    map_put(&links->by_id, thread->id, thread);
    bool is_doubtful = thread->status == STATUS_BLOCKED && !thread_awaited_lock(thread);
    for (uint32_t i = 0; i < thread->lock_count; i++) {
        const struct lock *lock = &thread->locks[i];
        if ((lock->kind == LOCK_HELD || lock->kind == LOCK_OWNED_SYNCHRONIZER) && lock->object &&
            !(is_doubtful && !lock->frame))
            map_put(&links->by_lock, key_of(lock), thread);
    }
    if (thread_awaited_lock(thread))
        map_put(&links->by_name_and_wait, key_of_waiter(thread->name, thread_awaited_lock(thread)->object), thread);
    if (list_initializers(links, thread) && links->initializer_count++ < COUNT_OF(links->initializers))
        links->initializers[links->initializer_count - 1] = thread;
}

/*
 * Before JDK-8213397 (12), a wait for a class shows only as a RUNNABLE thread "in Object.wait()". Which class it is
 * follows if just one other thread runs a static initializer.
 */
static void add_class_wait(struct jstack_reader *reader, struct links *links, struct java_thread *thread) {
    if (thread->status != STATUS_RUNNABLE || thread->os_state != OS_STATE_IN_WAIT || thread_awaited_lock(thread) ||
        !thread->stack->count || is_at_top(thread->stack, "java.lang.Object", "wait"))
        return;
    bool is_first = thread == links->initializers[0], is_listed = is_first || thread == links->initializers[1];
    if (links->initializer_count != 1u + is_listed)
        return;
    struct lock *locks = arena_allocate(reader->arena, thread->lock_count + 1, sizeof *locks);
    locks[0] =
        (struct lock){LOCK_CLASS_INITIALIZATION, .klass = list_initializers(links, links->initializers[is_first])};
    for (uint32_t i = 0; i < thread->lock_count; i++)
        locks[i + 1] = thread->locks[i];
    thread->locks = locks;
    thread->lock_count++;
}

/* Threads can share a name. The owner is the one that waits for the next lock of the deadlock, or for its first. */
static struct java_thread *find_named(const struct jstack_reader *reader, const struct links *links,
                                      const struct named_owner *told) {
    const struct named_owner *first = reader->named_owners.items + told->circle;
    const struct named_owner *next =
        told < VECTOR_LAST(&reader->named_owners) && told[1].circle == told->circle ? told + 1 : first;
    struct java_thread *owner = NULL;
    for (size_t i = 0; !owner && i < LONGEST_LEAD_IN && (!i || next + i <= told); i++)
        owner = map_get(&links->by_name_and_wait, key_of_waiter(told->name, next[i].object));
    return owner;
}

static void set_owner(const struct jstack_reader *reader, struct links *links, const struct map *named,
                      const struct draft *draft, struct java_thread *thread) {
    struct lock *lock = (struct lock *)thread_awaited_lock(thread);
    if (!lock || !lock->klass)
        return;
    const struct named_owner *told = map_get(named, lock->object);
    struct java_thread *owner = lock->kind == LOCK_CLASS_INITIALIZATION
                                    ? map_get(&links->by_class, (uintptr_t)lock->klass)
                                : draft->blocker_owner_id ? map_get(&links->by_id, draft->blocker_owner_id)
                                                          : map_get(&links->by_lock, key_of(lock));
    owner = owner || !told ? owner : find_named(reader, links, told);
    lock->monitor = told ? told->monitor : 0;
    if (owner != thread || lock->kind == LOCK_PARKING)
        lock->owner = owner;
}

void dump_link(struct jstack_reader *reader, const struct draft *const *order) {
    struct thread_dump *dump = &reader->dated.dump;
    struct links links = {0};
    struct map named = {0};
    VECTOR_EACH (thread, &dump->threads)
        index_thread(&links, thread);
    VECTOR_EACH (told, &reader->named_owners) {
        if (told->name && told->object)
            map_put(&named, told->object, told);
    }
    VECTOR_EACH (thread, &dump->threads) {
        const struct draft *draft = order[thread - dump->threads.items];
        struct java_thread *partner = draft->partner_id ? map_get(&links.by_id, draft->partner_id) : NULL;
        if (partner && partner->kind != thread->kind && !partner->partner && !thread->partner) {
            thread->partner = partner;
            partner->partner = thread;
        }
        add_class_wait(reader, &links, thread);
        set_owner(reader, &links, &named, draft, thread);
    }
    map_free(&links.by_id);
    map_free(&links.by_lock);
    map_free(&links.by_class);
    map_free(&links.by_name_and_wait);
    map_free(&named);
}
