#include "analysis/why/summary.h"

#include "analysis/phrases.h"
#include "analysis/waits/application.h"
#include "analysis/waits/occupation.h"
#include "analysis/why/burning.h"
#include "base/cstring.h"

enum {
    SHOWN_GROUPS = 4
};

/* Checks with one reason share a line. Returns whether there are any. */
static bool add_doubts(struct diagnosis *diagnosis, enum check_result result, const char *lead, struct summary *out) {
    bool is_told[FINDING_KINDS] = {0};
    size_t before = out->doubts.count;
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        const struct check *check = &diagnosis->checks[kind];
        if (check->result != result || is_told[kind])
            continue;
        const char *subjects = check_subject(kind);
        for (enum finding_kind other = kind + 1; other < FINDING_KINDS; other++) {
            if (diagnosis->checks[other].result == result &&
                string_equals(diagnosis->checks[other].note, check->note)) {
                is_told[other] = true;
                subjects = arena_printf(&diagnosis->arena, "%s; %s", subjects, check_subject(other));
            }
        }
        VECTOR_PUSH(&out->doubts, arena_printf(&diagnosis->arena, "%s %s: %s.", lead, subjects, check->note));
    }
    return out->doubts.count > before;
}

/* An endless loop that allocates or counts is no finding, so this is all that points to it. */
static const char *word_activity(struct diagnosis *diagnosis, const struct java_thread *thread) {
    const char *words = phrase_activity(&diagnosis->arena, thread);
    const struct wait *wait = wait_of(&diagnosis->graph, thread);
    const struct stack_frame *own = stack_blamed_frame(thread->stack);
    /* The latch or queue in which a pool keeps its waiters would say nothing. */
    if (wait->kind == WAIT_LOAN && own)
        return arena_printf(&diagnosis->arena, "waiting for %s, in %s", phrase_thing(&diagnosis->arena, wait->thing),
                            phrase_location(&diagnosis->arena, own->location));
    for (size_t i = 0; diagnosis->activity && i < diagnosis->activity->runners.count; i++) {
        const struct runner *runner = diagnosis->activity->runners.items[i];
        if (runner->id == thread->id && !runner->has_rested && burning_of(runner).burn != BURN_UNKNOWN)
            return arena_printf(&diagnosis->arena, "%s. It never slept; `jloupe top` shows whether that goes on",
                                words);
    }
    return words;
}

static void add_activities(struct diagnosis *diagnosis, struct summary *out) {
    struct arena *arena = &diagnosis->arena;
    thread_list threads = {0};
    stack_group_list groups = {0};
    size_t counts[OCCUPATIONS] = {0};
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        /* The graph knows more than a stack shows, such as who owes whom an answer on a socket. */
        if (wait_of(&diagnosis->graph, thread)->is_idle)
            counts[OCCUPATION_IDLE]++;
        else
            VECTOR_PUSH(&threads, thread);
    }
    stack_groups_build(&threads, GROUP_BY_PLACE, &groups);
    stack_groups_rank(&groups);
    VECTOR_EACH (group, &groups) {
        counts[group->occupation] += group->threads.count;
        if (group->occupation != OCCUPATION_IDLE && out->activities.count < SHOWN_GROUPS)
            VECTOR_PUSH(&out->activities, arena_printf(arena, "%s: %s", phrase_threads(arena, &group->threads),
                                                       word_activity(diagnosis, group->threads.items[0])));
    }
    const char *parts = NULL;
    for (enum occupation occupation = 0; occupation < OCCUPATIONS; occupation++) {
        if (counts[occupation])
            parts = arena_printf(arena, "%s%s%s %s", parts ?: "", parts ? ", " : "",
                                 phrase_number(arena, counts[occupation]), occupation_name(occupation));
    }
    out->census = arena_printf(arena, "Threads: %s.", parts ?: "none could be read");
    const struct activity *activity = diagnosis->activity;
    if (activity)
        out->census =
            arena_printf(arena, "%s In %.2f s the JVM used %.0f%% of a core, and collected for %.0f%% of the time.",
                         out->census, activity->seconds, 100 * activity->cpu_seconds / activity->seconds,
                         100 * activity->collector.seconds / activity->seconds);
    stack_groups_free(&groups);
    VECTOR_FREE(&threads);
}

void summary_build(struct diagnosis *diagnosis, struct summary *out) {
    *out = (struct summary){0};
    if (diagnosis->findings.count)
        return;
    bool is_unsure = add_doubts(diagnosis, CHECK_PARTLY_DONE, "Unsure of", out) || diagnosis->has_suspect;
    bool is_incomplete = add_doubts(diagnosis, CHECK_NOT_DONE, "Not checked for", out);
    out->outcome = is_unsure ? OUTCOME_UNSURE : is_incomplete ? OUTCOME_INCOMPLETE : OUTCOME_CLEAR;
    out->headline = is_unsure ? "Nothing is proved" : "Nothing found";
    out->remark = is_unsure       ? "Something may be wrong all the same."
                  : is_incomplete ? "But not everything could be checked."
                                  : "That rules out only what is listed below, and not slow code or wrong results.";
    add_activities(diagnosis, out);
}

void summary_free(struct summary *summary) {
    VECTOR_FREE(&summary->doubts);
    VECTOR_FREE(&summary->activities);
}
