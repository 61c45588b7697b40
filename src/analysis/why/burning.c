#include "analysis/why/burning.h"

#include "analysis/waits/frames.h"
#include "analysis/why/endless.h"
#include "base/cstring.h"

enum {
    FEWEST_MOMENTS = 8,
    FEWEST_ROAMING_MOMENTS = 3,
    ROAMING_DEPTH = 6,
    FEWEST_MATCHING_MOMENTS = 16,
    MANY_MOMENTS = 24,
    FEWEST_REPEATS = 4,
    MOST_CHOICES = 40,
    MANY_TRANSFERS = 1000
};

static const double SHORTEST_BURN_SECONDS = 0.45, SHORTEST_MATCH_CPU_SECONDS = 0.03;

static const struct method *method_of(const struct profile_call *call) {
    static struct klass no_class = {.name = ""};
    static const struct method none = {.holder = &no_class, .name = ""};
    return call->line->location.method ?: &none;
}

static size_t depth_of(const struct profile_call *call) {
    size_t depth = 0;
    for (; call; call = call->caller)
        depth++;
    return depth;
}

/* The youngest call that both are in, at whichever of its lines. NULL if there is none. */
static const struct profile_call *shared_call(const struct profile_call *a, const struct profile_call *b) {
    size_t a_depth = depth_of(a), b_depth = depth_of(b);
    for (; a_depth > b_depth; a_depth--)
        a = a->caller;
    for (; b_depth > a_depth; b_depth--)
        b = b->caller;
    while (a && (a->caller != b->caller || a->line->function != b->line->function)) {
        a = a->caller;
        b = b->caller;
    }
    return a;
}

static bool is_one_of(const char *name, const char *const *names) {
    while (*names && !string_equals(name, *names))
        names++;
    return *names;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool is_selecting(const struct method *method) {
    return (strstr(method->holder->name, "SelectorImpl") && strstr(method->name, "elect")) ||
           string_starts_with(method->name, "epollWait") || string_equals(method->name, "epollBusyWait");
}

static bool is_sending(const struct method *method) {
    return string_starts_with(method->name, "write") || string_starts_with(method->name, "send") ||
           string_starts_with(method->name, "accept");
}

static bool is_giving_way(const struct method *method) {
    return string_equals(method->holder->name, "java.lang.Thread") &&
           is_one_of(method->name, NAMES("yield", "yield0", "onSpinWait"));
}

static bool is_matching(const struct method *method) {
    return string_equals(method->holder->name, "java.util.regex.Matcher") &&
           is_one_of(method->name, NAMES("match", "search"));
}

/* In a sound collection, these take microseconds. */
static bool is_brief(const struct method *method) {
    return string_starts_with(method->holder->name, "java.util.") &&
           is_one_of(method->name, NAMES("get", "getOrDefault", "containsKey", "contains", "put", "putIfAbsent", "add",
                                         "remove", "computeIfAbsent", "compute", "merge"));
}

static bool is_growing(const struct method *method) {
    return is_one_of(method->name, NAMES("resize", "transfer", "grow", "rehash"));
}

static const struct profile_call *find_call(const struct profile_call *call, const struct profile_call *end,
                                            bool (*is_wanted)(const struct method *method)) {
    while (call != end && !is_wanted(method_of(call)))
        call = call->caller;
    return call == end ? NULL : call;
}

struct tally {
    size_t count, repeats, places, in_kernel, selecting, sending, giving_way;
    size_t deeper;        /* In a call that `inner` has made. */
    size_t steady_frames; /* All the time. */
};

static bool is_new(struct map *seen, uint64_t key) {
    bool was_there = map_get(seen, key);
    map_put(seen, key, seen);
    return !was_there;
}

static struct tally take_tally(const struct runner *runner, const struct profile_call *inner) {
    struct tally tally = {.count = runner->moments.count, .steady_frames = SIZE_MAX};
    struct map states = {0}, places = {0};
    size_t compared = 0, inner_depth = depth_of(inner);
    VECTOR_EACH (moment, &runner->moments) {
        const struct profile_call *call = moment->row->stance.call;
        bool gives_way = find_call(call, inner->caller, is_giving_way);
        tally.repeats += !is_new(&states, moment->state);
        tally.places += is_new(&places, call->index);
        tally.in_kernel += moment->is_in_system_call && !gives_way;
        tally.selecting += find_call(call, NULL, is_selecting) != NULL;
        tally.sending += find_call(call, inner->caller, is_sending) != NULL;
        tally.giving_way += gives_way;
        tally.deeper += depth_of(call) > inner_depth;
        if (moment != runner->moments.items && !moment->follows_collection) {
            tally.steady_frames = MIN_OF(tally.steady_frames, moment->steady_frames);
            compared++;
        }
    }
    tally.steady_frames = compared * 3 >= tally.count ? tally.steady_frames : 0;
    map_free(&states);
    map_free(&places);
    return tally;
}

static uint64_t hash_oldest_frames(const struct moment *moment, size_t count) {
    return hash_bytes(moment->frame_hashes, MIN_OF(count, moment->frame_count) * sizeof *moment->frame_hashes);
}

/*
 * Backtracking never comes back to a choice that it has given up, while a match that is made again and again does. That
 * shows in the oldest frames that change often.
 */
static bool starts_anew(const struct runner *runner, size_t steady_frames) {
    size_t count = runner->moments.count, changes = 0, returns = 0;
    for (size_t frames = steady_frames + 1; changes < count / 3 && frames < steady_frames + MOST_CHOICES; frames++) {
        struct map seen = {0};
        uint64_t last = hash_oldest_frames(runner->moments.items, frames);
        changes = returns = 0;
        VECTOR_EACH (moment, &runner->moments) {
            uint64_t hash = hash_oldest_frames(moment, frames);
            changes += hash != last;
            returns += !is_new(&seen, hash) && hash != last;
            last = hash;
        }
        map_free(&seen);
    }
    return returns >= MAX_OF(changes / 4, 2);
}

static enum burn classify(const struct runner *runner, const struct burning *burning, const struct tally *tally) {
    size_t count = tally->count;
    bool moves_no_bytes = runner->has_transfers && !runner->transferred_bytes;
    if (!tally->sending && tally->selecting * 100 >= count * (moves_no_bytes ? 25 : 90))
        return BURN_SELECTOR;
    const struct profile_call *matching = find_call(burning->inner, burning->own, is_matching);
    if (matching && tally->steady_frames >= depth_of(matching))
        return starts_anew(runner, tally->steady_frames) ? BURN_NONE : BURN_REGEX;
    /* A loop that copies a file comes back to the same state too. */
    bool is_idle_in_kernel = !tally->in_kernel || (moves_no_bytes && runner->transfers >= MANY_TRANSFERS);
    bool repeats = is_idle_in_kernel && tally->repeats >= MAX_OF(count / 3, FEWEST_REPEATS);
    bool is_in_collection = burning->own && is_brief(method_of(burning->entry));
    size_t entry_depth = depth_of(burning->entry);
    if (is_in_collection &&
        (repeats || (tally->repeats && tally->steady_frames + 1 >= entry_depth) ||
         (tally->steady_frames >= entry_depth && !find_call(burning->inner, burning->own, is_growing))))
        return BURN_COLLECTION;
    if (repeats || tally->giving_way * 10 >= count * 7)
        return BURN_LOOP;
    /* Inlined calls share a frame with their caller, whose change then says that they may have returned. */
    bool has_stayed = tally->steady_frames + 1 >= depth_of(burning->inner);
    return has_stayed && (!tally->deeper || burning->own) && !tally->in_kernel ? BURN_LONG_CALL : BURN_NONE;
}

static void find_calls(const struct runner *runner, struct burning *burning) {
    const struct profile_call *inner = runner->moments.items[0].row->stance.call;
    VECTOR_EACH (moment, &runner->moments)
        inner = inner ? shared_call(inner, moment->row->stance.call) : NULL;
    burning->inner = burning->entry = inner;
    if (!inner || !location_is_in_jdk(&inner->line->location))
        return;
    for (const struct profile_call *call = inner; call && !burning->own; call = call->caller) {
        if (location_is_in_jdk(&call->line->location))
            burning->entry = call;
        else if (!location_is_generated(&call->line->location))
            burning->own = call;
    }
    burning->entry = burning->own ? burning->entry : inner;
}

/* A few moments are enough if each is in another call, far below the one that they share. */
static bool roams(const struct runner *runner, const struct burning *burning) {
    if (burning->own)
        return false;
    VECTOR_EACH (moment, &runner->moments) {
        if (moment->is_in_system_call || depth_of(moment->row->stance.call) < depth_of(burning->inner) + ROAMING_DEPTH)
            return false;
    }
    return true;
}

struct burning burning_of(const struct runner *runner) {
    struct burning burning = {.burn = runner->has_rested ? BURN_NONE : BURN_UNKNOWN};
    if (runner->has_rested || runner->moments.count < FEWEST_ROAMING_MOMENTS)
        return burning;
    burning.seconds = VECTOR_LAST(&runner->moments)->time - runner->moments.items[0].time;
    find_calls(runner, &burning);
    if (!burning.inner)
        return (struct burning){.burn = runner->moments.count < FEWEST_MOMENTS ? BURN_UNKNOWN : BURN_NONE};
    struct tally tally = take_tally(runner, burning.inner);
    if (tally.count < FEWEST_MOMENTS)
        return tally.places == tally.count && !tally.selecting && roams(runner, &burning)
                   ? (struct burning){BURN_NONE, burning.inner, burning.entry, NULL, burning.seconds, false}
                   : (struct burning){.burn = BURN_UNKNOWN};
    enum burn burn = classify(runner, &burning, &tally);
    /* A thread that seldom gets a CPU stays long in a sound match too, and few moments do not show it start anew. */
    if (burn == BURN_REGEX &&
        (tally.count < FEWEST_MATCHING_MOMENTS || runner->cpu_seconds < SHORTEST_MATCH_CPU_SECONDS))
        return burning;
    const struct profile_call *loop;
    enum endlessness endless = burn <= BURN_LONG_CALL ? runner_endlessness(runner, burning.inner, &loop) : ENDLESS_NO;
    if (endless && burning.seconds < SHORTEST_BURN_SECONDS)
        return burning;
    if (endless >= ENDLESS_PERHAPS)
        return (struct burning){
            endless == ENDLESS_YES ? BURN_LOOP : BURN_LONG_CALL, loop, loop, NULL, burning.seconds, true};
    bool is_plain =
        !tally.repeats && !tally.selecting && (tally.count >= MANY_MOMENTS || tally.places * 4 >= tally.count * 3);
    if (burning.seconds >= SHORTEST_BURN_SECONDS || (burn == BURN_NONE && is_plain))
        burning.burn = burn;
    return burning;
}

bool runner_is_settled(const struct runner *runner) {
    struct burning burning = burning_of(runner);
    return burning.burn != BURN_UNKNOWN && (runner->has_rested || burning.seconds < SHORTEST_BURN_SECONDS ||
                                            burning.burn > BURN_LONG_CALL || runner->moments.count >= MANY_MOMENTS);
}
