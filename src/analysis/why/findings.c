/* Putting findings together, and into order. */
#include "analysis/why/examination.h"
#include "analysis/wording.h"
#include "base/cstring.h"

enum {
    SHOWN_GROUPS = 3,
    MOST_UNSURE_NOTES = 2,
    MOST_EXHIBITS = 12
};

static const struct {
    const char *name, *subject;
    const char *scope; /* Where the subject promises more than the check covers. */
} kinds[FINDING_KINDS] = {
    [FINDING_CRASH] = {"crash", "a crash"},
    [FINDING_SAFEPOINT] = {"safepoint", "a thread holding up a safepoint"},
    [FINDING_FULL_HEAP] = {"full_heap", "a full heap"},
    [FINDING_DEADLOCK] =
        {"deadlock", "deadlocks",
         "among Java's locks, joins, futures, pools and queues and glibc's mutexes, not in a database"},
    [FINDING_CLASS_DEADLOCK] = {"class_deadlock", "class-initialization deadlocks"},
    [FINDING_ENDED_OWNER] = {"ended_owner", "locks whose owner has ended",
                             "among those that a thread waits for or that a field holds"},
    [FINDING_STARVED_EXECUTOR] = {"starved_executor", "executors whose workers are all stuck",
                                  "among those of the JDK, Tomcat, Jetty, Netty, OkHttp and Quartz"},
    [FINDING_NO_CARRIER] = {"no_carrier", "virtual threads without a carrier"},
    [FINDING_LOCK_QUEUE] = {"lock_queue", "many threads queued behind one owner"},
    [FINDING_EXHAUSTED_POOL] = {"exhausted_pool", "exhausted pools of connections",
                                "among those of HikariCP, Commons Pool, DBCP, Tomcat, c3p0 and Apache HttpClient"},
    [FINDING_NEVER_WOKEN] = {"never_woken", "latches and queues that nobody serves",
                             "among those of the JDK and Object.wait(), not in loops that poll"},
    [FINDING_COLLECTION_STORM] = {"collection_storm", "time lost to collections"},
    [FINDING_BURNING_THREAD] = {"burning_thread", "threads that burn a core in one call"},
    [FINDING_EXIT] = {"exit", "a JVM that cannot exit"},
    [FINDING_SILENT_PEER] = {"silent_peer", "peers that do not answer or read", "among those that a thread waits for"},
    [FINDING_BLOCKED_FILE] = {"blocked_file", "full pipes and files that do not answer"},
    [FINDING_CHILD_PROCESS] = {"child_process", "child processes that are stuck",
                               "among those that a thread waits for"},
    [FINDING_FILE_LOCK] = {"file_lock", "file locks that others keep"},
    [FINDING_UNANSWERED_CLIENTS] = {"unanswered_clients", "clients that get no answer",
                                    "among requests that lie unread, poll, sleep long or are suspended"},
    [FINDING_DESCRIPTORS] = {"descriptors", "descriptors near their limit"},
    [FINDING_CPU_THROTTLING] = {"cpu_throttling", "throttling by a CPU quota"},
    [FINDING_FULL_METASPACE] = {"full_metaspace", "full metaspace"},
    [FINDING_FULL_DIRECT_MEMORY] = {"full_direct_memory", "full direct memory"},
    [FINDING_FULL_CONTAINER] = {"full_container", "a cgroup at its memory limit"},
    [FINDING_FULL_CODE_CACHE] = {"full_code_cache", "a full code cache"},
    [FINDING_THREAD_LEAK] = {"thread_leak", "leaks of threads"},
    [FINDING_OUT_OF_MEMORY] = {"out_of_memory", "an OutOfMemoryError in the past"},
};

const char *finding_kind_name(enum finding_kind kind) {
    return kinds[kind].name;
}

const char *check_subject(enum finding_kind kind) {
    return kinds[kind].subject;
}

const char *check_scope(enum finding_kind kind) {
    return kinds[kind].scope;
}

const char *finding_caveat(struct diagnosis *diagnosis, const struct finding *finding) {
    struct arena *arena = &diagnosis->arena;
    if (finding->watched_seconds > 0)
        return arena_printf(arena, "This was watched for %.1f s, which cannot prove that it lasts.",
                            finding->watched_seconds);
    if (finding->certainty == UNCHANGED)
        return arena_printf(arena,
                            "A snapshot cannot prove that this lasts, but a second one %.1f s later showed the same.",
                            diagnosis->seconds_between);
    if (finding->certainty == RECURRING)
        return arena_printf(
            arena, "A second snapshot %.1f s later showed it with other threads: the program moves, but slowly.",
            diagnosis->seconds_between);
    return finding->certainty == CERTAIN ? NULL : "Seen once: a single snapshot cannot tell whether this lasts.";
}

const char *diagnosis_why_unwatched(const struct diagnosis *diagnosis) {
    return diagnosis->why_unwatched ?: "a file shows one instant; `jloupe why` on the running process would tell";
}

struct finding *finding_begin(struct examination *examination, struct finding finding) {
    struct diagnosis *diagnosis = examination->diagnosis;
    /* While objects move, a lock can seem to have the wrong owner. */
    if (examination->diagnosis->seen.is_collecting && finding.kind != FINDING_CRASH && !finding.is_judged)
        finding.certainty = MAX_OF(finding.certainty, SEEN_ONCE);
    if (diagnosis->seen.is_staggered && finding.certainty == CERTAIN) {
        finding.certainty = SEEN_ONCE;
        finding.is_judged = false;
    }
    finding.key = hash_word(finding.key) + 2 * finding.kind + (finding.certainty == CERTAIN);
    size_t known = (size_t)map_get(&examination->finding_by_key, finding.key);
    if (known) {
        struct finding *first = &diagnosis->findings.items[known - 1];
        first->similar++;
        first->threads += finding.threads;
        first->identity += finding.identity;
        first->is_guess &= finding.is_guess;
        return NULL;
    }
    VECTOR_PUSH(&diagnosis->findings, finding);
    map_put(&examination->finding_by_key, finding.key, (void *)diagnosis->findings.count);
    return VECTOR_LAST(&diagnosis->findings);
}

void check_note_suspect(struct diagnosis *diagnosis, const struct suspect *suspect) {
    const char *reason = suspect->verdict == VERDICT_PASSES     ? "what looked like one ended by itself"
                         : suspect->verdict == VERDICT_NONE_YET ? "one snapshot cannot tell this from a wait that ends"
                                                                : "this was seen neither to end nor to stand still";
    const char *note = diagnosis->checks[suspect->kind].note;
    diagnosis->has_suspect |= suspect->verdict != VERDICT_PASSES;
    if (!note || !strstr(note, reason))
        check_note(diagnosis, suspect->kind, suspect->verdict == VERDICT_PASSES ? CHECK_CLEAR : CHECK_PARTLY_DONE,
                   arena_printf(&diagnosis->arena, "%s (%s)", reason, suspect->description));
}

void check_note_unsure(struct examination *examination, enum finding_kind kind, const char *description) {
    struct diagnosis *diagnosis = examination->diagnosis;
    diagnosis->has_suspect = true;
    if (examination->unsure_notes[kind]++ < MOST_UNSURE_NOTES)
        check_note(diagnosis, kind, CHECK_PARTLY_DONE,
                   arena_printf(examination->arena, "%s (%s)",
                                diagnosis->seconds_between ? "this may only be slow"
                                                           : "one snapshot cannot tell whether this lasts",
                                description));
}

bool finding_weigh(struct examination *examination, struct suspect *suspect, struct finding *finding, bool is_telling,
                   const char *description) {
    enum verdict verdict = suspect->verdict;
    suspect->kind = finding->kind;
    suspect->description = description;
    finding->is_judged = true;
    finding->certainty = verdict == VERDICT_NONE_YET ? SEEN_ONCE : UNCHANGED;
    finding->key += verdict;
    bool is_finding =
        verdict == VERDICT_SAME_WAIT || verdict == VERDICT_RETRIED || (verdict == VERDICT_NONE_YET && is_telling);
    if (!is_finding)
        check_note_suspect(examination->diagnosis, suspect);
    return is_finding;
}

void finding_add_thread(struct finding *finding, const struct java_thread *thread, const char *role) {
    VECTOR_PUSH(&finding->witnesses, {.role = role, .shares_stack = true});
    VECTOR_PUSH(&VECTOR_LAST(&finding->witnesses)->threads, thread);
}

static const char *describe_group(struct examination *examination, const thread_list *threads) {
    const struct wait *first = wait_of(examination->graph, threads->items[0]);
    if (!first->thing || (!first->owner && (first->is_idle || first->kind == WAIT_OUTSIDE)))
        return phrase_activity(examination->arena, threads->items[0]);
    VECTOR_EACH (thread, threads) {
        if (wait_of(examination->graph, *thread)->owner != first->owner)
            return arena_printf(examination->arena, "waiting for %s", phrase_thing(examination->arena, first->thing));
    }
    return phrase_wait(examination->arena, first);
}

void finding_add_groups(struct examination *examination, struct finding *finding, const thread_list *threads,
                        const char *role) {
    stack_group_list groups = {0};
    stack_groups_build(threads, GROUP_BY_PLACE, &groups);
    struct witness rest = {.role = "with other stacks"};
    VECTOR_EACH (group, &groups) {
        if (group < groups.items + SHOWN_GROUPS) {
            VECTOR_PUSH(&finding->witnesses,
                        {role ? role : describe_group(examination, &group->threads), group->threads, true});
            group->threads = (thread_list){0};
        }
        VECTOR_EACH (thread, &group->threads)
            VECTOR_PUSH(&rest.threads, *thread);
    }
    if (rest.threads.count)
        VECTOR_PUSH(&finding->witnesses, rest);
    stack_groups_free(&groups);
}

static const char *name_class(struct arena *arena, const struct thing *thing) {
    if (thing->mirrored || !thing->klass->is_array)
        return thing->mirrored ? arena_printf(arena, "class %s", thing->mirrored->name) : thing->klass->name;
    struct buffer text = {0};
    add_class_name(&text, thing->klass->name, -1);
    const char *name = arena_copy_string(arena, buffer_string(&text));
    buffer_free(&text);
    return name;
}

void finding_add_thing(struct examination *examination, struct finding *finding, const struct thing *thing) {
    struct arena *arena = examination->arena;
    VECTOR_EACH (exhibit, &finding->exhibits) {
        if (exhibit->address == thing->object)
            return;
    }
    if (!thing->object || !thing->klass || thing->kind == WAIT_JOIN || finding->exhibits.count == MOST_EXHIBITS)
        return;
    const char *role = thing->owner                                       ? phrase_holders(arena, thing)
                       : thing->ended_owner && thing->kind != WAIT_SIGNAL ? "never released"
                                                                          : "waited for";
    VECTOR_PUSH(&finding->exhibits, {.role = role, .description = name_class(arena, thing), .address = thing->object});
}

/* As a shell takes it. */
static const char *target_operand(struct arena *arena, const struct jvm_facts *jvm) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:+,=@%-";
    if (!jvm->file)
        return arena_printf(arena, "%d", jvm->process_id);
    if (!jvm->file[strspn(jvm->file, plain)])
        return jvm->file;
    struct buffer quoted = {0};
    for (const char *next = jvm->file; *next; next++)
        buffer_append(&quoted, *next == '\'' ? "'\\''" : next, *next == '\'' ? 4 : 1);
    const char *operand = arena_printf(arena, "'%s'", buffer_string(&quoted));
    buffer_free(&quoted);
    return operand;
}

void finding_advise(struct diagnosis *diagnosis, struct finding *finding, const char *text, const char *arguments) {
    struct arena *arena = &diagnosis->arena;
    const char *place = arguments ? strstr(arguments, "%s") : NULL;
    if (place && diagnosis->seen.has_only_stacks &&
        (!string_starts_with(arguments, "stack") || strstr(arguments, "--locals")))
        return;
    VECTOR_PUSH(&finding->advice,
                {text, place ? arena_printf(arena, "jloupe %.*s%s%s", (int)(place - arguments), arguments,
                                            target_operand(arena, diagnosis->jvm), place + 2)
                             : NULL});
}

void finding_free(struct finding *finding) {
    VECTOR_EACH (witness, &finding->witnesses)
        VECTOR_FREE(&witness->threads);
    VECTOR_FREE(&finding->witnesses);
    VECTOR_FREE(&finding->exhibits);
    VECTOR_FREE(&finding->advice);
}

/* What stops the whole JVM comes first, then what will not pass, then what holds up the most threads. The past comes
 * last. */
static int compare_findings(const void *a, const void *b) {
    const struct finding *first = a, *second = b;
    int order = COMPARE(first->kind == FINDING_OUT_OF_MEMORY, second->kind == FINDING_OUT_OF_MEMORY);
    order = order ? order : COMPARE(MIN_OF(first->kind, FINDING_DEADLOCK), MIN_OF(second->kind, FINDING_DEADLOCK));
    order = order ? order : COMPARE(first->certainty != CERTAIN, second->certainty != CERTAIN);
    order = order ? order : COMPARE(second->threads, first->threads);
    order = order ? order : COMPARE(first->kind, second->kind);
    return order ? order : COMPARE(first->key, second->key);
}

void findings_rank(struct diagnosis *diagnosis) {
    VECTOR_SORT(&diagnosis->findings, compare_findings);
    VECTOR_EACH (finding, &diagnosis->findings)
        diagnosis->checks[finding->kind].result = CHECK_FOUND;
}

void check_note(struct diagnosis *diagnosis, enum finding_kind kind, enum check_result result, const char *note) {
    struct check *check = &diagnosis->checks[kind];
    if (check->result != CHECK_FOUND)
        check->result = MAX_OF(check->result, result);
    if (!check->note || !strstr(check->note, note))
        check->note = check->note ? arena_printf(&diagnosis->arena, "%s; %s", check->note, note) : note;
}

void check_note_consequence(struct diagnosis *diagnosis, enum finding_kind kind, const char *description) {
    struct check *check = &diagnosis->checks[kind];
    if (check_is_denied(check))
        *check = (struct check){CHECK_CLEAR,
                                arena_printf(&diagnosis->arena, "as a part of a finding (%s)", description), true};
}

void check_note_lack(struct diagnosis *diagnosis, enum finding_kind kind, const char *usual) {
    const char *file = diagnosis->jvm->file_kind;
    check_note(diagnosis, kind, CHECK_NOT_DONE,
               file ? arena_printf(&diagnosis->arena, "a %s does not tell, but the process or a core would", file)
                    : usual);
}
