#include "analysis/why/diagnosis.h"

#include "analysis/waits/heap_reading.h"
#include "analysis/waits/motion.h"
#include "analysis/waits/signals/stocks.h"
#include "analysis/waits/source.h"
#include "analysis/why/examination.h"
#include "analysis/why/growth.h"
#include "base/cstring.h"

/* Of the longest watch: just under twice the usual one, or one and a half times if the heap is yet to be read. */
static const double PATIENT_SHARE = 0.19, HURRIED_SHARE = 0.14;

static void note_lost_variables(struct diagnosis *diagnosis) {
    check_note(diagnosis, FINDING_CRASH, CHECK_PARTLY_DONE, "the JVM's record of its fatal error is lost");
    check_note(diagnosis, FINDING_SAFEPOINT, CHECK_NOT_DONE, "the JVM's own variables are lost");
}

static void note_unread_threads(struct diagnosis *diagnosis) {
    const struct observation *seen = &diagnosis->seen;
    if (!seen->dump.lacks_threads && !seen->dump.lacks_frames && !seen->lacks_objects && !seen->is_collecting)
        return;
    for (enum finding_kind kind = FINDING_DEADLOCK; kind <= FINDING_EXIT; kind++) {
        if (diagnosis->checks[kind].result != CHECK_NOT_APPLICABLE)
            check_note(diagnosis, kind, CHECK_PARTLY_DONE, "not everything could be read; see the warnings");
    }
}

/* Only a blocked thread can be waiting for a monitor. One that waits for a class looks as if it ran. */
static void note_unseen_monitors(struct diagnosis *diagnosis) {
    size_t blocked = 0, initializing = 0;
    VECTOR_EACH (thread, &diagnosis->seen.dump.threads) {
        blocked += thread->status == STATUS_BLOCKED;
        bool is_initializing = false;
        for (size_t i = 0; i < thread->stack->count; i++)
            is_initializing |= string_equals(thread->stack->frames[i].location->method->name, "<clinit>");
        initializing += is_initializing;
    }
    if (initializing > 1)
        check_note(diagnosis, FINDING_CLASS_DEADLOCK, CHECK_PARTLY_DONE,
                   arena_printf(&diagnosis->arena,
                                "%zu threads are in static initializers, and a %s does not tell whether they wait for "
                                "each other, but a thread dump or a core would",
                                initializing, diagnosis->jvm->file_kind));
    else if (initializing)
        check_note_lack(diagnosis, FINDING_CLASS_DEADLOCK, NULL);
    if (!blocked)
        return;
    const char *note = arena_printf(&diagnosis->arena,
                                    "a %s does not tell who holds the monitors that block %s, but a thread dump or a "
                                    "core would",
                                    diagnosis->jvm->file_kind, phrase_count(&diagnosis->arena, blocked, "thread"));
    check_note(diagnosis, FINDING_DEADLOCK, CHECK_PARTLY_DONE, note);
    check_note(diagnosis, FINDING_LOCK_QUEUE, CHECK_PARTLY_DONE, note);
}

static void note_limits_of_file(struct diagnosis *diagnosis) {
    check_note_lack(diagnosis, FINDING_CRASH, NULL);
    check_note_lack(diagnosis, FINDING_SAFEPOINT, NULL);
    if (diagnosis->seen.dump.lacks_monitors)
        note_unseen_monitors(diagnosis);
}

static void start_examination(struct diagnosis *diagnosis) {
    struct arena *arena = &diagnosis->arena;
    diagnosis->examination = ARENA_NEW(arena, struct examination);
    *diagnosis->examination = (struct examination){.diagnosis = diagnosis,
                                                   .jvm = diagnosis->jvm,
                                                   .arena = arena,
                                                   .graph = &diagnosis->graph,
                                                   .suspects = ARENA_NEW(arena, struct suspects)};
}

static void free_examination(struct examination *examination) {
    VECTOR_FREE(&examination->carriers);
    VECTOR_FREE(&examination->keepers);
    VECTOR_FREE(&examination->requests);
    map_free(&examination->finding_by_key);
    map_free(&examination->explained);
    map_free(&examination->leaked_descriptors);
    suspects_free(examination->suspects);
}

struct diagnosis *diagnosis_new(const struct jvm_facts *jvm) {
    struct diagnosis *diagnosis = memory_allocate(1, sizeof *diagnosis);
    diagnosis->jvm = jvm;
    start_examination(diagnosis);
    return diagnosis;
}

void diagnosis_inspect(void *context, struct inspector *inspector) {
    struct diagnosis *diagnosis = context;
    /* An earlier call was for a reading that did not count. */
    free_examination(diagnosis->examination);
    wait_graph_free(&diagnosis->graph);
    start_examination(diagnosis);
    struct examination *examination = diagnosis->examination;
    examination->inspector = inspector;
    examination->has_objects = inspector->objects;
    diagnosis->seen.surroundings = &diagnosis->surroundings;
    wait_graph_start(&diagnosis->graph, &diagnosis->seen.dump, &diagnosis->arena);
    wait_graph_read(&diagnosis->graph, inspector, &diagnosis->seen, NULL);
    wait_graph_trace(&diagnosis->graph);
    motion_mark(&diagnosis->graph, inspector);
    carriers_read(examination);
    keepers_read(examination);
    netty_count_read(examination);
    requests_read(examination);
    examination->has_thread_died = inspector->has_thread_died && inspector->has_thread_died(inspector);
    suspects_read(inspector, &diagnosis->graph, examination->suspects);
    examination->inspector = NULL;
}

static void note_vanished_suspects(struct diagnosis *diagnosis, const struct suspects *earlier) {
    VECTOR_EACH (suspect, &earlier->all) {
        if (suspect->description && !suspect->is_seen_again)
            check_note_suspect(diagnosis, suspect);
    }
}

void diagnosis_compare(struct diagnosis *diagnosis, struct diagnosis *earlier, double seconds) {
    diagnosis->seconds_between = earlier->examination->suspects->watched_seconds = seconds;
    motion_compare(&earlier->graph, &diagnosis->graph, seconds);
    growth_compare(diagnosis, earlier);
    stocks_compare(&earlier->graph, &diagnosis->graph);
    suspects_judge(earlier->examination->suspects, diagnosis->examination->suspects, &diagnosis->seen.dump);
}

static bool has_finding_of(const struct diagnosis *diagnosis, enum finding_kind kind) {
    VECTOR_EACH (finding, &diagnosis->findings) {
        if (finding->kind == kind && finding->certainty != SEEN_WEAKLY)
            return true;
    }
    return false;
}

/* What a check has found or suspects says more than that it could not be done in full. */
static void note_gap(struct diagnosis *diagnosis, enum finding_kind kind, const char *reason) {
    if (!has_finding_of(diagnosis, kind) && diagnosis->checks[kind].result == CHECK_CLEAR)
        check_note(diagnosis, kind, CHECK_NOT_DONE, reason);
}

/* The checks that rest on each kind of wait. */
static void note_unread_waits(struct diagnosis *diagnosis) {
    static const struct {
        enum wait_kind kind;
        enum finding_kind first, last;
    } checks[] = {
        {WAIT_LOCK, FINDING_DEADLOCK, FINDING_DEADLOCK},
        {WAIT_CLASS, FINDING_CLASS_DEADLOCK, FINDING_CLASS_DEADLOCK},
        {WAIT_WORKER, FINDING_STARVED_EXECUTOR, FINDING_STARVED_EXECUTOR},
        {WAIT_LOAN, FINDING_EXHAUSTED_POOL, FINDING_EXHAUSTED_POOL},
        {WAIT_SIGNAL, FINDING_NEVER_WOKEN, FINDING_NEVER_WOKEN},
        {WAIT_FUTURE, FINDING_NEVER_WOKEN, FINDING_NEVER_WOKEN},
        {WAIT_OUTSIDE, FINDING_SILENT_PEER, FINDING_FILE_LOCK},
    };
    const struct wait_graph *graph = &diagnosis->graph;
    for (size_t i = 0; i < COUNT_OF(checks); i++) {
        const char *unchecked = graph->unchecked[checks[i].kind], *doubt = graph->doubts[checks[i].kind];
        if (doubt && !(unchecked && has_finding_of(diagnosis, checks[i].first)))
            check_note(diagnosis, checks[i].first, CHECK_PARTLY_DONE, doubt);
        for (enum finding_kind kind = checks[i].first; unchecked && kind <= checks[i].last; kind++)
            note_gap(diagnosis, kind, unchecked);
    }
    if (graph->dump->lacks_locks && diagnosis->seen.has_only_stacks) {
        static const char reason[] = "this dump has no locks; `jstack -l PID` shows them";
        note_gap(diagnosis, FINDING_DEADLOCK, reason);
        note_gap(diagnosis, FINDING_LOCK_QUEUE, reason);
    }
    if (diagnosis->seen.is_staggered) {
        static const char reason[] = "Thread.dump_to_file does not show this; `jstack -l PID` does";
        note_gap(diagnosis, FINDING_CLASS_DEADLOCK, reason);
        note_gap(diagnosis, FINDING_EXIT, reason);
    }
    if (graph->unchecked[WAIT_READERS]) {
        note_gap(diagnosis, FINDING_DEADLOCK,
                 "no circle of monitors or exclusive locks shows; a process, a capture or a core would tell of others");
        note_gap(diagnosis, FINDING_ENDED_OWNER, graph->unchecked[WAIT_READERS]);
        note_gap(diagnosis, FINDING_NO_CARRIER, graph->unchecked[WAIT_READERS]);
    }
}

bool diagnosis_wants_waits_in_heap(const struct diagnosis *diagnosis) {
    return diagnosis->seen.crash.kind == CRASH_NONE && wait_graph_wants_heap(&diagnosis->graph);
}

void diagnosis_add_waits_in_heap(struct diagnosis *diagnosis, struct heap *heap) {
    wait_graph_add_heap(&diagnosis->graph, heap);
}

void diagnosis_skip_waits_in_heap(struct diagnosis *diagnosis, const char *reason) {
    VECTOR_EACH (thing, &diagnosis->graph.things) {
        if ((*thing)->wants_heap && (*thing)->motion != MOTION_MOVED)
            check_note(diagnosis, (*thing)->finding, CHECK_PARTLY_DONE,
                       arena_printf(&diagnosis->arena, "the heap could tell more, but %s", reason));
    }
}

static void forget_findings(struct diagnosis *diagnosis) {
    struct examination *examination = diagnosis->examination;
    VECTOR_EACH (finding, &diagnosis->findings)
        finding_free(finding);
    VECTOR_FREE(&diagnosis->findings);
    memset(diagnosis->checks, 0, sizeof diagnosis->checks);
    memset(examination->unsure_notes, 0, sizeof examination->unsure_notes);
    diagnosis->has_suspect = false;
    map_free(&examination->finding_by_key);
    map_free(&examination->explained);
    map_free(&examination->leaked_descriptors);
}

static bool rests_on_late_reading(const struct wait_graph *graph) {
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        if (wait->is_doomed && wait->owner != thread && thing_is_read_late(wait->thing))
            return true;
    }
    return false;
}

void diagnosis_examine(struct diagnosis *diagnosis, const struct diagnosis *earlier) {
    struct examination *examination = diagnosis->examination;
    forget_findings(diagnosis);
    wait_graph_trace(&diagnosis->graph);
    check_crash(examination);
    check_cycles(examination);
    check_ownerless(examination);
    check_carriers(examination);
    check_burning(examination);
    check_roots(examination);
    check_unawaited(examination);
    check_queues(examination);
    check_stocks(examination);
    check_workers(examination);
    check_clients(examination);
    check_overload(examination);
    check_exit(examination);
    note_unread_waits(diagnosis);
    check_safepoint(examination);
    check_collections(examination);
    check_descriptors(examination);
    check_throttling(examination, earlier);
    note_unread_threads(diagnosis);
    if (diagnosis->jvm->file_kind)
        note_limits_of_file(diagnosis);
    if (diagnosis->jvm->has_lost_variables)
        note_lost_variables(diagnosis);
    diagnosis->wants_time |= wait_graph_wants_heap(&diagnosis->graph) || rests_on_late_reading(&diagnosis->graph);
    if (earlier)
        note_vanished_suspects(diagnosis, earlier->examination->suspects);
}

static void note_unreported(struct diagnosis *diagnosis, const struct finding *finding, const char *reason) {
    const char *note = diagnosis->checks[finding->kind].note;
    if (!note || !strstr(note, reason))
        check_note(diagnosis, finding->kind, diagnosis->seconds_between ? CHECK_CLEAR : CHECK_PARTLY_DONE,
                   arena_printf(&diagnosis->arena, "%s (%s)", reason, finding->title));
}

void diagnosis_conclude(struct diagnosis *diagnosis, const struct diagnosis *earlier) {
    struct map unconfirmed = {0};
    for (size_t i = 0; earlier && i < earlier->findings.count; i++) {
        struct finding *finding = &earlier->findings.items[i];
        if (!finding->is_judged)
            map_put(&unconfirmed, finding->key, finding);
    }
    size_t kept = 0;
    VECTOR_EACH (finding, &diagnosis->findings) {
        const struct finding *before = map_remove(&unconfirmed, finding->key);
        if (before && finding->is_guess && before->identity != finding->identity) {
            note_unreported(diagnosis, finding, "it looked like one, but work went on between two snapshots");
            finding_free(finding);
            continue;
        }
        if (before && finding->certainty != CERTAIN) {
            finding->certainty = before->identity == finding->identity ? UNCHANGED : RECURRING;
        } else if (finding->certainty >= (diagnosis->seconds_between ? SEEN_ONCE : SEEN_WEAKLY)) {
            note_unreported(diagnosis, finding,
                            diagnosis->seconds_between ? "only the second of two snapshots showed one"
                                                       : "one snapshot cannot tell this from normal work");
            finding_free(finding);
            continue;
        }
        diagnosis->findings.items[kept++] = *finding;
    }
    diagnosis->findings.count = kept;
    MAP_EACH (entry, &unconfirmed)
        note_unreported(diagnosis, entry->value, "the first snapshot showed one, which passed");
    map_free(&unconfirmed);
    findings_rank(diagnosis);
}

static bool has_finding(const struct diagnosis *diagnosis, bool is_certain) {
    VECTOR_EACH (finding, &diagnosis->findings) {
        if ((finding->certainty == CERTAIN) == is_certain)
            return true;
    }
    return false;
}

bool diagnosis_wants_second_look(const struct diagnosis *diagnosis) {
    return (has_finding(diagnosis, false) || diagnosis->has_suspect || diagnosis->wants_time) &&
           diagnosis->seen.crash.kind == CRASH_NONE;
}

static bool sample(void *context, struct probe *probe) {
    struct diagnosis *diagnosis = context;
    bool watches_stock = stocks_sample(&diagnosis->graph, probe);
    return suspects_sample(diagnosis->examination->suspects, probe) || watches_stock;
}

/* What is certain is not kept waiting for what is not. */
static bool wants_more(void *context, struct probe *probe, double seconds, double limit) {
    const struct diagnosis *diagnosis = context;
    const struct examination *examination = diagnosis->examination;
    double share = wait_graph_wants_heap(&diagnosis->graph) ? HURRIED_SHARE : PATIENT_SHARE;
    return !has_finding(diagnosis, true) &&
           (seconds < examination->watch_seconds || (examination->needs_patience && seconds < limit * share) ||
            suspects_may_yet_pass(examination->suspects, probe, seconds, limit));
}

struct watcher diagnosis_watcher(struct diagnosis *diagnosis) {
    return (struct watcher){sample, wants_more, diagnosis};
}

void diagnosis_doubt(struct diagnosis *diagnosis) {
    VECTOR_EACH (finding, &diagnosis->findings)
        finding->certainty = finding->certainty == CERTAIN ? CERTAIN : SEEN_WEAKLY;
}

void diagnosis_free(struct diagnosis *diagnosis) {
    if (!diagnosis)
        return;
    VECTOR_EACH (finding, &diagnosis->findings)
        finding_free(finding);
    VECTOR_FREE(&diagnosis->findings);
    free_examination(diagnosis->examination);
    wait_graph_free(&diagnosis->graph);
    activity_free(diagnosis->activity);
    course_free(&diagnosis->course);
    observation_free(&diagnosis->seen);
    surroundings_free(&diagnosis->surroundings);
    arena_free(&diagnosis->arena);
    free(diagnosis);
}
