/* A JVM whose time goes to collections, or to other stops of all its threads. */
#include "analysis/waits/application.h"
#include "analysis/why/examination.h"
#include "base/cstring.h"

enum {
    FEWEST_SURVEYS = 4,
    MANY_COLLECTIONS = 8,
    ASKER_DEPTH = 12,
    FULL_PERCENT = 80
};

/* Shares of the time. A program that allocates fast, on a busy machine, reaches the lower ones in good health. */
static const double STORM_SHARE = 0.5, ASKED_SHARE = 0.2, DOUBTFUL_SHARE = 0.3, NOTABLE_SHARE = 0.1, WHOLE_SHARE = 0.9;
static const double SHORTEST_STORM_SECONDS = 0.6;
static const char OUTRUN[] = "allocation that outruns the collector";

static double share_of(double part, double whole) {
    return whole > 0 ? MIN_OF(part / whole, 1) : 0;
}

static double pause_share(const struct activity *activity) {
    return share_of(activity->collector.seconds, activity->seconds);
}

static double cpu_share(const struct activity *activity) {
    return activity->collector_cpu_seconds >= NOTABLE_SHARE * NOTABLE_SHARE * activity->seconds
               ? share_of(activity->collector_cpu_seconds, activity->cpu_seconds)
               : 0;
}

static double survey_share(const struct activity *activity, unsigned count) {
    return activity->surveys >= FEWEST_SURVEYS ? share_of(count, activity->surveys) : 0;
}

bool activity_has_busy_collector(const struct activity *activity) {
    return pause_share(activity) >= NOTABLE_SHARE || activity->life_share >= NOTABLE_SHARE ||
           cpu_share(activity) >= DOUBTFUL_SHARE ||
           share_of(activity->stopped_seconds, activity->seconds) >= NOTABLE_SHARE;
}

struct storm {
    const char *cause;                /* The JVM's name; "" if it is not known. */
    const struct java_thread *asker;  /* In System.gc(); may be NULL. */
    const struct java_thread *waiter; /* For room; may be NULL. */
    bool is_asked, is_stall;
};

static const struct java_thread *most_usual(struct examination *examination, const held_place_list *places) {
    const struct held_place *best = NULL;
    VECTOR_EACH (place, places)
        best = !best || place->count > best->count ? place : best;
    if (!best)
        return NULL;
    struct java_thread *thread = ARENA_NEW(examination->arena, struct java_thread);
    *thread = profile_row_thread(best->row, examination->arena);
    VECTOR_EACH (each, &examination->diagnosis->seen.dump.threads) {
        if (*each->name && string_equals(each->name, thread->name) && !thread->object) {
            thread->id = each->id;
            thread->object = each->object;
        }
    }
    return thread;
}

static const struct java_thread *find_asker(const struct thread_dump *dump) {
    VECTOR_EACH (thread, &dump->threads) {
        if (stack_find(thread->stack, 1, "java.lang.Runtime", "gc"))
            return thread;
    }
    return NULL;
}

static struct storm read_storm(struct examination *examination, const struct activity *activity) {
    const struct collector_load *load = &activity->collector;
    struct storm storm = {.cause = activity->pause.is_collection ? activity->pause.cause
                                   : load->causes.count          ? load->causes.items[0].name
                                                                 : "",
                          .asker = most_usual(examination, &activity->askers)
                                       ?: find_asker(&examination->diagnosis->seen.dump),
                          .waiter = most_usual(examination, &activity->held)};
    double asked = survey_share(activity, activity->surveys_with_asker);
    storm.is_asked = string_equals(storm.cause, "System.gc()") ||
                     (storm.asker && (asked >= STORM_SHARE || (!*storm.cause && asked >= NOTABLE_SHARE)));
    storm.is_stall = activity->collects_concurrently && !storm.is_asked && cpu_share(activity) >= DOUBTFUL_SHARE &&
                     survey_share(activity, activity->surveys_with_stall) >= STORM_SHARE;
    return storm;
}

static const char *name_place(struct arena *arena, const struct java_thread *thread) {
    const struct stack_frame *own = stack_blamed_frame(thread->stack);
    const char *name = *thread->name || thread->object ? phrase_thread(arena, thread) : "a thread with no name";
    return own ? arena_printf(arena, "%s, at %s", name, phrase_location(arena, own->location)) : name;
}

struct blame {
    const char *cause;   /* It follows "caused by". */
    const char *details; /* Sentences with a space before each. */
    const char *advice, *arguments;
};

static struct blame blame_asker(struct arena *arena, const struct java_thread *asker) {
    const char *place = asker ? arena_printf(arena, " in %s", name_place(arena, asker)) : "";
    if (asker && stack_find(asker->stack, ASKER_DEPTH, "java.nio.Bits", "reserveMemory"))
        return (struct blame){arena_printf(arena, "direct memory running short%s", place),
                              " The JDK calls System.gc() whenever a new direct buffer does not fit under the limit.",
                              "Reuse the buffers, or raise -XX:MaxDirectMemorySize. See what holds them:", "memory %s"};
    return (struct blame){arena_printf(arena, "System.gc()%s", place),
                          asker ? ""
                                : " No thread was met in that call; `jloupe profile --wall` finds one that recurs.",
                          "Remove that call. Until then, -XX:+DisableExplicitGC makes the JVM ignore it.", NULL};
}

static const char *word_allocation(struct arena *arena, const struct activity *activity, const struct storm *storm) {
    const char *rate =
        activity->most_allocating
            ? arena_printf(arena, " The program allocates %s a second, %.0f%% of it in \"%s\".",
                           phrase_size(arena, (uint64_t)((double)activity->allocated_bytes / activity->seconds)),
                           100 * share_of((double)activity->most_allocated_bytes, (double)activity->allocated_bytes),
                           phrase_shortened(arena, activity->most_allocating, LONGEST_SHOWN_NAME))
            : "";
    return storm->waiter
               ? arena_printf(arena, "%s The one that waits most is %s.", rate, name_place(arena, storm->waiter))
               : rate;
}

static struct blame find_blame(struct examination *examination, const struct storm *storm) {
    struct arena *arena = examination->arena;
    const struct heap_use *heap = &examination->diagnosis->seen.heap;
    if (storm->is_asked)
        return blame_asker(arena, storm->asker);
    const char *cause = storm->cause, *details = word_allocation(arena, examination->diagnosis->activity, storm);
    const struct stack_frame *top = storm->waiter ? stack_top_java_frame(storm->waiter->stack) : NULL;
    if (strstr(cause, "Metadata") || (!*cause && top && string_starts_with(top->location->method->name, "defineClass")))
        return (struct blame){
            "metaspace reaching its threshold or its limit", details,
            "Classes are loaded faster than they are unloaded. See whose they are:", "classes --loaders %s"};
    if (strstr(cause, "Diagnostic") || strstr(cause, "Inspection") || strstr(cause, "Heap Dump") ||
        strstr(cause, "Jvmti"))
        return (struct blame){"a tool or an agent that asks for them", "",
                              "Find what runs jcmd or jmap on this JVM, or which agent forces collections.", NULL};
    if (strstr(cause, "CodeCache"))
        return (struct blame){"the code cache running short", "", "Raise -XX:ReservedCodeCacheSize.", NULL};
    const char *use = arena_printf(arena, " Of the heap's %s, %s is in use.%s", phrase_size(arena, heap->maximum),
                                   phrase_size(arena, heap->used), details);
    if (strstr(cause, "Humongous"))
        return (struct blame){"humongous allocations, of half a region or more each", use,
                              "Allocate smaller arrays or reuse them, or raise -XX:G1HeapRegionSize.", NULL};
    if (heap->lasting / FULL_PERCENT >= heap->room / 100 && heap->room && !storm->is_stall)
        return (struct blame){"a heap that is nearly full", use,
                              "Raise -Xmx, or see what fills the heap:", "memory %s"};
    return (struct blame){OUTRUN, use, "Give the JVM a larger heap or more cores, or see who allocates:", "top %s"};
}

static void report_storm(struct examination *examination, const struct storm *storm, const char *measure) {
    struct arena *arena = examination->arena;
    const struct activity *activity = examination->diagnosis->activity;
    struct blame blame = find_blame(examination, storm);
    struct finding *finding =
        finding_begin(examination, (struct finding){.kind = FINDING_COLLECTION_STORM,
                                                    .certainty = UNCHANGED,
                                                    .threads = examination->diagnosis->seen.dump.threads.count,
                                                    .watched_seconds = activity->seconds + activity->pause.seconds,
                                                    .is_judged = true});
    finding->title = arena_printf(arena, "%s, caused by %s", measure, blame.cause);
    finding->explanation = arena_printf(
        arena,
        "In %s%.1f s, %s stopped all threads for %.2f s, and the collector used %.0f%% of the JVM's CPU time.%s%s",
        activity->pause.is_collection ? "the next " : "", activity->seconds,
        activity->collector.collections > 0 ? phrase_count(arena, (size_t)activity->collector.collections, "collection")
                                            : "collections",
        activity->collector.seconds, 100 * cpu_share(activity),
        *storm->cause ? arena_printf(arena, " The JVM calls the cause \"%s\".", storm->cause) : "", blame.details);
    const struct java_thread *witness = storm->is_asked ? storm->asker : storm->waiter;
    if (witness)
        finding_add_thread(finding, witness, storm->is_asked ? "asks for the collections" : "waits for the collector");
    finding_advise(examination->diagnosis, finding, blame.advice, blame.arguments);
}

/* NULL if the collector is no trouble. */
static const char *word_measure(struct arena *arena, const struct activity *activity, const struct storm *storm) {
    double share = pause_share(activity);
    int64_t count = activity->collector.collections;
    bool recurs = count >= 2 || count < 0 || activity->life_share >= ASKED_SHARE;
    if (activity->pause.is_collection && share < STORM_SHARE)
        return arena_printf(arena, "A collection stopped the JVM for %.1f s", activity->pause.seconds);
    if (activity->seconds < SHORTEST_STORM_SECONDS)
        return NULL;
    if (share >= WHOLE_SHARE || (recurs && share >= (storm->is_asked ? ASKED_SHARE : STORM_SHARE)))
        return arena_printf(arena, "%.0f%% of the time goes to collections", 100 * share);
    if (storm->is_stall)
        return arena_printf(arena, "Threads are stalled for memory %.0f%% of the time",
                            100 * survey_share(activity, activity->surveys_with_stall));
    double asked = survey_share(activity, activity->surveys_with_asker);
    if (storm->is_asked && recurs && asked >= DOUBTFUL_SHARE && cpu_share(activity) >= DOUBTFUL_SHARE)
        return arena_printf(arena, "Concurrent collections run %.0f%% of the time", 100 * asked);
    return NULL;
}

/* On a machine that is short of CPU, an ordinary collection or two can fill all the time that was watched. */
static bool is_stretched(struct examination *examination, const struct activity *activity, const struct storm *storm) {
    return activity->collector_cpu_seconds < DOUBTFUL_SHARE * activity->collector.seconds &&
           activity->collector.collections < MANY_COLLECTIONS && !activity->pause.is_collection && !storm->is_stall &&
           find_blame(examination, storm).cause == OUTRUN;
}

static void check_other_stops(struct examination *examination, const struct activity *activity) {
    struct arena *arena = examination->arena;
    double share = share_of(activity->stopped_seconds, activity->seconds);
    bool was_long = activity->pause.seconds > 0 && !activity->pause.is_collection;
    const char *operation = was_long && *activity->pause.cause ? activity->pause.cause : activity->stop_operation;
    const char *purpose = operation ? arena_printf(arena, ", for %s", operation) : "";
    if (!was_long && (share < STORM_SHARE || activity->seconds < SHORTEST_STORM_SECONDS)) {
        if (share >= NOTABLE_SHARE)
            check_note(examination->diagnosis, FINDING_SAFEPOINT,
                       share >= DOUBTFUL_SHARE ? CHECK_PARTLY_DONE : CHECK_CLEAR,
                       arena_printf(arena, "%.0f%% of the time went to safepoints%s", 100 * share, purpose));
        return;
    }
    struct finding *finding =
        finding_begin(examination, (struct finding){.kind = FINDING_SAFEPOINT,
                                                    .certainty = UNCHANGED,
                                                    .threads = examination->diagnosis->seen.dump.threads.count,
                                                    .key = UINT64_MAX,
                                                    .watched_seconds = activity->seconds + activity->pause.seconds,
                                                    .is_judged = true});
    finding->title =
        was_long ? arena_printf(arena, "A safepoint stopped the JVM for %.1f s%s", activity->pause.seconds, purpose)
                 : arena_printf(arena, "%.0f%% of the time goes to safepoints%s", 100 * share, purpose);
    finding->explanation = "No Java code runs during a safepoint. Dumps of threads or of the heap, and agents that "
                           "redefine classes, ask for them.";
    finding_advise(examination->diagnosis, finding,
                   "-Xlog:safepoint tells how long each took, and how much of that went to waiting for a thread.",
                   NULL);
}

void check_collections(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    struct arena *arena = examination->arena;
    const struct activity *activity = diagnosis->activity;
    if (!activity) {
        const struct java_thread *asker = find_asker(&diagnosis->seen.dump);
        check_note(diagnosis, FINDING_COLLECTION_STORM, CHECK_NOT_DONE, diagnosis_why_unwatched(diagnosis));
        if (asker)
            check_note(diagnosis, FINDING_COLLECTION_STORM, CHECK_NOT_DONE,
                       arena_printf(arena, "System.gc() is being called by %s", name_place(arena, asker)));
        return;
    }
    check_other_stops(examination, activity);
    struct storm storm = read_storm(examination, activity);
    const char *measure = word_measure(arena, activity, &storm);
    double share = pause_share(activity);
    if (measure && is_stretched(examination, activity, &storm))
        check_note(diagnosis, FINDING_COLLECTION_STORM, CHECK_PARTLY_DONE,
                   arena_printf(arena,
                                "%.0f%% of %.1f s, but the collector had only %.2f s of CPU, so the machine may "
                                "be overloaded or swapping",
                                100 * share, activity->seconds, activity->collector_cpu_seconds));
    else if (measure)
        report_storm(examination, &storm, measure);
    else
        check_note(diagnosis, FINDING_COLLECTION_STORM,
                   share >= DOUBTFUL_SHARE || storm.is_stall || activity->life_share >= DOUBTFUL_SHARE
                       ? CHECK_PARTLY_DONE
                       : CHECK_CLEAR,
                   arena_printf(arena, "%.0f%% of %.1f s%s%s", 100 * share, activity->seconds,
                                share >= NOTABLE_SHARE
                                    ? arena_printf(arena, ", caused by %s", find_blame(examination, &storm).cause)
                                    : "",
                                activity->life_share >= NOTABLE_SHARE / 10
                                    ? arena_printf(arena, "; %.0f%% since the start", 100 * activity->life_share)
                                    : ""));
}
