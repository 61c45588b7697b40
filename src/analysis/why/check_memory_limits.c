/* Memory outside the heap that is at its limit. The JVM's figures raise the suspicion, and the overview settles it. */
#include "analysis/heap/class_roles.h"
#include "analysis/why/limits.h"
#include "base/cstring.h"

enum {
    NEAR_PERCENT = 90,
    FULL_PERCENT = 95,
    FULL_PERCENT_AFTER_ERROR = 75, /* The request that failed may have been large. */
    FULL_PERCENT_WITHOUT_CHUNK = 50,
    CHUNK_BYTES = 16 << 20 /* Netty takes up to so much direct memory at a time. */
};

struct area {
    enum limit_kind limit;
    enum finding_kind kind;
    enum shortage shortage; /* SHORTAGES if no error is thrown for it, and no collection makes room in it. */
    const char *effect, *advice;
};

static const char LOADS_FAIL[] =
    "At the limit no further class can be loaded, and each attempt costs full collections.";
static const char DROP_LOADERS[] = "Let go of the class loaders that are done with, or make fewer classes.";

static const struct area METASPACE = {LIMIT_OF_METASPACE, FINDING_FULL_METASPACE, SHORT_OF_METASPACE, LOADS_FAIL,
                                      DROP_LOADERS};
static const struct area CLASS_SPACE = {LIMIT_OF_CLASS_SPACE, FINDING_FULL_METASPACE, SHORT_OF_CLASS_SPACE, LOADS_FAIL,
                                        DROP_LOADERS};
static const struct area DIRECT = {LIMIT_OF_DIRECT_MEMORY, FINDING_FULL_DIRECT_MEMORY, SHORT_OF_DIRECT_MEMORY,
                                   "At the limit each new direct buffer waits for a full collection and then fails. "
                                   "Sockets and files need such buffers too.",
                                   "Let go of the buffers that are done with."};
static const struct area NETTY = {LIMIT_OF_NETTY, FINDING_FULL_DIRECT_MEMORY, SHORT_OF_DIRECT_MEMORY,
                                  "At the limit each new buffer fails with an OutOfDirectMemoryError.",
                                  "Release each buffer, and write only while a channel is writable."};
static const struct area CODE_CACHE = {
    LIMIT_OF_CODE_CACHE, FINDING_FULL_CODE_CACHE, SHORTAGES,
    "At the limit the compilers stop or throw code away, so that methods run in the interpreter, many times slower.",
    "Look for code that makes classes."};
static const struct area CONTAINER = {
    LIMIT_OF_CGROUP, FINDING_FULL_CONTAINER, SHORTAGES,
    "At the limit the kernel stalls the process to reclaim pages, and then kills it, with no OutOfMemoryError.",
    "Lower -Xmx or what is kept outside the heap."};

static const struct memory_overview *overview_of(const struct limit_survey *survey) {
    return survey->known ? survey->known->overview : NULL;
}

static void report(struct limit_survey *survey, const struct area *area, uint64_t held, uint64_t limit) {
    struct arena *arena = survey->arena;
    const struct memory_overview *overview = overview_of(survey);
    const char *holder = overview ? overview->limits[area->limit].holder : NULL;
    const struct memory_use *use = &survey->diagnosis->memory;
    if (area == &CODE_CACHE && *use->code_holder)
        holder = arena_printf(arena, "with about %u%% in methods of %s", use->code_holder_percent, use->code_holder);
    const char *misfit = overview && area == &CONTAINER ? overview->misfit : NULL;
    struct finding *finding =
        limit_finding(survey, area->kind, overview && area->shortage != SHORTAGES ? CERTAIN : SEEN_ONCE);
    finding->title =
        arena_printf(arena, "%s is at its limit: %s of %s%s%s", described_limits[area->limit].label,
                     phrase_size(arena, held), phrase_size(arena, limit), holder ? ", " : "", holder ?: "");
    finding->explanation = arena_printf(arena, "%s%s%s", area->effect, misfit ? " " : "", misfit ?: "");
    finding_advise(survey->diagnosis, finding,
                   arena_printf(arena, "%s If all of it is needed, raise %s. See the whole account:", area->advice,
                                described_limits[area->limit].setting),
                   "memory %s");
}

static void note(struct limit_survey *survey, const struct area *area, enum check_result result, const char *text) {
    bool is_second = area == &CLASS_SPACE || area == &NETTY;
    if (is_second && result == CHECK_CLEAR)
        return;
    check_note(survey->diagnosis, area->kind, result,
               is_second ? arena_printf(survey->arena, "%s: %s", described_limits[area->limit].label, text) : text);
}

/* Returns whether it is a finding. */
static bool check_area(struct limit_survey *survey, const struct area *area, uint64_t used, uint64_t limit) {
    struct arena *arena = survey->arena;
    const struct memory_overview *overview = overview_of(survey);
    if (limit == LIMIT_NONE) {
        note(survey, area, CHECK_CLEAR,
             used == LIMIT_UNKNOWN ? "it has no limit"
                                   : arena_printf(arena, "%s in use, with no limit", phrase_size(arena, used)));
        return false;
    }
    if (used == LIMIT_UNKNOWN || limit == LIMIT_UNKNOWN) {
        if (area != &CONTAINER && survey->diagnosis->jvm->file_kind)
            check_note_lack(survey->diagnosis, area->kind, NULL);
        else
            note(survey, area, CHECK_NOT_DONE,
                 area == &CONTAINER ? "only a process or a capture tells its cgroup"
                                    : "the JVM's figures cannot be read");
        return false;
    }
    bool is_collected = area->shortage != SHORTAGES;
    bool has_failed = is_collected && shortages_may_include(&survey->shortages, area->shortage);
    unsigned full = has_failed && survey->shortages.is_proved[area->shortage]            ? FULL_PERCENT_AFTER_ERROR
                    : has_failed || (area == &CONTAINER && overview && overview->misfit) ? NEAR_PERCENT
                                                                                         : FULL_PERCENT;
    uint64_t held = overview && is_collected ? MIN_OF(used, overview->limits[area->limit].held) : used;
    unsigned share = percent(held, limit);
    if (area->shortage == SHORT_OF_DIRECT_MEMORY && survey->shortages.is_proved[area->shortage] &&
        held + CHUNK_BYTES >= limit)
        full = FULL_PERCENT_WITHOUT_CHUNK;
    const char *figures = arena_printf(arena, "%s of %s in use", phrase_size(arena, used), phrase_size(arena, limit));
    bool is_near = share >= MIN_OF(full, NEAR_PERCENT);
    bool is_full = share >= full && (overview || !is_collected || has_failed);
    survey->diagnosis->wants_overview |= is_near && area != &CODE_CACHE;
    if (is_full && area == &NETTY)
        survey->diagnosis->checks[area->kind].note = NULL; /* It has the JDK's figures, which Netty's are no part of. */
    if (is_full)
        report(survey, area, held, limit);
    else if (is_near)
        note(survey, area, CHECK_PARTLY_DONE,
             arena_printf(arena, "%s, %s", figures,
                          overview || !is_collected ? "which leaves little room"
                                                    : "and only the heap tells how much of that is garbage"));
    else
        note(survey, area, CHECK_CLEAR,
             percent(used, limit) < NEAR_PERCENT
                 ? figures
                 : arena_printf(arena, "%s, but a collection would leave only %s", figures, phrase_size(arena, held)));
    return is_full;
}

static void check_code_cache(struct limit_survey *survey) {
    const struct area_use *code = &survey->diagnosis->memory.code_cache;
    if (code_cache_has_filled(code) && string_equals_or_null(survey->diagnosis->jvm->execution_mode, "interpreted")) {
        report(survey, &CODE_CACHE, code->used, code->limit);
        struct finding *finding = VECTOR_LAST(&survey->diagnosis->findings);
        finding->certainty = CERTAIN;
        finding->explanation = "The JVM has turned its compilers off for good, and freed their buffers. What is not "
                               "compiled yet runs in the interpreter, many times slower.";
    } else if (!check_area(survey, &CODE_CACHE, code->is_known ? code->used : LIMIT_UNKNOWN, code->limit) &&
               code_cache_has_filled(code)) {
        note(survey, &CODE_CACHE, CHECK_PARTLY_DONE, "all of it may have been in use before");
    }
}

static void check_container(struct limit_survey *survey) {
    const struct process_limits *limits = &survey->diagnosis->surroundings.limits;
    check_area(survey, &CONTAINER, limits->memory_used, limits->memory_limit);
    if (limit_is_set(limits->memory_limit) && limit_is_set(limits->memory_kills) && limits->memory_kills)
        check_note(survey->diagnosis, FINDING_FULL_CONTAINER, CHECK_CLEAR,
                   arena_printf(survey->arena, "the kernel has killed %s for its memory there before",
                                phrase_count(survey->arena, limits->memory_kills, "task")));
}

static uint64_t static_of(struct inspector *inspector, struct klass *klass, const char *name) {
    objects_read_fields(inspector->objects, klass);
    for (size_t i = 0; i < klass->field_count; i++) {
        if (klass->fields[i].access & ACC_STATIC && string_equals(klass->fields[i].name, name))
            return inspector->read_static(inspector, klass, &klass->fields[i]);
    }
    return 0;
}

/* Each copy of Netty has a count of its own. The fullest is taken. */
void netty_count_read(struct examination *examination) {
    struct inspector *inspector = examination->inspector;
    struct area_use *use = &examination->diagnosis->netty;
    klass_list classes = {0};
    if (inspector->list_classes)
        inspector->list_classes(inspector, &classes);
    *use = (struct area_use){0};
    VECTOR_EACH (klass, &classes) {
        if (!class_is_nettys(*klass, ".util.internal.PlatformDependent"))
            continue;
        uint64_t used = objects_get(inspector->objects, static_of(inspector, *klass, "DIRECT_MEMORY_COUNTER"), "value");
        uint64_t limit = static_of(inspector, *klass, "DIRECT_MEMORY_LIMIT");
        if (limit && used > use->used)
            *use = (struct area_use){true, used, used, limit};
    }
    VECTOR_FREE(&classes);
}

static void check_netty(struct limit_survey *survey) {
    const struct memory_overview *overview = overview_of(survey);
    const struct area_use *counted = &survey->diagnosis->netty;
    if (overview && overview->limits[LIMIT_OF_NETTY].applies)
        check_area(survey, &NETTY, overview->limits[LIMIT_OF_NETTY].used, overview->limits[LIMIT_OF_NETTY].limit);
    else if (!overview && counted->is_known)
        check_area(survey, &NETTY, counted->used, counted->limit);
}

void check_memory_limits(struct limit_survey *survey) {
    const struct memory_use *use = &survey->diagnosis->memory;
    if (!check_area(survey, &METASPACE, use->metaspace.is_known ? use->metaspace.committed : LIMIT_UNKNOWN,
                    use->metaspace.limit) &&
        use->class_space.is_known)
        check_area(survey, &CLASS_SPACE, use->class_space.committed, use->class_space.limit);
    if (!check_area(survey, &DIRECT, use->direct.is_known ? use->direct.used : LIMIT_UNKNOWN, use->direct.limit))
        check_netty(survey);
    check_code_cache(survey);
    check_container(survey);
}
