/* The OutOfMemoryErrors that a JVM has thrown, and what each was for. */
#include "analysis/why/limits.h"
#include "base/cstring.h"

enum {
    MOST_EXAMINED = 1000,
    FULL_CLASS_SPACE_PERCENT = 97
};

static const struct {
    const char *cause, *advice;
    enum finding_kind limit; /* The finding that tells whether it is short still; or its own kind. */
} shortages[SHORTAGES] = {
    [SHORT_OF_HEAP] = {"the heap", "Look for work that needs much memory at once, or raise -Xmx.", FINDING_FULL_HEAP},
    [SHORT_OF_METASPACE] = {"metaspace", "Look for code that makes classes, or raise -XX:MaxMetaspaceSize.",
                            FINDING_FULL_METASPACE},
    [SHORT_OF_CLASS_SPACE] = {"class space", "Look for code that makes classes, or raise -XX:CompressedClassSpaceSize.",
                              FINDING_FULL_METASPACE},
    [SHORT_OF_DIRECT_MEMORY] = {"direct memory", "Look for large or kept buffers, or raise -XX:MaxDirectMemorySize.",
                                FINDING_FULL_DIRECT_MEMORY},
    [SHORT_OF_THREADS] = {"a thread", "Bound the pools, or raise the container's pids limit or `ulimit -u`.",
                          FINDING_THREAD_LEAK},
    [SHORT_OF_NATIVE_MEMORY] = {"native memory", "Look for a large allocation outside the heap, and at `ulimit -v`.",
                                FINDING_OUT_OF_MEMORY},
    [SHORT_OF_ARRAY_LENGTH] = {"an array that is too long",
                               "Look for a size that is taken from input, or a buffer that grows to 2 GiB.",
                               FINDING_OUT_OF_MEMORY},
};

/* SHORTAGES for a message that is not the JDK's or Netty's. */
static enum shortage shortage_of(const char *message) {
    static const struct {
        const char *words;
        enum shortage shortage;
    } signs[] = {{"Java heap space", SHORT_OF_HEAP},
                 {"GC overhead", SHORT_OF_HEAP},
                 {"Metaspace", SHORT_OF_METASPACE},
                 {"class space", SHORT_OF_CLASS_SPACE},
                 {"irect buffer memory", SHORT_OF_DIRECT_MEMORY},
                 {"of direct memory", SHORT_OF_DIRECT_MEMORY},
                 {"native thread", SHORT_OF_THREADS},
                 {"Unable to allocate", SHORT_OF_NATIVE_MEMORY},
                 {"in CodeCache", SHORT_OF_NATIVE_MEMORY},
                 {"Map failed", SHORT_OF_NATIVE_MEMORY},
                 {"C heap space", SHORT_OF_NATIVE_MEMORY},
                 {"array size", SHORT_OF_ARRAY_LENGTH},
                 {"array length", SHORT_OF_ARRAY_LENGTH},
                 {"Required length exceeds", SHORT_OF_ARRAY_LENGTH}};
    for (size_t i = 0; i < COUNT_OF(signs); i++) {
        if (strstr(message, signs[i].words))
            return signs[i].shortage;
    }
    return SHORTAGES;
}

static void prove(struct limit_survey *survey, enum shortage shortage, const char *message, double seconds) {
    struct shortages *found = &survey->shortages;
    if (shortage == SHORTAGES)
        return;
    found->is_proved[shortage] = true;
    found->seconds[shortage] = MAX_OF(found->seconds[shortage], seconds);
    if (message)
        found->messages[shortage] =
            arena_copy_string(survey->arena, phrase_shortened(survey->arena, message, LONGEST_SHOWN_NAME));
}

/* Of the errors that the JVM keeps ready, some have a message and the others room for a stack. A thrown one has both.
 */
static void prove_by_objects(struct limit_survey *survey) {
    struct objects *objects = survey->known->heap->objects;
    word_list errors = {0};
    ownership_list_instances(survey->known->ownership, "java.lang.OutOfMemoryError", &errors);
    for (size_t i = 0; i < MIN_OF(errors.count, MOST_EXAMINED); i++) {
        const char *message = objects_string(objects, objects_get(objects, errors.items[i], "detailMessage"));
        if (message && objects_get(objects, errors.items[i], "backtrace"))
            prove(survey, shortage_of(message), message, 0);
    }
    VECTOR_FREE(&errors);
}

/* The log does not tell the two apart. */
static enum shortage metaspace_or_class_space(const struct diagnosis *diagnosis) {
    const struct area_use *all = &diagnosis->memory.metaspace, *classes = &diagnosis->memory.class_space;
    if (diagnosis->errors.for_class_space || diagnosis->errors.for_metaspace)
        return diagnosis->errors.for_metaspace ? SHORT_OF_METASPACE : SHORT_OF_CLASS_SPACE;
    bool is_tighter = classes->is_known && (all->limit == LIMIT_NONE ||
                                            percent(classes->committed, classes->limit) >= FULL_CLASS_SPACE_PERCENT);
    return is_tighter ? SHORT_OF_CLASS_SPACE : SHORT_OF_METASPACE;
}

/* All but that for direct memory can come from the JVM itself. */
static bool has_proof_from_jvm(const struct shortages *found) {
    for (enum shortage shortage = 0; shortage < SHORTAGES; shortage++) {
        if (found->is_proved[shortage] && shortage != SHORT_OF_DIRECT_MEMORY)
            return true;
    }
    return false;
}

void shortages_find(struct limit_survey *survey) {
    const struct past_errors *errors = &survey->diagnosis->errors;
    struct shortages *found = &survey->shortages;
    const bool *proved = found->is_proved;
    for (size_t i = 0; i < errors->logged_count; i++) {
        enum shortage shortage = shortage_of(errors->logged[i].message);
        bool is_vague = shortage == SHORT_OF_METASPACE;
        prove(survey, is_vague ? metaspace_or_class_space(survey->diagnosis) : shortage,
              is_vague ? NULL : errors->logged[i].message, errors->logged[i].seconds);
    }
    found->is_proved[SHORT_OF_METASPACE] |= errors->for_metaspace > 0;
    found->is_proved[SHORT_OF_CLASS_SPACE] |= errors->for_class_space > 0;
    found->is_proved[SHORT_OF_DIRECT_MEMORY] |= errors->has_refused_direct;
    uint64_t refusals = survey->diagnosis->surroundings.limits.task_refusals;
    found->is_proved[SHORT_OF_THREADS] |=
        errors->constructed && refusals && limit_is_set(refusals) && !errors->has_refused_direct;
    if (survey->known)
        prove_by_objects(survey);
    /* Up to JDK 17 the JVM takes spare errors just to compare others with them, so one for a thread uses them up too.
     */
    bool needs_spare = errors->thrown > errors->constructed ||
                       (errors->has_used_spare && (!errors->constructed || errors->has_refused_direct));
    found->has_other_spare = needs_spare && !has_proof_from_jvm(found);
    found->has_other_made = errors->constructed && !proved[SHORT_OF_DIRECT_MEMORY] && !proved[SHORT_OF_THREADS] &&
                            !proved[SHORT_OF_NATIVE_MEMORY] && !proved[SHORT_OF_ARRAY_LENGTH];
}

bool shortages_may_include(const struct shortages *found, enum shortage shortage) {
    return found->is_proved[shortage] ||
           (shortage <= SHORT_OF_CLASS_SPACE ? found->has_other_spare : found->has_other_made);
}

static const struct finding *finding_of(const struct diagnosis *diagnosis, enum finding_kind kind) {
    VECTOR_EACH (finding, &diagnosis->findings) {
        if (finding->kind == kind && kind != FINDING_OUT_OF_MEMORY)
            return finding;
    }
    return NULL;
}

/* `advice` is NULL where another finding has it. */
static void report(struct limit_survey *survey, const char *cause, const char *details, const char *advice) {
    struct finding *finding = limit_finding(survey, FINDING_OUT_OF_MEMORY, CERTAIN);
    finding->title = arena_printf(survey->arena, "The JVM has thrown an OutOfMemoryError for %s", cause);
    finding->explanation = arena_printf(
        survey->arena, "%sSuch an error can end a thread or leave a class unusable, so the harm may outlast it.",
        details);
    finding_advise(survey->diagnosis, finding, "The program's log may have its stack.", NULL);
    if (advice)
        finding_advise(survey->diagnosis, finding, arena_printf(survey->arena, "%s See what takes memory now:", advice),
                       "memory %s");
}

static void report_shortage(struct limit_survey *survey, enum shortage shortage) {
    struct arena *arena = survey->arena;
    const struct shortages *found = &survey->shortages;
    const char *details = "";
    if (found->messages[shortage])
        details = arena_printf(arena, "Its message is \"%s\". ", found->messages[shortage]);
    if (found->seconds[shortage])
        details =
            arena_printf(arena, "%sThe latest came %.1f s after the JVM's start. ", details, found->seconds[shortage]);
    bool is_explained = finding_of(survey->diagnosis, shortages[shortage].limit);
    if (is_explained)
        details = arena_printf(arena, "%sThe finding above tells the cause. ", details);
    report(survey, shortages[shortage].cause, details, is_explained ? NULL : shortages[shortage].advice);
}

/* A limit that is reached now stands in for the record that is lost. Returns whether there is one. */
static bool report_likely(struct limit_survey *survey, enum shortage first, enum shortage last) {
    for (enum shortage shortage = first; shortage <= last; shortage++) {
        if (finding_of(survey->diagnosis, shortages[shortage].limit)) {
            report(survey, arena_printf(survey->arena, "%s, most likely", shortages[shortage].cause),
                   "The JVM no longer records its kind, but that limit is reached now. ", NULL);
            return true;
        }
    }
    return false;
}

void check_past_errors(struct limit_survey *survey) {
    struct diagnosis *diagnosis = survey->diagnosis;
    const struct shortages *found = &survey->shortages;
    const struct past_errors *errors = &diagnosis->errors;
    if (!errors->is_known)
        check_note_lack(diagnosis, FINDING_OUT_OF_MEMORY, "the JVM's records of them are not in the evidence");
    for (enum shortage shortage = 0; shortage < SHORTAGES; shortage++) {
        if (found->is_proved[shortage])
            report_shortage(survey, shortage);
    }
    diagnosis->wants_overview |= found->has_other_made; /* It has the count that Netty keeps by itself. */
    diagnosis->wants_holders |= found->has_other_spare;
    if (found->has_other_spare && !report_likely(survey, SHORT_OF_HEAP, SHORT_OF_METASPACE))
        report(survey,
               diagnosis->memory.metaspace.limit == LIMIT_NONE ? "the heap or an array that is too long"
                                                               : "the heap, metaspace or an array that is too long",
               "The JVM no longer records which. ", shortages[SHORT_OF_HEAP].advice);
    if (!found->has_other_made || report_likely(survey, SHORT_OF_DIRECT_MEMORY, SHORT_OF_THREADS))
        return;
    if ((errors->thrown || errors->has_used_spare) && !found->has_other_spare && !has_proof_from_jvm(found))
        report(survey, errors->thrown ? "a thread or native memory" : "a thread, native memory or the heap",
               "The JVM no longer records which. ", shortages[SHORT_OF_THREADS].advice);
    else
        check_note(diagnosis, FINDING_OUT_OF_MEMORY, CHECK_PARTLY_DONE,
                   "one was made, as for direct memory, a thread or a buffer of 2 GiB, but nothing tells whether it "
                   "was thrown");
}
