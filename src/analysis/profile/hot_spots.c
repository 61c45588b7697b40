#include "analysis/profile/hot_spots.h"

#include "analysis/phrases.h"
#include "analysis/waits/application.h"
#include "analysis/waits/frames.h"

enum {
    MOST_NATIVE_STEPS = 6
};

static const char *name_wait(struct arena *arena, const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    if (thread->kind == THREAD_NATIVE)
        return "waiting";
    if (lock && (lock->kind == LOCK_ENTERING || lock->kind == LOCK_REENTERING))
        return arena_printf(arena, "waiting for a monitor of class %s", phrase_simple_name(lock->klass));
    const struct stack_frame *top = stack_top_java_frame(thread->stack);
    bool is_held_by_vm = thread->status == STATUS_RUNNABLE && (thread->kind == THREAD_PLATFORM || thread->partner) &&
                         top && !(top->location->method->access & ACC_NATIVE) && !lock;
    return is_held_by_vm ? "waiting for the JVM, as in a collection" : phrase_work(arena, thread);
}

void profile_row_explain(struct profile *profile, struct profile_row *row) {
    static const char *const gaps[] = {[GAP_NONE] = "[no Java frames]",
                                       [GAP_LOST] = "[could not be walked]",
                                       [GAP_SWITCHING] = "[switching virtual threads]",
                                       [GAP_BEFORE_CALL] = "[code just before system calls]",
                                       [GAP_NOT_SAMPLED] = "[between samples]"};
    if (row->leaf)
        return;
    row->leaf = row->stance.call && !row->stance.gap ? row->stance.call
                                                     : profile_mark(profile, row->stance.call, gaps[row->stance.gap]);
    if (!row->stance.is_off_cpu)
        return;
    struct arena scratch = {0};
    struct java_thread thread = profile_row_thread(row, &scratch);
    const char *wait = row->stance.call ? name_wait(&scratch, &thread) : "waiting";
    row->leaf = profile_mark(profile, row->leaf, arena_printf(&scratch, "[%s]", wait));
    row->wait = arena_copy_string(&profile->arena, wait);
    arena_free(&scratch);
}

static int compare_methods(const void *a, const void *b) {
    const struct hot_method *first = a, *second = b;
    int order = COMPARE(second->self_seconds, first->self_seconds);
    order = order ? order : COMPARE(second->total_seconds, first->total_seconds);
    return order ? order : strcmp(first->function->name, second->function->name);
}

static void find_methods(struct hot_spots *spots) {
    const struct profile *profile = spots->profile;
    struct tally {
        struct hot_method method;
        const struct profile_row *counted; /* A recursive method counts once for a stack. */
        double hottest_seconds;
    } *tallies = memory_allocate(profile->functions.count + 1, sizeof *tallies);
    double *by_line = memory_allocate(profile->lines.count + 1, sizeof *by_line);
    VECTOR_EACH (each, &profile->rows) {
        const struct profile_row *row = *each;
        const struct profile_call *top = row->seconds <= 0 ? NULL : row->wait ? row->leaf->caller : row->leaf;
        for (const struct profile_call *call = top; call; call = call->caller) {
            struct tally *tally = &tallies[call->line->function->index];
            tally->method.function = call->line->function;
            tally->method.total_seconds += tally->counted == row ? 0 : row->seconds;
            tally->counted = row;
        }
        if (!top)
            continue;
        struct tally *tally = &tallies[top->line->function->index];
        double in_line = by_line[top->line->location.index] += row->seconds;
        tally->method.self_seconds += row->seconds;
        if (in_line > tally->hottest_seconds) {
            tally->hottest_seconds = in_line;
            tally->method.hottest_line = &top->line->location;
        }
    }
    for (size_t i = 0; i < profile->functions.count; i++) {
        if (tallies[i].method.function)
            VECTOR_PUSH(&spots->methods, tallies[i].method);
    }
    VECTOR_SORT(&spots->methods, compare_methods);
    free(tallies);
    free(by_line);
}

static int compare_paths(const void *a, const void *b) {
    return COMPARE(((const struct hot_path *)b)->seconds, ((const struct hot_path *)a)->seconds);
}

typedef VECTOR(struct path_step) step_list;

/* The key gets what makes two paths the same. */
static void choose_steps(const struct profile_row *row, step_list *steps, struct buffer *key) {
    struct arena scratch = {0};
    struct java_thread thread = profile_row_thread(row, &scratch);
    struct stack_focus focus = stack_focus_of(thread.stack);
    bool follows_gap = false;
    steps->count = key->length = 0;
    buffer_add_string(key, row->wait ? row->wait : "");
    const struct profile_call *call = row->stance.call;
    for (size_t i = 0; call; i++, call = call->caller) {
        bool is_shown = focus.own ? thread_frame_is_telling(&thread, focus, i) : i < MOST_NATIVE_STEPS;
        if (is_shown) {
            VECTOR_PUSH(steps, {&call->line->location, follows_gap});
            buffer_append(key, &call->line->function->index, sizeof call->line->function->index);
        }
        follows_gap = !is_shown;
    }
    arena_free(&scratch);
}

static void find_paths(struct hot_spots *spots) {
    struct interner index_by_key = {0};
    struct buffer key = {0};
    step_list steps = {0};
    VECTOR_EACH (each, &spots->profile->rows) {
        const struct profile_row *row = *each;
        if (row->seconds <= 0 || !row->stance.call)
            continue;
        choose_steps(row, &steps, &key);
        struct interned *entry = intern(&index_by_key, &spots->arena, key.data, key.length);
        if (!entry->value) {
            VECTOR_PUSH(&spots->paths, {.wait = row->wait});
            entry->value = (void *)spots->paths.count;
        }
        struct hot_path *path = &spots->paths.items[(size_t)entry->value - 1];
        path->seconds += row->seconds;
        if (!path->example || row->seconds > path->example->seconds) {
            path->example = row;
            path->count = steps.count;
            path->steps = arena_copy(&spots->arena, steps.items, steps.count * sizeof *steps.items);
        }
    }
    VECTOR_SORT(&spots->paths, compare_paths);
    interner_free(&index_by_key);
    buffer_free(&key);
    VECTOR_FREE(&steps);
}

static int compare_shares(const void *a, const void *b) {
    const struct hot_share *first = a, *second = b;
    int order = COMPARE(second->seconds, first->seconds);
    return order ? order : strcmp(first->name, second->name);
}

static void find_waits(struct hot_spots *spots) {
    struct interner index_by_name = {0};
    VECTOR_EACH (row, &spots->profile->rows) {
        if ((*row)->seconds <= 0)
            continue;
        const char *name = (*row)->wait ? (*row)->wait : (*row)->stance.gap == GAP_LOST ? "not known" : "running";
        struct interned *entry = intern(&index_by_name, &spots->arena, name, strlen(name));
        if (!entry->value) {
            VECTOR_PUSH(&spots->waits, {.name = name});
            entry->value = (void *)spots->waits.count;
        }
        spots->waits.items[(size_t)entry->value - 1].seconds += (*row)->seconds;
    }
    VECTOR_SORT(&spots->waits, compare_shares);
    interner_free(&index_by_name);
}

static void find_threads(struct hot_spots *spots) {
    const struct profile *profile = spots->profile;
    double *seconds = memory_allocate(profile->threads.count + 1, sizeof *seconds);
    VECTOR_EACH (row, &profile->rows)
        seconds[(*row)->stance.thread->index] += (*row)->seconds;
    VECTOR_EACH (each, &profile->threads) {
        const struct profile_thread *thread = *each;
        const char *name = *thread->name ? thread->name : "(unnamed)";
        if (seconds[thread->index] > 0)
            VECTOR_PUSH(&spots->threads, {name, seconds[thread->index], thread->kind});
        if (thread->unshown_seconds > 0)
            VECTOR_PUSH(&spots->unshown_threads, {name, thread->unshown_seconds, thread->kind});
        spots->unshown_seconds += thread->unshown_seconds;
    }
    VECTOR_SORT(&spots->threads, compare_shares);
    VECTOR_SORT(&spots->unshown_threads, compare_shares);
    free(seconds);
}

void hot_spots_find(struct profile *profile, struct hot_spots *out) {
    *out = (struct hot_spots){.profile = profile};
    VECTOR_EACH (each, &profile->rows) {
        struct profile_row *row = *each;
        if (row->seconds > 0)
            profile_row_explain(profile, row);
        out->seconds += row->seconds;
        out->lost_seconds += row->stance.gap == GAP_LOST ? row->seconds : 0;
        out->not_sampled_seconds += row->stance.gap == GAP_NOT_SAMPLED ? row->seconds : 0;
    }
    find_methods(out);
    find_paths(out);
    if (profile->is_wall)
        find_waits(out);
    find_threads(out);
}

void hot_spots_warn(const struct hot_spots *spots) {
    enum {
        TOLERATED_PERCENT = 5,
        FEWEST_SAMPLES = 5 /* Worth of time. An idle JVM has next to none, and that is its whole answer. */
    };
    const struct profile *profile = spots->profile;
    double least = MAX_OF(FEWEST_SAMPLES / profile->rate, spots->seconds * TOLERATED_PERCENT / 100);
    if (spots->lost_seconds > least && profile->totals.loss)
        warn_partial(profile->jvm->warnings,
                     "%.0f%% of the time is in stacks that could not be walked; of the last, %s",
                     hot_spots_percent(spots, spots->lost_seconds), profile->totals.loss);
    if (spots->not_sampled_seconds > least)
        warn_partial(profile->jvm->warnings,
                     "%.0f%% of the time was used by threads that no sample has met; raise --rate or --seconds",
                     hot_spots_percent(spots, spots->not_sampled_seconds));
}

const char *hot_spots_inlining_note(struct hot_spots *spots) {
    const struct profile_totals *totals = &spots->profile->totals;
    if (totals->approximate_samples * 100 < MAX_OF(totals->samples, 1))
        return NULL;
    return arena_printf(
        &spots->arena,
        "%.0f%% of the samples were in compiled code for which the JVM has recorded no exact line. For those, the "
        "line is approximate, and the time of a small inlined method can go to its neighbor.%s",
        100.0 * (double)totals->approximate_samples / (double)totals->samples,
        spots->profile->has_fine_debug_data
            ? ""
            : " For better lines, start the JVM with -XX:+UnlockDiagnosticVMOptions -XX:+DebugNonSafepoints.");
}

void hot_spots_free(struct hot_spots *spots) {
    VECTOR_FREE(&spots->methods);
    VECTOR_FREE(&spots->paths);
    VECTOR_FREE(&spots->waits);
    VECTOR_FREE(&spots->threads);
    VECTOR_FREE(&spots->unshown_threads);
    arena_free(&spots->arena);
}
