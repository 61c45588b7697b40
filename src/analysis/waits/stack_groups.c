#include "analysis/waits/stack_groups.h"

#include "analysis/waits/frames.h"
#include "base/buffer.h"
#include "base/intern.h"

struct grouper {
    enum grouping grouping;
    struct arena arena;
    struct interner keys;
    struct map shape_by_stack;
    struct buffer key;
};

static void add_word(struct buffer *key, uint64_t word) {
    buffer_append(key, &word, sizeof word);
}

static void add_text(struct buffer *key, const char *text) {
    buffer_append(key, text ? text : "", text ? strlen(text) + 1 : 1);
}

static void add_location(struct buffer *key, const struct location *location, enum grouping grouping) {
    if (location->kind != LOCATION_JAVA) {
        add_text(key, location->symbol ? location->symbol : location->library);
        add_word(key, grouping != GROUP_BY_METHODS ? location->pc : 0);
    } else if (grouping != GROUP_BY_METHODS) {
        add_word(key, (uintptr_t)location->method);
        add_word(key, location->line);
    } else {
        add_text(key, location->method->holder->name);
        add_text(key, location->method->name);
    }
}

static bool is_plumbing(const struct stack_frame *frame) {
    return frame->mode != MODE_NOT_JAVA &&
           (location_is_in_jdk(frame->location) || location_is_generated(frame->location));
}

/* Of the JDK's frames, only the method that the rest has called counts. A stack of the JDK's alone keeps its methods.
 */
static void add_place(struct buffer *key, const struct stack *stack) {
    const struct stack_frame *own = stack_own_frame(stack);
    bool is_jdk_alone = own && is_plumbing(own);
    for (const struct stack_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        if (!is_plumbing(frame))
            add_location(key, frame->location, GROUP_BY_PLACE);
        else if (is_jdk_alone ? frame >= own : frame + 1 == own)
            add_word(key, (uintptr_t)frame->location->method);
    }
}

/* Stacks differ by bytecode and by whether a frame is compiled; their shapes do not. */
static const struct interned *shape_of(struct grouper *grouper, const struct stack *stack) {
    struct interned *shape = map_get(&grouper->shape_by_stack, (uintptr_t)stack);
    if (shape)
        return shape;
    grouper->key.length = 0;
    if (grouper->grouping == GROUP_BY_PLACE)
        add_place(&grouper->key, stack);
    for (size_t i = 0; grouper->grouping != GROUP_BY_PLACE && i < stack->count; i++) {
        add_location(&grouper->key, stack->frames[i].location, grouper->grouping);
        buffer_add_char(&grouper->key, (char)(grouper->grouping == GROUP_BY_LINES && stack->frames[i].is_approximate));
    }
    shape = intern(&grouper->keys, &grouper->arena, grouper->key.data, grouper->key.length);
    map_put(&grouper->shape_by_stack, (uintptr_t)stack, shape);
    return shape;
}

static struct interned *key_of(struct grouper *grouper, const struct java_thread *thread) {
    const struct interned *shape = shape_of(grouper, thread->stack);
    struct buffer *key = &grouper->key;
    key->length = 0;
    add_word(key, (uintptr_t)shape);
    if (grouper->grouping != GROUP_BY_METHODS) {
        add_word(key, thread->kind << 16 | thread->status);
        add_word(key, (uintptr_t)thread->problem);
        for (const struct lock *lock = thread->locks; lock && lock < thread->locks + thread->lock_count; lock++) {
            bool is_by_place = grouper->grouping == GROUP_BY_PLACE;
            if (is_by_place && lock->frame < thread->stack->count && is_plumbing(&thread->stack->frames[lock->frame]))
                continue;
            add_word(key, (uint64_t)lock->kind << 32 | (is_by_place ? 0 : lock->frame));
            add_word(key, (uintptr_t)(lock->mirrored ?: lock->klass));
        }
    }
    return intern(&grouper->keys, &grouper->arena, key->data, key->length);
}

static int compare_sizes(const void *a, const void *b) {
    const thread_list *first = &((const struct stack_group *)a)->threads,
                      *second = &((const struct stack_group *)b)->threads;
    return first->count != second->count ? COMPARE(second->count, first->count)
                                         : COMPARE(first->items[0], second->items[0]);
}

void stack_groups_build(const thread_list *threads, enum grouping grouping, stack_group_list *out) {
    struct grouper grouper = {.grouping = grouping};
    VECTOR_EACH (thread, threads) {
        struct interned *key = key_of(&grouper, *thread);
        if (!key->value) {
            VECTOR_PUSH(out, {.threads = {0}});
            key->value = (void *)out->count;
        }
        VECTOR_PUSH(&out->items[(size_t)key->value - 1].threads, *thread);
    }
    VECTOR_SORT(out, compare_sizes);
    interner_free(&grouper.keys);
    map_free(&grouper.shape_by_stack);
    buffer_free(&grouper.key);
    arena_free(&grouper.arena);
}

void stack_groups_free(stack_group_list *groups) {
    VECTOR_EACH (group, groups)
        VECTOR_FREE(&group->threads);
    VECTOR_FREE(groups);
}

static bool has_lock(const struct java_thread *thread, const struct lock *wanted) {
    for (uint32_t i = 0; i < thread->lock_count; i++) {
        if (thread->locks[i].object == wanted->object && thread->locks[i].kind == wanted->kind)
            return true;
    }
    return false;
}

bool stack_group_shares_lock(const struct stack_group *group, size_t index) {
    const struct lock *wanted = &group->threads.items[0]->locks[index];
    VECTOR_EACH (thread, &group->threads) {
        bool is_in_step = index < (*thread)->lock_count && (*thread)->locks[index].object == wanted->object;
        if (!is_in_step && !has_lock(*thread, wanted))
            return false;
    }
    return true;
}

bool stack_group_varies(const struct stack_group *group) {
    const struct stack *first = group->threads.items[0]->stack;
    VECTOR_EACH (thread, &group->threads) {
        const struct stack *stack = (*thread)->stack;
        if (stack->count != first->count)
            return true;
        for (size_t i = 0; stack != first && i < stack->count; i++) {
            const struct location *one = first->frames[i].location, *other = stack->frames[i].location;
            if (one->method != other->method || (one->method && one->line != other->line))
                return true;
        }
    }
    return false;
}
