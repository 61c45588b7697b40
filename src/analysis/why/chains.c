#include "analysis/why/chains.h"

#include "base/cstring.h"

enum {
    LONGEST_CHAIN = 6,
    MOST_REMEDIES = 4,
    MOST_SHOWN_THINGS = 4
};

static void add_thing(struct stoppage *stoppage, struct thing *thing) {
    if (!thing || map_get(&stoppage->known, (uintptr_t)thing))
        return;
    map_put(&stoppage->known, (uintptr_t)thing, thing);
    VECTOR_PUSH(&stoppage->things, thing);
}

void stoppage_add(struct examination *examination, struct stoppage *stoppage, const struct java_thread *end) {
    const struct wait_graph *graph = examination->graph;
    size_t first = stoppage->behind.count;
    stoppage->root = stoppage->ends.count ? stoppage->root : wait_of(graph, end)->thing;
    VECTOR_PUSH(&stoppage->ends, end);
    wait_graph_add_behind(graph, end, &stoppage->behind);
    add_thing(stoppage, wait_of(graph, end)->thing);
    for (const struct java_thread *member = wait_of(graph, end)->owner; member && member != end;
         member = wait_of(graph, member)->owner)
        add_thing(stoppage, wait_of(graph, member)->thing);
    for (size_t i = first; i < stoppage->behind.count; i++)
        add_thing(stoppage, wait_of(graph, stoppage->behind.items[i])->thing);
    for (struct thing *thing = wait_of(graph, end)->first_backlog; thing; thing = thing->next_backlog)
        add_thing(stoppage, thing);
}

void stoppage_free(struct stoppage *stoppage) {
    VECTOR_FREE(&stoppage->ends);
    VECTOR_FREE(&stoppage->behind);
    VECTOR_FREE(&stoppage->things);
    map_free(&stoppage->known);
}

size_t thing_pressure(const struct wait_graph *graph, const struct thing *thing) {
    size_t count = thing->backlog;
    VECTOR_EACH (waiter, &thing->waiters)
        count += !wait_of(graph, *waiter)->is_idle;
    return count;
}

bool thing_lends_or_runs(const struct thing *thing) {
    return thing->finding == FINDING_EXHAUSTED_POOL || thing->finding == FINDING_STARVED_EXECUTOR;
}

static const char *name_awaited(struct arena *arena, const struct thing *thing) {
    if (thing->kind == WAIT_JOIN && !thing->description)
        return arena_printf(arena, "%s to end", phrase_thread(arena, thing->owner));
    return phrase_thing(arena, thing);
}

const char *chain_first_link(struct examination *examination, const struct thing *thing) {
    struct arena *arena = examination->arena;
    size_t count = thing->waiters.count;
    if (!count)
        return arena_printf(arena, "%s %s for %s",
                            phrase_count(arena, thing->backlog, thing->backlog_noun ?: "queued task"),
                            thing->backlog == 1 ? "waits" : "wait", thing->queue_name ?: "an executor");
    return arena_printf(arena, "%s for %s",
                        count == 1 ? arena_printf(arena, "%s waits", phrase_thread(arena, thing->waiters.items[0]))
                                   : arena_printf(arena, "%s wait", phrase_count(arena, count, "thread")),
                        name_awaited(arena, thing));
}

static bool wait_alike(const struct wait_graph *graph, const struct java_thread *a, const struct java_thread *b) {
    const struct thing *first = wait_of(graph, a)->thing, *second = wait_of(graph, b)->thing;
    if (first && second && (first == second || first->key || second->key))
        return first->key == second->key && first->kind == second->kind;
    return !first == !second && stack_hash_of_place(a->stack) == stack_hash_of_place(b->stack);
}

static size_t count_like_owner(const struct wait_graph *graph, const struct thing *thing) {
    size_t count = 0;
    VECTOR_EACH (holder, &thing->holders)
        count += wait_alike(graph, *holder, thing->owner);
    return count;
}

const char *chain_doing(struct examination *examination, const struct java_thread *thread, bool is_plural) {
    struct arena *arena = examination->arena;
    const struct wait *wait = wait_of(examination->graph, thread);
    if (!wait->thing || (wait->is_idle && !wait->owner))
        return arena_printf(arena, "%s %s", is_plural ? "are" : "is", phrase_activity(arena, thread));
    return arena_printf(arena, "%s for %s", is_plural ? "wait" : "waits", name_awaited(arena, wait->thing));
}

const char *chain_next_step(struct examination *examination, const struct thing *thing) {
    size_t all = thing->holders.count, alike = count_like_owner(examination->graph, thing);
    const char *who = all == 1       ? "which"
                      : alike == all ? (all == 2 ? "both of which" : "all of which")
                      : alike == 1   ? "the first of which"
                                     : arena_printf(examination->arena, "%zu of which", alike);
    return arena_printf(examination->arena, "%s %s", who, chain_doing(examination, thing->owner, alike > 1));
}

const char *chain_cause(struct examination *examination, const struct thing *thing) {
    const struct java_thread *end = wait_graph_end(examination->graph, thing->owner);
    size_t alike = end == thing->owner ? count_like_owner(examination->graph, thing) : 1;
    const char *name = phrase_thread(examination->arena, end);
    if (end != thing->owner)
        return arena_printf(examination->arena, "the waits end at %s, which %s", name,
                            chain_doing(examination, end, false));
    return arena_printf(examination->arena, "%s %s",
                        alike > 1 ? arena_printf(examination->arena, "%s and %zu more", name, alike - 1) : name,
                        chain_doing(examination, end, alike > 1));
}

static const struct thing *next_thing(const struct wait_graph *graph, const struct thing *thing) {
    return thing->owner ? wait_of(graph, thing->owner)->thing : NULL;
}

/* The one with the most behind it and the longest way to go. */
static const struct thing *choose_start(const struct wait_graph *graph, const struct stoppage *stoppage,
                                        const struct thing *via) {
    const struct thing *best = via ?: stoppage->root;
    size_t best_score = 0;
    VECTOR_EACH (each, &stoppage->things) {
        size_t length = 0;
        bool is_via = !via;
        for (const struct thing *thing = *each; thing && length < LONGEST_CHAIN; thing = next_thing(graph, thing)) {
            is_via |= thing == via;
            length++;
        }
        size_t score = is_via ? thing_pressure(graph, *each) * length * length : 0;
        best = score > best_score ? *each : best;
        best_score = MAX_OF(score, best_score);
    }
    return best;
}

static void add_details(struct examination *examination, struct buffer *text, const struct thing *thing) {
    if (thing->details && !strstr(buffer_string(text), thing->details))
        buffer_printf(text, " %s", thing->details);
    if (thing->backlog && thing->waiters.count && !thing->details)
        buffer_printf(text, " The queue holds %s.", phrase_count(examination->arena, thing->backlog, "task"));
}

static const char *take(struct arena *arena, struct buffer *text) {
    const char *copy = arena_copy_string(arena, buffer_string(text));
    buffer_free(text);
    return copy;
}

static void add_holders(struct examination *examination, struct buffer *text, const struct thing *thing) {
    if (thing->owner && thing->kind != WAIT_JOIN)
        buffer_printf(text, ", %s", phrase_holders(examination->arena, thing));
    buffer_add_char(text, '.');
    add_details(examination, text, thing);
}

static const char *word_way(struct examination *examination, const struct stoppage *stoppage, const struct thing *via) {
    const struct wait_graph *graph = examination->graph;
    struct arena *arena = examination->arena;
    const struct thing *thing = choose_start(graph, stoppage, via);
    struct buffer text = {0};
    if (!thing)
        return "";
    const struct thing *next = next_thing(graph, thing);
    if (thing == (via ?: stoppage->root) && !(next && next->owner) && !(thing->headline && thing->waiters.count)) {
        add_details(examination, &text, thing);
        if (next)
            add_details(examination, &text, next);
        if (text.length)
            return take(arena, &text) + 1;
    }
    buffer_add_string(&text, chain_first_link(examination, thing));
    add_holders(examination, &text, thing);
    for (int links = 0; thing && thing->owner; thing = next_thing(graph, thing)) {
        size_t all = thing->holders.count, alike = count_like_owner(graph, thing);
        if (++links == LONGEST_CHAIN) {
            const struct java_thread *end = wait_graph_end(graph, thing->owner);
            buffer_printf(&text, " The waits end at %s, which %s.", phrase_thread(arena, end),
                          chain_doing(examination, end, false));
            break;
        }
        const char *who = alike == 1     ? phrase_thread(arena, thing->owner)
                          : alike == all ? (all == 2 ? "Both" : arena_printf(arena, "All %zu", all))
                                         : arena_printf(arena, "Of these, %zu", alike);
        buffer_printf(&text, " %s %s", who, chain_doing(examination, thing->owner, alike > 1));
        if (next_thing(graph, thing))
            add_holders(examination, &text, next_thing(graph, thing));
        else
            buffer_add_char(&text, '.');
        if (wait_of(graph, thing->owner)->is_in_cycle)
            break;
    }
    return take(arena, &text);
}

const char *chain_word(struct examination *examination, const struct stoppage *stoppage, const struct thing *via) {
    struct buffer text = {0};
    size_t shown = 0;
    buffer_add_string(&text, word_way(examination, stoppage, via));
    VECTOR_EACH (each, &stoppage->things) {
        const struct thing *thing = *each;
        if (thing == via || !thing->owner || !thing_lends_or_runs(thing) || thing->motion == MOTION_MOVED ||
            !thing_pressure(examination->graph, thing) ||
            strstr(buffer_string(&text), thing->waiters.count ? name_awaited(examination->arena, thing)
                                                              : chain_first_link(examination, thing)) ||
            shown++ >= MOST_SHOWN_THINGS)
            continue;
        buffer_printf(&text, "%s%s", text.length ? " " : "", chain_first_link(examination, thing));
        add_holders(examination, &text, thing);
    }
    return take(examination->arena, &text);
}

static bool is_awaited_in_circle(const struct wait_graph *graph, const struct thing *thing) {
    VECTOR_EACH (waiter, &thing->waiters) {
        if (wait_of(graph, *waiter)->is_in_cycle)
            return true;
    }
    return false;
}

const char *chain_word_circle(struct examination *examination, const struct java_thread *first) {
    const struct wait_graph *graph = examination->graph;
    struct buffer text = {0};
    const struct java_thread *member = first;
    int links = 0;
    do {
        const struct thing *thing = wait_of(graph, member)->thing;
        if (wait_of(graph, member)->owner == member && thing->waiters.count > 1)
            buffer_printf(&text, " %s", chain_first_link(examination, thing));
        else
            buffer_printf(&text, " %s %s", phrase_thread(examination->arena, member),
                          chain_doing(examination, member, false));
        add_holders(examination, &text, thing);
        member = thing->owner;
    } while (member != first && ++links < LONGEST_CHAIN);
    return take(examination->arena, &text) + 1;
}

const char *chain_word_rest(struct examination *examination, const struct stoppage *stoppage) {
    struct buffer text = {0};
    size_t shown = 0;
    VECTOR_EACH (each, &stoppage->things) {
        const struct thing *thing = *each;
        bool is_plain = thing->kind <= WAIT_FUTURE && !thing->details;
        if (is_plain || is_awaited_in_circle(examination->graph, thing) ||
            (!thing->details && !thing_pressure(examination->graph, thing)) || shown++ >= MOST_SHOWN_THINGS)
            continue;
        const char *link = chain_first_link(examination, thing);
        if (thing->kind > WAIT_JOIN && !strstr(buffer_string(&text), link)) {
            buffer_printf(&text, " %s", link);
            add_holders(examination, &text, thing);
        }
        add_details(examination, &text, thing);
    }
    return take(examination->arena, &text);
}

static bool has_advice(const struct finding *finding, const char *text) {
    VECTOR_EACH (advice, &finding->advice) {
        if (string_equals(advice->text, text))
            return true;
    }
    return false;
}

/* No check may deny what another kind's finding tells of. */
static void note_part(struct examination *examination, const struct finding *finding, const struct thing *thing) {
    bool is_held_up = thing_lends_or_runs(thing) && thing->is_bottleneck && thing_pressure(examination->graph, thing);
    bool is_subject =
        is_held_up || thing->finding == FINDING_EXIT || (thing->kind == WAIT_OUTSIDE && thing->is_suspect);
    if (is_subject && thing->finding != finding->kind && thing->motion != MOTION_MOVED)
        check_note_consequence(examination->diagnosis, thing->finding,
                               thing->headline ?: chain_first_link(examination, thing));
}

void chain_add_things(struct examination *examination, struct finding *finding, const struct stoppage *stoppage) {
    size_t shown = 0;
    VECTOR_EACH (each, &stoppage->things) {
        struct thing *thing = *each;
        thing->is_reported = true;
        note_part(examination, finding, thing);
        if (shown++ < MOST_SHOWN_THINGS)
            finding_add_thing(examination, finding, thing);
        /* What only waits behind the cause has no remedy of its own. */
        bool is_cause = !thing->owner || thing->is_suspect || is_awaited_in_circle(examination->graph, thing);
        VECTOR_EACH (remedy, &thing->remedies) {
            if ((is_cause || !finding->advice.count) && finding->advice.count < MOST_REMEDIES &&
                !has_advice(finding, remedy->text))
                finding_advise(examination->diagnosis, finding, remedy->text, remedy->arguments);
        }
    }
}
