#include "analysis/why/endless.h"

#include "analysis/why/loop_states.h"

enum {
    MOST_HASHED = 8,
    FEWEST_ROUNDS = 2,
    FEWEST_SETTLING_MOMENTS = 16,
    FEWEST_COMPARISONS = 2,
    FEWEST_GUESSES = 12
};

/* The number of loops, from the oldest, that the first `moments` are all in. */
static size_t count_shared_loops(const struct runner *runner, size_t moments) {
    const struct moment *first = runner->moments.items;
    size_t count = moments ? first->loop_count : MOST_HASHED;
    for (const struct moment *moment = first; moment < first + moments; moment++) {
        size_t same = 0;
        while (same < MIN_OF(count, moment->loop_count) && moment->loops[same].depth == first->loops[same].depth &&
               moment->loops[same].head == first->loops[same].head)
            same++;
        count = same;
    }
    return count;
}

/* Of the pairs of moments at which one loop is at the same place. Elsewhere a compiler keeps other variables. */
struct comparison {
    size_t count;
    bool has_new_cursors, has_new_variables, has_new_fields, is_cut, has_variables;
};

static struct comparison compare(const struct runner *runner, size_t moments, size_t index) {
    struct comparison all = {0};
    struct map by_place = {0};
    for (const struct moment *moment = runner->moments.items; moment < runner->moments.items + moments; moment++) {
        const struct loop_state *state = &moment->loops[index];
        if (!state->is_known || moment->has_stale_objects)
            continue;
        const struct loop_state *before = map_get(&by_place, state->bci);
        map_put(&by_place, state->bci, (void *)state);
        all.is_cut |= state->is_cut;
        all.has_variables |= state->has_variables;
        if (!before)
            continue;
        all.count++;
        all.has_new_cursors |= before->cursors != state->cursors;
        all.has_new_variables |= before->variables != state->variables;
        all.has_new_fields |= before->fields != state->fields;
    }
    map_free(&by_place);
    return all;
}

/* The number of shared loops before the first that is seen to advance. Those within that one are made anew. */
static size_t count_standing_loops(const struct runner *runner, size_t moments, size_t shared) {
    size_t count = 0;
    while (count < shared && !compare(runner, moments, count).has_new_cursors)
        count++;
    return count;
}

void runner_read_loops(struct runner *runner, struct inspector *inspector, const struct java_thread *thread,
                       struct arena *arena) {
    size_t earlier = runner->moments.count - 1, shared = count_shared_loops(runner, earlier);
    size_t standing = count_standing_loops(runner, earlier, shared);
    /* In a request, it is worth telling that a loop lasts even if it advances. */
    if (standing || (shared && runner->moments.items[0].is_in_request))
        loop_states_read(inspector, thread, MIN_OF(standing + 1, MOST_HASHED), arena, VECTOR_LAST(&runner->moments));
}

static const struct profile_call *call_at(const struct profile_call *call, size_t depth) {
    size_t count = 0;
    for (const struct profile_call *each = call; each; each = each->caller)
        count++;
    for (; call && count > depth + 1; count--)
        call = call->caller;
    return count > depth ? call : NULL;
}

/* A frame keeps its bytes while the call that it has made lasts. */
static bool has_changed_caller(const struct moment *moment, size_t depth) {
    size_t next = moment->steady_frames + 1;
    while (next < moment->frame_count && !moment->frame_hashes[next])
        next++;
    return !moment->follows_collection && next <= depth;
}

/*
 * How often the shared call has come back to a place that it had left. Unless it is the loop's own, that takes a new
 * call of it, as its own loops count as one place each. A loop whose one round takes all the time is not endless.
 */
static size_t count_rounds(const struct runner *runner, const struct profile_call *shared, size_t loop_depth) {
    size_t depth = 0, rounds = 0;
    for (; shared->caller; shared = shared->caller)
        depth++;
    struct map seen = {0};
    uint64_t last = 0;
    VECTOR_EACH (moment, &runner->moments) {
        const struct profile_call *call = call_at(moment->row->stance.call, depth);
        const struct profile_call *callee = call_at(moment->row->stance.call, depth + 1);
        uint64_t place = hash_word(call->index + 1) + (callee ? (uintptr_t)callee->line->function : 0);
        for (size_t i = 0; depth > loop_depth && i < moment->loop_count; i++)
            place = moment->loops[i].depth == depth ? moment->loops[i].head + 1 : place;
        rounds += (place != last && map_get(&seen, place)) || (last && has_changed_caller(moment, depth));
        map_put(&seen, last = place, &seen);
    }
    map_free(&seen);
    return rounds;
}

/* Whether the frames of the loop's callers kept their bytes. Those that share its physical frame cannot. */
static bool has_steady_callers(const struct runner *runner, size_t depth) {
    size_t compared = 0, kept = 0;
    for (size_t i = 1; i < runner->moments.count; i++) {
        const struct moment *moment = &runner->moments.items[i];
        size_t physical = depth;
        while (physical && !moment->frame_hashes[physical])
            physical--;
        if (!moment->follows_collection && moment->steady_frames < physical)
            return false;
        compared += !moment->follows_collection;
        kept += moment->steady_frames >= physical;
    }
    /* A small heap is collected between any two moments, but what the callers refer to soon stops moving. */
    return compared >= FEWEST_COMPARISONS || (kept >= FEWEST_COMPARISONS && 2 * kept > runner->moments.count);
}

/* A wrong guess reads whatever the code has put in a variable's place, and that does not stay the same. */
static bool are_guesses_equal(const struct runner *runner, size_t index) {
    size_t count = 0;
    uint64_t last = 0;
    VECTOR_EACH (moment, &runner->moments) {
        uint64_t guess = moment->has_stale_objects ? 0 : moment->loops[index].guess;
        if (guess && last && guess != last)
            return false;
        count += guess != 0;
        last = guess ?: last;
    }
    return count >= FEWEST_GUESSES;
}

/* Compiled code with no further loop in it cannot spend all the time in one round. */
static bool is_one_flat_loop(const struct runner *runner, size_t index) {
    size_t in_own_code = 0;
    VECTOR_EACH (moment, &runner->moments) {
        if (moment->loop_count > index + 1 || moment->loops[index].is_in_inner_loop)
            return false;
        in_own_code += moment->loops[index].guess != 0;
    }
    return in_own_code >= FEWEST_GUESSES;
}

enum endlessness runner_endlessness(const struct runner *runner, const struct profile_call *shared,
                                    const struct profile_call **loop) {
    size_t moments = runner->moments.count, count = count_shared_loops(runner, moments);
    if (!count || count > MOST_HASHED || runner->transferred_bytes)
        return ENDLESS_NO;
    const struct moment *first = runner->moments.items;
    const struct loop_state *state = &first->loops[count - 1];
    if (count_standing_loops(runner, moments, count - 1) < count - 1 || !(*loop = call_at(shared, state->depth)))
        return ENDLESS_NO;
    /* A loop that takes nothing in each round may make the same call again and again. */
    for (size_t i = 0; i + 1 < count; i++) {
        if (first->loops[i].is_of_program && !first->loops[i].takes_items && !compare(runner, moments, i).has_variables)
            return ENDLESS_NO;
    }
    struct comparison seen = compare(runner, moments, count - 1);
    bool advances = seen.has_new_cursors || seen.has_new_variables || state->has_outer_cause;
    bool is_candidate = state->is_of_program && state->is_awaited && (!advances || first->is_in_request);
    /* With more moments, it may turn out to be a loop further out that all are in. */
    if (!is_candidate)
        return count > 1 && moments < FEWEST_SETTLING_MOMENTS ? ENDLESS_NOT_YET_SEEN : ENDLESS_NO;
    bool has_equal_guesses = are_guesses_equal(runner, count - 1);
    if (count_rounds(runner, shared, state->depth) < FEWEST_ROUNDS &&
        !(has_equal_guesses && is_one_flat_loop(runner, count - 1)))
        return ENDLESS_NOT_YET_SEEN;
    if (!advances && !seen.has_new_fields && !seen.is_cut && (seen.count >= FEWEST_COMPARISONS || has_equal_guesses) &&
        has_steady_callers(runner, state->depth))
        return ENDLESS_YES;
    return first->is_in_request || seen.has_variables || !seen.count ? ENDLESS_PERHAPS : ENDLESS_NO;
}
