#include "model/profile.h"

#include "model/location_name.h"

#include <ctype.h>

enum {
    DEEPEST_STACK = 2000, /* The youngest frames are kept. */
    MOST_EXACT_NAMES = 2000,
    MOST_NAMES = 4000
};

static struct interned *intern_key(struct profile *profile, struct interner *table) {
    return intern(table, &profile->arena, profile->key.data, profile->key.length);
}

static struct klass *copy_klass(struct profile *profile, const struct klass *klass) {
    struct interned *entry = intern(&profile->klass_by_name, &profile->arena, klass->name, strlen(klass->name));
    if (!entry->value)
        entry->value = arena_copy(&profile->arena, &(struct klass){.name = entry->bytes}, sizeof(struct klass));
    return entry->value;
}

static struct location copy_location(struct profile *profile, const struct location *location, uint32_t index) {
    struct arena *arena = &profile->arena;
    struct location copy = {.kind = location->kind,
                            .index = index,
                            .line = location->kind == LOCATION_JAVA ? location->line : -1,
                            .symbol = arena_copy_string(arena, location->symbol),
                            .library = arena_copy_string(arena, location->library)};
    if (location->kind == LOCATION_JAVA) {
        struct method method = {.holder = copy_klass(profile, location->method->holder),
                                .name = arena_copy_string(arena, location->method->name),
                                .source_file = arena_copy_string(arena, location->method->source_file),
                                .access = location->method->access};
        copy.method = arena_copy(arena, &method, sizeof method);
    }
    return copy;
}

static const struct profile_line *line_for(struct profile *profile, const struct location *location, bool is_mark) {
    profile->key.length = 0;
    location_add_name(&profile->key, location);
    struct interned *named = intern_key(profile, &profile->function_by_name);
    struct profile_function *function = named->value;
    if (!function) {
        function = named->value = ARENA_NEW(&profile->arena, struct profile_function);
        *function = (struct profile_function){named->bytes, profile->functions.count, NULL, is_mark};
        VECTOR_PUSH(&profile->functions, function);
    }
    uint64_t key = (uint64_t)function->index << 32 | (location->kind == LOCATION_JAVA ? (uint32_t)location->line : 0);
    struct profile_line *line = map_get(&profile->line_by_key, key);
    if (!line) {
        line = ARENA_NEW(&profile->arena, struct profile_line);
        *line = (struct profile_line){function, copy_location(profile, location, profile->lines.count)};
        function->first_line = function->first_line ? function->first_line : line;
        map_put(&profile->line_by_key, key, line);
        VECTOR_PUSH(&profile->lines, line);
    }
    return line;
}

static const struct profile_call *call_for(struct profile *profile, const struct profile_call *caller,
                                           const struct profile_line *line) {
    uint64_t key = (uint64_t)(caller ? caller->index + 1 : 0) << 32 | line->location.index;
    struct profile_call *call = map_get(&profile->call_by_key, key);
    if (!call) {
        call = ARENA_NEW(&profile->arena, struct profile_call);
        *call = (struct profile_call){caller, line, profile->call_by_key.count};
        map_put(&profile->call_by_key, key, call);
    }
    return call;
}

const struct profile_call *profile_mark(struct profile *profile, const struct profile_call *caller, const char *text) {
    return call_for(profile, caller,
                    line_for(profile, &(struct location){.kind = LOCATION_STUB, .symbol = text}, true));
}

static const struct profile_call *call_of_stack(struct profile *profile, const struct stack *stack) {
    const struct profile_call *call =
        stack->count > DEEPEST_STACK ? profile_mark(profile, NULL, "[older frames left out]") : NULL;
    for (size_t i = MIN_OF(stack->count, DEEPEST_STACK); i--;)
        call = call_for(profile, call, line_for(profile, stack->frames[i].location, false));
    return call;
}

static struct interned *find_thread(struct profile *profile, const char *name, enum thread_kind kind,
                                    bool hides_numbers, bool may_add) {
    profile->key.length = 0;
    buffer_add_char(&profile->key, (char)kind);
    for (const char *next = name; *next; next++) {
        if (!hides_numbers || !isdigit((unsigned char)*next))
            buffer_add_char(&profile->key, *next);
        else if (!isdigit((unsigned char)next[1]))
            buffer_add_char(&profile->key, '#');
    }
    bool is_known = map_get(&profile->thread_by_key.by_hash, hash_bytes(profile->key.data, profile->key.length));
    return is_known || may_add ? intern_key(profile, &profile->thread_by_key) : NULL;
}

/* A server can name a new thread for each request. */
struct profile_thread *profile_thread_named(struct profile *profile, const char *name, enum thread_kind kind) {
    struct interned *entry = find_thread(profile, name, kind, false, profile->threads.count < MOST_EXACT_NAMES);
    entry = entry ? entry : find_thread(profile, name, kind, true, profile->threads.count < MOST_NAMES);
    entry = entry ? entry : find_thread(profile, "(other threads)", kind, false, true);
    if (!entry->value) {
        struct profile_thread thread = {entry->bytes + 1, kind, profile->threads.count, 0};
        entry->value = arena_copy(&profile->arena, &thread, sizeof thread);
        VECTOR_PUSH(&profile->threads, entry->value);
    }
    return entry->value;
}

/* A thread's first lock is what it waits for, if it waits for any. */
static const struct lock *find_awaited(const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    if (!lock && thread->lock_count && thread->locks[0].kind == LOCK_WAITING)
        lock = &thread->locks[0];
    return lock && lock->klass ? lock : NULL;
}

static struct profile_row *row_with(struct profile *profile, struct profile_stance stance) {
    struct interned *entry = intern(&profile->row_by_stance, &profile->arena, &stance, sizeof stance);
    if (!entry->value) {
        entry->value = arena_copy(&profile->arena, &(struct profile_row){.stance = stance}, sizeof(struct profile_row));
        VECTOR_PUSH(&profile->rows, entry->value);
    }
    return entry->value;
}

struct profile_row *profile_row_for(struct profile *profile, const struct java_thread *thread, bool is_off_cpu,
                                    enum profile_gap gap) {
    struct profile_stance stance = {
        .thread = profile_thread_named(profile, thread->name, thread->kind), .status = STATUS_UNKNOWN, .gap = gap};
    if (gap == GAP_NONE) {
        const struct lock *awaited = is_off_cpu ? find_awaited(thread) : NULL;
        stance.call = call_of_stack(profile, thread->stack);
        stance.awaited = awaited ? copy_klass(profile, awaited->klass) : NULL;
        stance.lock_kind = awaited ? awaited->kind : 0;
        stance.status = is_off_cpu ? thread->status : STATUS_RUNNABLE;
        stance.is_off_cpu = is_off_cpu;
        stance.is_unmounted = thread->kind == THREAD_VIRTUAL && !thread->partner;
    }
    return row_with(profile, stance);
}

struct profile_row *profile_row_before_call(struct profile *profile, struct profile_row *row) {
    struct profile_stance stance = row->stance;
    stance.gap = GAP_BEFORE_CALL;
    return stance.call ? row_with(profile, stance) : row;
}

struct java_thread profile_row_thread(const struct profile_row *row, struct arena *arena) {
    const struct profile_stance *stance = &row->stance;
    struct stack *stack = ARENA_NEW(arena, struct stack);
    for (const struct profile_call *call = stance->call; call; call = call->caller)
        stack->count++;
    struct stack_frame *frame = arena_allocate(arena, stack->count, sizeof *frame);
    stack->frames = frame;
    for (const struct profile_call *call = stance->call; call; call = call->caller) {
        const struct location *location = &call->line->location;
        *frame++ = (struct stack_frame){location, location->kind == LOCATION_JAVA ? MODE_COMPILED : MODE_NOT_JAVA, 0};
    }
    struct java_thread thread = {
        .name = stance->thread->name, .kind = stance->thread->kind, .status = stance->status, .stack = stack};
    if (stance->awaited) {
        struct lock lock = {.kind = stance->lock_kind, .klass = stance->awaited};
        thread.locks = arena_copy(arena, &lock, sizeof lock);
        thread.lock_count = 1;
    }
    if (thread.kind == THREAD_VIRTUAL && !stance->is_unmounted)
        thread.partner = ARENA_NEW(arena, struct java_thread);
    return thread;
}

void profile_reset(struct profile *profile) {
    profile->totals = (struct profile_totals){0};
    VECTOR_EACH (row, &profile->rows) {
        (*row)->seconds = 0;
        (*row)->samples = 0;
    }
    VECTOR_EACH (thread, &profile->threads)
        (*thread)->unshown_seconds = 0;
}

void profile_free(struct profile *profile) {
    VECTOR_FREE(&profile->functions);
    VECTOR_FREE(&profile->lines);
    VECTOR_FREE(&profile->threads);
    VECTOR_FREE(&profile->rows);
    interner_free(&profile->function_by_name);
    interner_free(&profile->thread_by_key);
    interner_free(&profile->klass_by_name);
    interner_free(&profile->row_by_stance);
    map_free(&profile->line_by_key);
    map_free(&profile->call_by_key);
    buffer_free(&profile->key);
    arena_free(&profile->arena);
    profile->totals = (struct profile_totals){0};
}
