#include "analysis/why/diagnosis.h"

#include "analysis/why/examination.h"
#include "hotspot/threads/virtual_threads.h"

struct variables {
    uint64_t crash;
    struct safepoint_variables safepoint;
    struct heap_use_variables heap;
};

static void read_paused(struct examination *examination, const struct variables *variables) {
    struct diagnosis *diagnosis = examination->diagnosis;
    struct vm *vm = examination->vm;
    crash_read(vm, variables->crash, &diagnosis->crash);
    thread_dump_read(vm, (struct thread_dump_options){.fault = diagnosis->crash.fault}, &diagnosis->dump);
    wait_graph_read(vm, &diagnosis->dump, &diagnosis->graph);
    executors_read(examination);
    carriers_read(examination);
    wait_graph_trace(&diagnosis->graph);
    suspects_read(vm, &diagnosis->graph, examination->suspects);
    examination->is_collecting = vm->is_collecting;
    examination->can_see_safepoints = variables->safepoint.state;
    examination->safepoint = safepoint_read(vm, variables->safepoint);
    if (examination->safepoint.is_awaited || examination->safepoint.operation)
        safepoint_list_late(vm, &diagnosis->dump, &examination->late);
    diagnosis->heap = heap_use_read(vm, variables->heap);
}

static void note_lost_variables(struct diagnosis *diagnosis) {
    check_note(diagnosis, FINDING_CRASH, CHECK_PARTLY_DONE, "the JVM's record of its fatal error is lost");
    check_note(diagnosis, FINDING_SAFEPOINT, CHECK_NOT_DONE, "the JVM's own variables are lost");
    check_note(diagnosis, FINDING_FULL_HEAP, CHECK_PARTLY_DONE, "its count of OutOfMemoryErrors is lost");
}

static void note_unread_threads(struct examination *examination) {
    struct diagnosis *diagnosis = examination->diagnosis;
    if (!examination->vm->warnings->is_partial)
        return;
    for (enum finding_kind kind = FINDING_DEADLOCK; kind < FINDING_KINDS; kind++) {
        if (diagnosis->checks[kind].result != CHECK_NOT_APPLICABLE)
            check_note(diagnosis, kind, CHECK_PARTLY_DONE, "not everything could be read; see the warnings");
    }
}

/* `earlier` is NULL in the first look. */
static struct error *look(struct vm *vm, const struct variables *variables, struct suspects *earlier,
                          struct suspects *suspects, struct diagnosis *out) {
    *out = (struct diagnosis){.vm = vm};
    struct examination examination = {
        .diagnosis = out, .vm = vm, .arena = &out->arena, .graph = &out->graph, .suspects = suspects};
    virtual_threads_prepare(vm);
    TRY(vm_pause(vm));
    read_paused(&examination, variables);
    struct error *error = vm_resume(vm);
    locations_name_native(vm);
    if (earlier)
        suspects_judge(earlier, suspects, &out->dump);

    check_crash(&examination);
    check_cycles(&examination);
    check_ownerless(&examination);
    check_executors(&examination);
    check_carriers(&examination);
    check_queues(&examination);
    check_safepoint(&examination);
    check_heap_use(out);
    note_unread_threads(&examination);
    if (vm->salvage)
        note_lost_variables(out);

    VECTOR_EACH (pool, &examination.pools)
        VECTOR_FREE(&pool->workers);
    VECTOR_FREE(&examination.pools);
    VECTOR_FREE(&examination.late);
    VECTOR_FREE(&examination.carriers);
    map_free(&examination.finding_by_key);
    map_free(&examination.explained);
    if (error || out->dump.threads.count || out->findings.count)
        return error;
    return error_new(ERROR_FAILED,
                     "no Java thread can be read in %s; the JVM was starting or exiting, or its memory is missing",
                     vm->target->name);
}

static void note_unreported(struct diagnosis *diagnosis, const struct finding *finding, const char *reason) {
    const char *note = diagnosis->checks[finding->kind].note;
    if (!note || !strstr(note, reason))
        check_note(diagnosis, finding->kind, diagnosis->seconds_between ? CHECK_CLEAR : CHECK_PARTLY_DONE,
                   arena_printf(&diagnosis->arena, "%s (%s)", reason, finding->title));
}

/* Keeps what could pass only if the earlier look, if there was one, showed it too. */
static void settle(struct diagnosis *diagnosis, const struct diagnosis *earlier) {
    struct map unconfirmed = {0};
    VECTOR_EACH (finding, &earlier->findings) {
        if (!finding->is_judged)
            map_put(&unconfirmed, finding->key, finding);
    }
    size_t kept = 0;
    VECTOR_EACH (finding, &diagnosis->findings) {
        const struct finding *before = map_remove(&unconfirmed, finding->key);
        if (before && finding->is_guess && before->heart != finding->heart) {
            note_unreported(diagnosis, finding, "it looked like one, but work went on between two snapshots");
            finding_free(finding);
            continue;
        }
        if (before && finding->certainty != CERTAIN) {
            finding->certainty = before->heart == finding->heart ? UNCHANGED : RECURRING;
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

static bool wants_second_look(const struct diagnosis *diagnosis) {
    return (has_finding(diagnosis, false) || diagnosis->has_suspect) && diagnosis->crash.kind == CRASH_NONE &&
           target_can_run(diagnosis->vm->target);
}

/* Moves the first look from `diagnosis` to `earlier`, of which only the texts and the findings' keys stay usable. */
static void look_again(const struct variables *variables, struct suspects *suspects, double wait_seconds,
                       struct diagnosis *diagnosis, struct diagnosis *earlier) {
    struct vm *vm = diagnosis->vm;
    struct suspects later = {0};
    suspects_watch(vm, suspects, wait_seconds, !has_finding(diagnosis, true));
    *earlier = *diagnosis;
    struct error *error = look(vm, variables, suspects, &later, diagnosis);
    suspects_free(&later);
    if (!error) {
        diagnosis->seconds_between = suspects->watched_seconds;
        VECTOR_EACH (suspect, &suspects->all) {
            if (suspect->description && !suspect->is_seen_again)
                check_note_suspect(diagnosis, suspect);
        }
        return;
    }
    warn_remark(vm->warnings, "there was no second snapshot: %s", error->message);
    error_free(error);
    diagnosis_free(diagnosis);
    *diagnosis = *earlier;
    /* The process has most likely gone on to its end. */
    VECTOR_EACH (finding, &diagnosis->findings)
        finding->certainty = finding->certainty == CERTAIN ? CERTAIN : SEEN_WEAKLY;
    *earlier = (struct diagnosis){0};
}

struct error *diagnosis_make(struct vm *vm, double wait_seconds, struct diagnosis *out) {
    struct variables variables = {crash_find_variable(vm), safepoint_find_variables(vm), heap_use_find_variables(vm)};
    struct diagnosis earlier = {0};
    struct suspects suspects = {0};
    struct error *error = look(vm, &variables, NULL, &suspects, out);
    if (!error && wait_seconds > 0 && wants_second_look(out))
        look_again(&variables, &suspects, wait_seconds, out, &earlier);
    settle(out, &earlier);
    suspects_free(&suspects);
    diagnosis_free(&earlier);
    return error;
}

void diagnosis_free(struct diagnosis *diagnosis) {
    VECTOR_EACH (finding, &diagnosis->findings)
        finding_free(finding);
    VECTOR_FREE(&diagnosis->findings);
    wait_graph_free(&diagnosis->graph);
    thread_dump_free(&diagnosis->dump);
    arena_free(&diagnosis->arena);
}
