#include "analysis/waits/signals/touches.h"

#include "analysis/waits/frames.h"
#include "analysis/waits/signals/operands.h"
#include "analysis/waits/signals/tasks.h"
#include "base/cstring.h"

enum {
    MOST_STEPS = 300000, /* In one reading. */
    DEEPEST_CALL = 3,
    DEEPEST_LED_CALL = 12, /* Within a class, or to what leads to the object. */
    DEEPEST_WRAPPING = 5,
    MOST_FORWARDINGS = 100,
    MOST_CALLS_OF_FORWARDER = 2,
    TRIED_ALIKE = 3,
    /* Distances. Code whose receiver cannot be worked out counts only in a thread that is close to the object. */
    NEAR = 7,
    CLOSE = 3
};

enum touch {
    TOUCH_GIVES = 1,
    TOUCH_TAKES = 2,
    TOUCH_REFLECTS = 4,
    /* Only in a guess. Together they show a function, whose code is not known, applied to what has the object. */
    TOUCH_LISTS = 8,
    TOUCH_APPLIES = 16,
    TOUCH_LIMIT = 32
};

struct touches {
    struct wait_reader *reader;
    uint64_t object;
    struct klass *klass;
    struct verbs verbs;
    struct map distance_by_thread; /* Plus one. */
    referrer_list referrers;
    bool is_static; /* A static field leads to it, so any thread may. */
    bool may_hide_giver;
    bool is_guessing;
    struct map leads;           /* The object, and those from which a few steps lead to it. */
    struct map close_leads;     /* Those of them that are CLOSE to it. */
    struct map touch_by_callee; /* With the depth at which it was worked out. */
};

bool name_starts_with_any(const char *name, const char *list) {
    for (; list && *list; list = strchr(list, ' ')) {
        const char *rest = name;
        for (list++; *list && *list != ' ' && *list == *rest; list++)
            rest++;
        if (!*list || *list == ' ')
            return true;
    }
    return false;
}

static bool could_be_called_as(const struct klass *klass, const char *holder) {
    return klass_is_a(klass, holder) || (string_starts_with(holder, "java.util.") &&
                                         (string_ends_with(holder, "Queue") || string_ends_with(holder, "Deque") ||
                                          string_ends_with(holder, "Condition") || string_ends_with(holder, "Future")));
}

bool touches_is_led_from(const struct touches *touches, uint64_t object) {
    return object && map_get(&touches->leads, object);
}

/* A CompletableFuture leads to the stages that follow it, and completes them. */
static bool stands_for_object(const struct touches *touches, uint64_t receiver) {
    static const char future[] = "java.util.concurrent.CompletableFuture";
    return receiver == touches->object ||
           (touches_is_led_from(touches, receiver) && klass_is_a(touches->klass, future) &&
            klass_is_a(objects_class_of(touches->reader->objects, receiver), future));
}

/* A client keeps the futures of its requests in a map, and completes whichever an answer names. */
static bool may_be_from_store(const struct touches *touches, const struct activation *activation) {
    return touches_is_led_from(touches, activation->arguments[0]) && !activation->is_waiter &&
           (strstr(touches->klass->name, "Future") || strstr(touches->klass->name, "Promise"));
}

/* Of a receiver that cannot be worked out. */
static bool may_be_object(const struct touches *touches, const struct activation *activation,
                          const struct code_call *call) {
    const struct origin *operand = call->operands[0];
    while (operand && operand->kind == ORIGIN_VARIABLE && operand->base)
        operand = operand->base;
    if (!could_be_called_as(touches->klass, call->callee.holder))
        return false;
    if (!operand || operand->kind != ORIGIN_FIELD)
        return (activation->distance <= CLOSE || may_be_from_store(touches, activation)) &&
               (!operand || operand->kind != ORIGIN_STATIC);
    VECTOR_EACH (referrer, &touches->referrers) {
        if (referrer->field && string_equals(referrer->field->name, operand->member.name) &&
            klass_is_a(referrer->klass, operand->member.holder))
            return activation->distance <= NEAR || touches->is_static;
    }
    return false;
}

static unsigned touch_of_method(struct touches *touches, const struct activation *activation, int depth);

/* Layers call each other in many ways and in circles, so each callee is worked out once. */
static unsigned touch_of_callee(struct touches *touches, const struct activation *callee, int depth) {
    uint64_t key = hash_word((uintptr_t)callee->method) + hash_bytes(callee->arguments, sizeof callee->arguments) +
                   4 * (uint64_t)callee->distance + (touches->is_guessing ? 2 : 0) + callee->is_waiter;
    uintptr_t known = (uintptr_t)map_get(&touches->touch_by_callee, key), reach = DEEPEST_LED_CALL + 1 - depth;
    if (known / TOUCH_LIMIT >= reach)
        return known % TOUCH_LIMIT;
    map_put(&touches->touch_by_callee, key, (void *)(reach * TOUCH_LIMIT));
    unsigned touch = touch_of_method(touches, callee, depth);
    map_put(&touches->touch_by_callee, key, (void *)(reach * TOUCH_LIMIT + touch));
    return touch;
}

static bool is_reflective(const struct code_member *callee) {
    return string_starts_with(callee->name, "invoke") &&
           name_starts_with_any(callee->holder, " java.lang.reflect.Method java.lang.invoke.MethodHandle");
}

/* A container calls a bean's scheduled method by a Method, which tells its name. */
static unsigned touch_of_reflection(struct touches *touches, const struct activation *call, int depth) {
    struct wait_reader *reader = touches->reader;
    struct activation inner = {
        .arguments = {call->arguments[1]}, .distance = call->distance, .is_waiter = call->is_waiter};
    const char *name = objects_string(
        reader->objects, objects_get(reader->objects, call->arguments[0], "java.lang.reflect.Method.name"));
    struct klass *klass = name && call->arguments[1] ? objects_class_of(reader->objects, call->arguments[1]) : NULL;
    if (klass && depth < DEEPEST_LED_CALL)
        inner.method = reader->inspector->find_method(reader->inspector, klass, name, "()V");
    return TOUCH_REFLECTS | (inner.method ? touch_of_callee(touches, &inner, depth + 1) : 0);
}

/*
 * The JDK is followed only within a class, as from an executor's loop to its queue. But its interfaces, such as
 * Supplier or InvocationHandler, lead from one layer of the program to the next.
 */
static bool is_followed(const struct activation *caller, const struct code_member *callee, const struct klass *klass,
                        bool is_led, int depth) {
    bool is_within_class = string_equals(callee->holder, caller->method->holder->name);
    if (!is_jdk_class(callee->holder))
        return depth < DEEPEST_CALL || is_led || is_within_class;
    if (is_jdk_class(caller->method->holder->name))
        return is_within_class && depth < DEEPEST_CALL;
    return is_led && !is_jdk_class(klass->name);
}

/* A decorator or an adapter passes the call on, and any number of them can lie between a consumer and its queue. */
static bool is_forwarded(struct touches *touches, const struct activation *caller, const struct code_member *callee,
                         const struct klass *klass) {
    return caller->forwardings < MOST_FORWARDINGS && !is_jdk_class(klass->name) &&
           (string_equals(callee->name, caller->method->name) ||
            calls_of(touches->reader, caller->method)->count <= MOST_CALLS_OF_FORWARDER);
}

static unsigned touch_of_call(struct touches *touches, const struct activation *activation,
                              const struct code_call *call, int depth) {
    struct wait_reader *reader = touches->reader;
    const struct code_member *callee = &call->callee;
    unsigned touch = call->is_static                                             ? 0
                     : name_starts_with_any(callee->name, touches->verbs.giving) ? TOUCH_GIVES
                     : name_starts_with_any(callee->name, touches->verbs.taking) ? TOUCH_TAKES
                                                                                 : 0;
    if (++reader->code_steps > MOST_STEPS || *callee->name == '<')
        return 0;
    struct activation inner = {.distance = activation->distance, .is_waiter = activation->is_waiter};
    bool is_led = false;
    for (size_t i = 0; i < MIN_OF(call->operand_count, PASSED_SLOTS); i++) {
        inner.arguments[i] = operand_evaluate(reader, activation, call->operands[i], 0);
        is_led |= touches_is_led_from(touches, inner.arguments[i]);
    }
    uint64_t receiver = call->is_static ? 0 : inner.arguments[0];
    if (touch && (receiver ? stands_for_object(touches, receiver) : may_be_object(touches, activation, call)))
        return touch;
    if (is_led && is_reflective(callee))
        return touch_of_reflection(touches, &inner, depth);
    if (touches->is_guessing && string_starts_with(callee->holder, "java.util.") &&
        name_starts_with_any(callee->name, " forEach values entrySet stream"))
        return (is_led ? TOUCH_LISTS : 0) | (string_starts_with(callee->name, "forEach") ? TOUCH_APPLIES : 0);
    struct klass *klass = receiver ? objects_class_of(reader->objects, receiver) : class_of_member(reader, callee);
    bool is_deeper = klass && depth < DEEPEST_LED_CALL && is_followed(activation, callee, klass, is_led, depth);
    if (!is_deeper && !(klass && is_forwarded(touches, activation, callee, klass)))
        return 0;
    inner.forwardings = activation->forwardings + !is_deeper;
    inner.method = reader->inspector->find_method(reader->inspector, klass, callee->name, callee->descriptor);
    return inner.method ? touch_of_callee(touches, &inner, depth + is_deeper) : 0;
}

static unsigned touch_of_method(struct touches *touches, const struct activation *activation, int depth) {
    const struct method_calls *code = calls_of(touches->reader, activation->method);
    unsigned touch = 0;
    for (size_t i = 0; i < code->count; i++)
        touch |= touch_of_call(touches, activation, &code->calls[i], depth);
    return touch;
}

/* The variable is yet to be used, so it is not lost for being dead, but as a collector is moving its object. */
static bool gives_to_lost_argument(const struct touches *touches, const struct activation *activation,
                                   const struct code_call *call) {
    const struct origin *receiver = call->is_static ? NULL : call->operands[0];
    return receiver && receiver->kind == ORIGIN_VARIABLE && !receiver->base &&
           receiver->slot < activation->method->parameter_slots &&
           name_starts_with_any(call->callee.name, touches->verbs.giving) &&
           klass_is_a(touches->klass, call->callee.holder) &&
           !operand_evaluate(touches->reader, activation, receiver, 0);
}

struct frame_touch {
    bool owes, gives_later;
};

/*
 * Where giving pays for taking, a frame owes only between the two. A callee that does both leaves nothing owed. The
 * call that the frame is in has yet to take, and what it has to give, its own frames show.
 */
static struct frame_touch touch_of_frame(struct touches *touches, const struct activation *activation, uint32_t bci) {
    const struct method_calls *code = calls_of(touches->reader, activation->method);
    unsigned last_before = 0, first_after = 0, all = 0;
    bool has_taken = false, may_give = false, is_taking = false;
    /* A caller that was turned away returns before the code that gives. */
    const struct code_call *current =
        frame_call(touches->reader->inspector, &activation->thread->stack->frames[activation->frame]);
    uint32_t end = current && current->leaves_at && touches->verbs.taking ? current->leaves_at : UINT32_MAX;
    for (const struct code_call *call = code->calls; call && call < code->calls + code->count; call++) {
        unsigned touch = touch_of_call(touches, activation, call, 0);
        touches->may_hide_giver |=
            touch & TOUCH_REFLECTS && call_is_in_loop(call) && call->last_start > bci && !activation->is_waiter;
        touch &= ~(unsigned)TOUCH_REFLECTS;
        touches->may_hide_giver |= !touch && call->last_start > bci && !activation->is_waiter &&
                                   gives_to_lost_argument(touches, activation, call);
        if (!touch || touch == (TOUCH_GIVES | TOUCH_TAKES))
            continue;
        all |= touch;
        may_give |= touch == TOUCH_GIVES && call->last_start > bci;
        has_taken |= touch == TOUCH_TAKES && call->bci < bci;
        is_taking |= touch == TOUCH_TAKES && call->bci == bci;
        last_before = call->bci < bci ? touch : last_before;
        first_after = call->bci > bci && call->bci < end && !first_after ? touch : first_after;
    }
    const struct thing *awaited = wait_of(touches->reader->graph, activation->thread)->thing;
    bool is_queued = touches->verbs.taking && awaited && awaited->object == touches->object;
    bool owes = !(all & TOUCH_TAKES) ? may_give && !is_queued
                : is_taking          ? last_before == TOUCH_TAKES && may_give
                                     : has_taken && first_after == TOUCH_GIVES;
    return (struct frame_touch){owes, may_give};
}

/*
 * A thread is close to a queue while its youngest frames put into it. That does not make it the queue on which its
 * oldest frame, the loop of some pool, calls poll().
 */
static uint32_t distance_of_frame(const struct touches *touches, const struct activation *activation,
                                  const frame_object_list *held) {
    bool is_close = !activation->arguments[0] || map_get(&touches->close_leads, activation->arguments[0]);
    VECTOR_EACH (each, held)
        is_close |= each->frame == activation->frame && map_get(&touches->close_leads, each->object);
    return is_close ? activation->distance : MAX_OF(activation->distance, CLOSE + 1);
}

static bool is_among_callees(const struct stack *stack, size_t frame) {
    for (size_t i = LESS_BY(frame, (size_t)SEARCHED_FRAMES); i < frame; i++) {
        if (stack->frames[i].location == stack->frames[frame].location)
            return true;
    }
    return false;
}

static struct frame_touch touch_of_thread(struct touches *touches, const struct java_thread *thread) {
    uint32_t distance = (uint32_t)(uintptr_t)map_get(&touches->distance_by_thread, (uintptr_t)thread) - 1;
    const struct lock *blocker = thread_blocker(thread);
    const struct wait *wait = wait_of(touches->reader->graph, thread);
    struct inspector *inspector = touches->reader->inspector;
    struct frame_touch all = {0};
    frame_object_list held = {0};
    if (distance <= CLOSE)
        frames_list_objects(touches->reader, thread, thread->stack->count, &held);
    for (size_t i = 0, searched = 0; i < thread->stack->count && searched < SEARCHED_FRAMES && !all.owes; i++) {
        const struct location *location = thread->stack->frames[i].location;
        const char *holder = location->method ? location->method->holder->name : NULL;
        if (!holder || (is_jdk_class(holder) && distance > NEAR) || location_is_generated(location) ||
            name_starts_with_any(holder, " java.util.concurrent.locks. java.lang. jdk.internal.") ||
            (blocker && is_jdk_class(holder) && klass_is_a(touches->klass, holder)))
            continue;
        /* A thread that is far from the object could only come by a static field, so a recursion adds nothing. */
        if (distance > NEAR && is_among_callees(thread->stack, i))
            continue;
        struct activation activation = {.method = location->method,
                                        .thread = thread,
                                        .frame = i,
                                        .distance = distance,
                                        .is_waiter = wait->kind == WAIT_SIGNAL && !wait->is_idle};
        if (!(location->method->access & ACC_STATIC))
            activation.arguments[0] = inspector->read_variable(inspector, thread, i, 0);
        activation.distance = distance_of_frame(touches, &activation, &held);
        struct frame_touch touch = touch_of_frame(touches, &activation, location->bci);
        all = (struct frame_touch){touch.owes, all.gives_later || touch.gives_later};
        searched++;
    }
    VECTOR_FREE(&held);
    return all;
}

bool touches_gives_later(struct touches *touches, const struct java_thread *waiter) {
    return touch_of_thread(touches, waiter).gives_later;
}

bool touches_find_givers(struct touches *touches, thread_list *out) {
    struct map misses_by_stack = {0};
    VECTOR_EACH (thread, &touches->reader->dump->threads) {
        size_t misses = (size_t)map_get(&misses_by_stack, (uintptr_t)thread->stack);
        bool is_near = map_get(&touches->distance_by_thread, (uintptr_t)thread);
        /* Threads with one stack differ by their objects. Those far from this one could only come by a static field. */
        if (!is_near && (!touches->is_static || misses >= TRIED_ALIKE))
            continue;
        const struct lock *blocker = thread_blocker(thread);
        uint64_t kind = (uintptr_t)thread->stack ^ (blocker ? hash_word(blocker->object) : 0);
        size_t alike = blocker ? (size_t)map_get(&misses_by_stack, kind) : 0;
        if (alike >= TRIED_ALIKE)
            continue;
        if (touch_of_thread(touches, thread).owes)
            VECTOR_PUSH(out, thread);
        else if (is_near && blocker)
            map_put(&misses_by_stack, kind, (void *)(alike + 1));
        else if (!is_near)
            map_put(&misses_by_stack, (uintptr_t)thread->stack, (void *)(misses + 1));
    }
    map_free(&misses_by_stack);
    return touches->reader->code_steps <= MOST_STEPS;
}

bool touches_may_hide_giver(const struct touches *touches) {
    return touches->may_hide_giver;
}

static bool tells_of_giving(unsigned touch) {
    return !(touch & TOUCH_TAKES) && (touch & TOUCH_GIVES || (touch & TOUCH_LISTS && touch & TOUCH_APPLIES));
}

static bool task_gives(struct touches *touches, uint64_t task, uint32_t distance) {
    struct wait_reader *reader = touches->reader;
    for (int i = 0; task && i < DEEPEST_WRAPPING; i++, task = task_unwrap(reader->objects, task)) {
        struct klass *klass = objects_class_of(reader->objects, task);
        if (!klass || is_jdk_class(klass->name))
            continue;
        struct activation activation = {
            .method = task_find_entry(reader->inspector, klass), .arguments = {task}, .distance = distance};
        if (activation.method && tells_of_giving(touch_of_method(touches, &activation, -1)))
            return true;
    }
    return false;
}

bool touches_task_gives(struct touches *touches, uint64_t task) {
    return task_gives(touches, task, UINT32_MAX);
}

void touches_guess_at_task(struct touches *touches, uint64_t task) {
    touches->is_guessing = true;
    touches->may_hide_giver = touches->may_hide_giver || task_gives(touches, task, NEAR);
    touches->is_guessing = false;
}

static bool note_lead(void *leads, uint64_t object, const struct klass *klass UNUSED) {
    map_put(leads, object, leads);
    return false;
}

struct touches *touches_open(struct wait_reader *reader, uint64_t object, struct verbs verbs) {
    if (!reader->inspector->read_calls)
        return NULL;
    struct touches *touches = memory_allocate(1, sizeof *touches);
    *touches = (struct touches){reader, object, objects_class_of(reader->objects, object), .verbs = verbs};
    holding_list holders = {0};
    map_put(&touches->leads, object, touches);
    touches->is_static =
        nearby_find_holders(reader, (struct nearby_question){object, NEAR, note_lead, &touches->leads}, &holders);
    VECTOR_EACH (holder, &holders)
        map_put(&touches->distance_by_thread, (uintptr_t)holder->thread, (void *)(uintptr_t)(holder->distance + 1));
    map_put(&touches->close_leads, object, touches);
    nearby_find_holders(reader, (struct nearby_question){object, CLOSE, note_lead, &touches->close_leads}, &holders);
    nearby_list_referrers(reader, object, &touches->referrers);
    VECTOR_FREE(&holders);
    return touches;
}

void touches_close(struct touches *touches) {
    if (!touches)
        return;
    map_free(&touches->distance_by_thread);
    map_free(&touches->leads);
    map_free(&touches->close_leads);
    map_free(&touches->touch_by_callee);
    VECTOR_FREE(&touches->referrers);
    free(touches);
}
