#include "analysis/waits/occupation.h"

#include "analysis/waits/application.h"
#include "analysis/waits/executors/executors.h"
#include "analysis/waits/frames.h"
#include "analysis/waits/libraries.h"
#include "base/cstring.h"

enum {
    WAIT_DEPTH = 12
};

static const struct method_pattern AWAITING_WORK[] = {
    {"sun.nio.ch.", "doSelect"},
    {"sun.nio.ch.EPoll", ""},
    {".epoll.Native", "epollWait"},
    {"java.lang.ref.Reference", "waitForReference"},
    {"java.lang.ref.ReferenceQueue", "remove"},
    {"java.lang.ProcessHandleImpl", "waitForProcessExit"},
    {"java.lang.VirtualThread", "takeVirtualThreadListToUnblock"},
    {"sun.nio.fs.LinuxWatchService", "poll"},
    {0},
};

/* The JVM calls a thread runnable while it sleeps in one of these. */
static const struct method_pattern AWAITING_INPUT[] = {
    {"java.io.FileInputStream", "read"},
    {"java.net.SocketInputStream", "socketRead"},
    {"sun.nio.ch.NioSocketImpl", "implRead"},
    {"sun.nio.ch.SocketChannelImpl", "read"},
    {"sun.nio.ch.SocketChannelImpl", "blockingRead"},
    {0},
};

/* The same calls borrow from a pool, so they count only if no library lies between them and the application. */
static const struct method_pattern TAKING[] = {{"Queue", "take"}, {"Queue", "poll"}, {"Deque", "take"}, {0}};
static const struct method_pattern RUNNING_A_TASK[] = {
    {"Executor", "runWorker"}, {"ThreadPool", "runJob"}, {"ForkJoinPool", "runWorker"}, {0}};

static bool is_at_lock(const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    return thread->status == STATUS_BLOCKED || (lock && (lock->owner || lock->kind == LOCK_CLASS_INITIALIZATION)) ||
           (thread->status != STATUS_RUNNABLE && lock && lock->klass && strstr(lock->klass->name, "Lock$"));
}

bool thread_runs_pooled_task(const struct java_thread *thread) {
    return stack_match(thread->stack, SIZE_MAX, RUNNING_A_TASK) != SIZE_MAX && !thread_is_idle_worker(thread);
}

enum occupation thread_occupation(const struct java_thread *thread) {
    const struct stack *stack = thread->stack;
    if (!stack_top_java_frame(stack) || thread->status == STATUS_CARRYING ||
        (thread->kind == THREAD_PLATFORM && thread->partner) || thread_is_idle_worker(thread) ||
        thread_is_accepting(thread))
        return OCCUPATION_IDLE;
    if (is_at_lock(thread))
        return OCCUPATION_BLOCKED;
    if (thread_is_under_way(thread))
        return OCCUPATION_RUNNING;
    if (stack_match(stack, WAIT_DEPTH, AWAITING_WORK) != SIZE_MAX)
        return OCCUPATION_IDLE;
    if (thread->status == STATUS_RUNNABLE && stack_match(stack, WAIT_DEPTH, AWAITING_INPUT) != SIZE_MAX)
        return OCCUPATION_WAITING;
    bool is_jdk_alone = stack_first_outside_jdk(stack) == stack->count;
    if (thread->status == STATUS_RUNNABLE)
        return is_jdk_alone && stack->count <= 2 ? OCCUPATION_IDLE : OCCUPATION_RUNNING;
    if (thread_runs_pooled_task(thread))
        return OCCUPATION_WAITING;
    const struct stack_frame *application = stack_application_frame(stack);
    bool takes = application == stack_own_frame(stack) && stack_match(stack, WAIT_DEPTH, TAKING) != SIZE_MAX;
    return takes || (!application && (thread->kind != THREAD_VIRTUAL || is_jdk_alone)) ? OCCUPATION_IDLE
                                                                                       : OCCUPATION_WAITING;
}

const char *occupation_name(enum occupation occupation) {
    static const char *const names[OCCUPATIONS] = {"blocked", "running", "waiting", "idle"};
    return names[occupation];
}

static bool only_moves_input(const struct method *method) {
    return strcasestr(method->name, "read") || strcasestr(method->name, "fill") ||
           strcasestr(method->name, "receive") || string_starts_with(method->name, "next") ||
           string_starts_with(method->name, "lambda$") || string_equals(method->name, "call");
}

/* Whether it reads for no caller that needs the result, as a server does between two requests. */
static bool listens(const struct java_thread *thread) {
    const struct stack *stack = thread->stack;
    bool is_result_awaited = false;
    if (stack_match(stack, WAIT_DEPTH, AWAITING_INPUT) == SIZE_MAX)
        return false;
    for (const struct stack_frame *frame = stack->frames; frame < stack->frames + stack->count; frame++) {
        const struct method *method = frame->location->method;
        if (frame_handles_request(frame))
            return false;
        if (!method || location_is_generated(frame->location) ||
            (location_is_in_jdk(frame->location) && !string_starts_with(method->holder->name, "sun.net.www.")))
            continue;
        if (strstr(method->name, "Request") && (only_moves_input(method) || string_starts_with(method->name, "parse")))
            return true;
        is_result_awaited |=
            !(method->signature && string_ends_with(method->signature, ")V")) && !only_moves_input(method);
    }
    return !is_result_awaited;
}

void stack_groups_rank(stack_group_list *groups) {
    stack_group_list by_rank[2 * OCCUPATIONS] = {0};
    VECTOR_EACH (group, groups) {
        const struct java_thread *thread = group->threads.items[0];
        group->occupation = thread_occupation(thread);
        stack_group_list *alike = &by_rank[2 * group->occupation + listens(thread)];
        VECTOR_PUSH(alike, *group);
    }
    groups->count = 0;
    for (size_t rank = 0; rank < COUNT_OF(by_rank); rank++) {
        VECTOR_EACH (group, &by_rank[rank])
            VECTOR_PUSH(groups, *group);
        VECTOR_FREE(&by_rank[rank]);
    }
}
