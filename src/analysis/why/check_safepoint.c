/* Threads that do not stop when the JVM asks them to. */
#include "analysis/why/examination.h"

/* Only the optimizing compiler leaves polls out. Any other thread that is late has mostly just not had a CPU yet. */
static bool may_lack_polls(const struct safepoint *safepoint, const thread_list *late) {
    if (!safepoint->omits_loop_polls)
        return false;
    VECTOR_EACH (thread, late) {
        const struct stack_frame *top = stack_top_java_frame((*thread)->stack);
        if (top && top->mode != MODE_INTERPRETED && top->is_approximate)
            return true;
    }
    return false;
}

static void word_delay(struct examination *examination, struct finding *finding, const thread_list *late,
                       const char *operation) {
    struct arena *arena = examination->arena;
    const char *first = phrase_thread(arena, late->items[0]);
    const char *who = late->count == 1 ? first : phrase_count(arena, late->count, "thread");
    if (examination->diagnosis->seen.safepoint.is_awaited) {
        finding->title = arena_printf(arena, "%s %s holding up a safepoint", who, late->count == 1 ? "is" : "are");
        finding->explanation = arena_printf(
            arena,
            "The JVM has asked all threads to stop%s%s. The others have, and stay stopped until the last does. "
            "Meanwhile jstack and jcmd get no answer.",
            operation ? " for " : "", operation ? operation : "");
    } else {
        finding->title = arena_printf(arena, "%s%s is holding up a handshake, and every safepoint after it",
                                      late->count == 1 ? "" : "One of ", who);
        finding->explanation = arena_printf(arena,
                                            "The JVM waits for each thread to answer %s. Until then it can start no "
                                            "garbage collection, and jstack and jcmd get no answer.",
                                            operation);
    }
    finding_add_groups(examination, finding, late, NULL);
    if (may_lack_polls(&examination->diagnosis->seen.safepoint, late))
        finding_advise(examination->diagnosis, finding,
                       "A compiled loop over an int may have no safepoint poll. Split the loop, or run with "
                       "-XX:+UseCountedLoopSafepoints. The line shown is that of the nearest poll or call.",
                       NULL);
    finding_advise(examination->diagnosis, finding,
                   "See where in the JVM it is, and the VM thread too:", "stack --mixed %s");
}

void check_safepoint(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    const struct safepoint *safepoint = &examination->diagnosis->seen.safepoint;
    const thread_list *late = &safepoint->late;
    if (safepoint->why_unknown)
        check_note(diagnosis, FINDING_SAFEPOINT, CHECK_NOT_DONE, safepoint->why_unknown);
    /* A thread that has crashed stops for nothing. */
    if (!late->count || diagnosis->seen.crash.is_in_error_handler)
        return;
    const char *operation = safepoint->operation_name;
    if (!safepoint->is_awaited && !(operation && strstr(operation, "Handshake")))
        return;
    uint64_t identity = 0;
    VECTOR_EACH (thread, late)
        identity += hash_word((*thread)->id);
    bool is_telling = safepoint->is_awaited && may_lack_polls(&examination->diagnosis->seen.safepoint, late);
    /* Every safepoint has a last thread, so two looks count only if they meet the same safepoint. */
    struct finding *finding =
        finding_begin(examination, (struct finding){.kind = FINDING_SAFEPOINT,
                                                    .certainty = is_telling ? SEEN_ONCE : SEEN_WEAKLY,
                                                    .threads = diagnosis->seen.dump.threads.count - late->count,
                                                    .key = safepoint->operation + safepoint->number,
                                                    .identity = safepoint->is_awaited ? identity : 0});
    if (finding)
        word_delay(examination, finding, late, operation);
}
