/* A heap that is full of objects that no collection can free. */
#include "analysis/waits/application.h"
#include "analysis/why/limits.h"
#include "analysis/wording.h"
#include "base/cstring.h"

enum {
    /* An old generation works until it is all but full. The other collectors need free regions to copy into. */
    FULL_PERCENT_OF_OLD = 97,
    FULL_PERCENT = 85,
    /* Up to here, a program whose collector keeps up may simply have been given no more than it needs. */
    TIGHT_PERCENT = 93,
    /* The error may be old. */
    FULL_PERCENT_AFTER_ERROR = 75,
    /* The allocation that failed may have been large. */
    FULL_PERCENT_AT_ERROR = 50,
    TELLING_PERCENT = 10,
    SHOWN_OBJECTS = 6
};

static bool is_at_error(const struct diagnosis *diagnosis) {
    const struct crash *crash = &diagnosis->seen.crash;
    return crash->kind == CRASH_OUT_OF_MEMORY && crash->message &&
           (strstr(crash->message, "heap") || strstr(crash->message, "GC"));
}

static bool fills_heap(const struct limit_survey *survey, uint64_t bytes) {
    const struct heap_use *use = &survey->diagnosis->seen.heap;
    unsigned share = percent(bytes, use->maximum);
    return (is_at_error(survey->diagnosis) && share >= FULL_PERCENT_AT_ERROR) ||
           (shortages_may_include(&survey->shortages, SHORT_OF_HEAP) && share >= FULL_PERCENT_AFTER_ERROR) ||
           percent(bytes, use->room) >= (use->has_old_space ? FULL_PERCENT_OF_OLD : FULL_PERCENT);
}

/* The figures of some collectors leave out the waste of humongous regions, which can be half of them. */
static bool may_be_full(const struct limit_survey *survey) {
    const struct heap_use *use = &survey->diagnosis->seen.heap;
    bool has_failed = shortages_may_include(&survey->shortages, SHORT_OF_HEAP) || is_at_error(survey->diagnosis);
    return fills_heap(survey, has_failed ? 2 * use->used : use->lasting);
}

void diagnosis_skip_heap(struct diagnosis *diagnosis, const char *reason) {
    if (diagnosis->needs_heap)
        check_note(diagnosis, FINDING_FULL_HEAP, CHECK_NOT_DONE,
                   arena_printf(&diagnosis->arena, "it may be full, but %s", reason));
}

static const char *take(struct arena *arena, struct buffer *text) {
    const char *copy = arena_printf(arena, "%s", buffer_string(text));
    text->length = 0;
    return copy;
}

static const char *name_holding(struct arena *arena, struct buffer *text, const struct roots *roots,
                                struct holding holding) {
    if (!holding.root)
        return "held by the JVM itself";
    add_holding(text, roots, holding.root, holding.is_direct);
    return take(arena, text);
}

static void add_objects(struct arena *arena, struct finding *finding, const struct retained *retained,
                        const struct roots *roots) {
    struct buffer text = {0};
    VECTOR_EACH (object, &retained->largest) {
        bool is_telling = percent(object->bytes, retained->bytes) >= TELLING_PERCENT;
        if (finding->exhibits.count == SHOWN_OBJECTS || (finding->exhibits.count && !is_telling))
            continue;
        const struct object_facts *facts = &object->facts;
        if (object->depth && facts->shape == object[-1].facts.shape)
            continue;
        buffer_add_string(&text, facts->mirrored ? "class " : "");
        const struct shape *shape = facts->mirrored ? facts->mirrored : facts->shape;
        add_class_name(&text, shape ? shape->klass->name : "?", facts->length);
        const char *description = take(arena, &text);
        if (object->depth) {
            buffer_add_string(&text, "within that, ");
            add_edge(&text, facts);
        }
        const char *role = object->depth ? take(arena, &text) : name_holding(arena, &text, roots, object->holding);
        const struct retained_object *next = object < VECTOR_LAST(&retained->largest) ? object + 1 : NULL;
        if (next && next->depth > object->depth && next->facts.shape == facts->shape && next->facts.field)
            role = arena_printf(arena, "%s, and linked to more of its kind by .%s", role, next->facts.field);
        VECTOR_PUSH(&finding->exhibits, {role, description, facts->address, object->bytes});
    }
    buffer_free(&text);
}

/* Where no one object stands out, the instances of one class may. Arrays and the JDK's parts hold for others. */
static const char *name_retainer(struct arena *arena, const struct finding *finding, const struct retained *retained,
                                 const struct roots *roots) {
    const struct exhibit *top = finding->exhibits.items;
    const struct retained_class *most = retained->classes.items;
    if (!top || !most)
        return "";
    if (2 * top->retained_bytes >= most->bytes)
        return arena_printf(arena, " The top retainer, with %u%% of it, is one %s, %s.",
                            percent(top->retained_bytes, retained->bytes), top->description, top->role);
    struct buffer text = {0};
    add_class_name(&text, most->shape->klass->name, -1);
    const char *name = take(arena, &text), *holding = name_holding(arena, &text, roots, most->holding);
    buffer_free(&text);
    return arena_printf(arena, " No one object stands out, but %s of %s retain %u%% of it; the largest is %s.",
                        phrase_count(arena, most->instances, "instance"), name, percent(most->bytes, retained->bytes),
                        holding);
}

/* Leaked loaders are suspects however little they keep, so the first need not be what fills the heap. */
static const char *name_suspect(struct arena *arena, const struct heap_findings *findings) {
    const struct leak_suspect *top = findings->suspects.items;
    if (!top || percent(top->bytes, findings->bytes) < TELLING_PERCENT)
        return NULL;
    return arena_printf(arena, " Of that, %u%% is %s. The path to it is %s.", percent(top->bytes, findings->bytes),
                        top->summary, top->holders.items->path);
}

static const char *name_waste(struct arena *arena, const struct memory_overview *overview, uint64_t held) {
    uint64_t waste = overview->uses[USE_HEAP_WASTE].size;
    if (percent(waste, held) < TELLING_PERCENT)
        return "";
    return arena_printf(arena, " The other %s (%u%%) is waste: %s each take whole regions, whose rest nothing can use.",
                        phrase_size(arena, waste), percent(waste, held),
                        phrase_count(arena, overview->humongous_objects, "humongous object"));
}

/* Such as "23 MiB is reachable, with the most held by Shop.ORDERS". */
static const char *word_reachable(const struct limit_survey *survey) {
    const struct heap_findings *findings = &survey->known->overview->heap;
    bool has_holder = name_suspect(survey->arena, findings);
    return arena_printf(
        survey->arena, "%s is reachable%s%s%s", phrase_size(survey->arena, survey->known->retained->bytes),
        survey->known->heap->lacks_classes ? " in what is left of the file" : "",
        has_holder ? ", with the most held by " : "", has_holder ? findings->suspects.items->holders.items->name : "");
}

/* Only a process that was watched can show that the lack of room does no harm. */
static bool copes(const struct limit_survey *survey, uint64_t held) {
    const struct diagnosis *diagnosis = survey->diagnosis;
    return diagnosis->activity && !activity_has_busy_collector(diagnosis->activity) &&
           diagnosis->checks[FINDING_COLLECTION_STORM].result == CHECK_CLEAR && diagnosis->jvm->frees_memory &&
           !is_at_error(diagnosis) && !shortages_may_include(&survey->shortages, SHORT_OF_HEAP) &&
           percent(held, diagnosis->seen.heap.maximum) <= TIGHT_PERCENT &&
           percent(held - survey->known->retained->bytes, held) < TELLING_PERCENT;
}

static void judge_by_objects(struct limit_survey *survey) {
    struct diagnosis *diagnosis = survey->diagnosis;
    const struct retained *retained = survey->known->retained;
    const struct heap *heap = survey->known->heap;
    const struct roots *roots = heap_roots(survey->known->heap);
    const struct memory_overview *overview = survey->known->overview;
    uint64_t held = retained->bytes + overview->uses[USE_HEAP_WASTE].size;
    bool is_collecting = heap->is_collecting;
    const struct heap_use *use = &diagnosis->seen.heap;
    struct arena *arena = &diagnosis->arena;
    bool frees_nothing = !diagnosis->jvm->frees_memory;
    const char *reachable = phrase_size(arena, retained->bytes), *maximum = phrase_size(arena, use->maximum);
    if (!fills_heap(survey, frees_nothing ? use->used : held)) {
        if (is_collecting)
            diagnosis_skip_heap(diagnosis, "a collection was moving its objects");
        else if (roots->is_partial || !heap_is_whole(heap))
            diagnosis_skip_heap(diagnosis, "some of its roots or objects cannot be read");
        else
            check_note(diagnosis, FINDING_FULL_HEAP, CHECK_CLEAR,
                       arena_printf(arena, "only %s is strongly reachable", reachable));
        return;
    }
    if (copes(survey, held)) {
        check_note(diagnosis, FINDING_FULL_HEAP, CHECK_PARTLY_DONE,
                   arena_printf(arena,
                                "little room is left, but the collector keeps up, so see whether this grows (%s)",
                                word_reachable(survey)));
        return;
    }
    struct finding *finding = limit_finding(survey, FINDING_FULL_HEAP, is_collecting ? SEEN_ONCE : CERTAIN);
    add_objects(arena, finding, retained, roots);
    const char *suspect = name_suspect(arena, &overview->heap), *waste = name_waste(arena, overview, held);
    finding->title = frees_nothing
                         ? arena_printf(arena, "The heap is full: Epsilon has handed out %s of %s",
                                        phrase_size(arena, use->used), maximum)
                         : arena_printf(arena, "The heap is full: %s of %s cannot be freed%s%s",
                                        phrase_size(arena, held), maximum, suspect ? ", with the most held by " : "",
                                        suspect ? overview->heap.suspects.items->holders.items->name : "");
    const char *amount = *waste ? reachable : "That much";
    finding->explanation = arena_printf(
        arena, "%s%s%s%s",
        frees_nothing ? arena_printf(arena, "That collector frees nothing. Only %s is strongly reachable.", reachable)
        : use->has_old_space ? arena_printf(arena, "%s is strongly reachable, and the old generation has room for %s.",
                                            amount, phrase_size(arena, use->room))
                             : arena_printf(arena, "%s is strongly reachable.", amount),
        suspect ? suspect : name_retainer(arena, finding, retained, roots), waste,
        survey->shortages.is_proved[SHORT_OF_HEAP] ? " The JVM has thrown an OutOfMemoryError for it." : "");
    finding_advise(diagnosis, finding,
                   "If that is meant to be kept, raise -Xmx. Otherwise see what is in it:", "memory %s");
    if (*waste)
        finding_advise(diagnosis, finding, "Smaller arrays or larger regions (-XX:G1HeapRegionSize) waste less.", NULL);
}

/* The frame on top is the error's constructor. */
static bool is_defining_class(const struct java_thread *thread) {
    const char *name = thread->stack->count > 1 ? thread->stack->frames[1].location->method->name : "";
    return string_starts_with(name, "define") && strstr(name, "Class");
}

static void explain_dumped_error(struct limit_survey *survey, struct finding *finding, bool is_of_metaspace) {
    struct arena *arena = survey->arena;
    const struct retained *retained = survey->known->retained;
    const struct heap_findings *findings = &survey->known->overview->heap;
    const struct roots *roots = heap_roots(survey->known->heap);
    const char *suspect = name_suspect(arena, findings);
    if (is_of_metaspace) {
        if (findings->suspects.count)
            finding->explanation = arena_printf(arena, "%s The first suspect is %s.", finding->explanation,
                                                findings->suspects.items->summary);
        return;
    }
    add_objects(arena, finding, retained, roots);
    finding->kind = suspect ? FINDING_FULL_HEAP : FINDING_OUT_OF_MEMORY;
    finding->title = arena_printf(arena, "%s: %s", finding->title, word_reachable(survey));
    finding->explanation =
        arena_printf(arena, "%s is strongly reachable.%s %s", phrase_size(arena, retained->bytes),
                     suspect ?: name_retainer(arena, finding, retained, roots), finding->explanation);
}

static void report_dumped_error(struct limit_survey *survey, const struct java_thread *thread) {
    struct arena *arena = survey->arena;
    bool is_of_metaspace = is_defining_class(thread);
    const struct stack_frame *frame = stack_blamed_frame(thread->stack);
    struct finding *finding = limit_finding(survey, FINDING_OUT_OF_MEMORY, CERTAIN);
    finding->title = arena_printf(arena, "OutOfMemoryError in thread %s%s%s%s", phrase_thread(arena, thread),
                                  frame ? " at " : "", frame ? phrase_location(arena, frame->location) : "",
                                  is_of_metaspace ? ", most likely for metaspace" : "");
    finding->explanation =
        is_of_metaspace ? "The thread was defining a class. The dump does not record the error's message."
                        : "The thread made the allocation that failed, and need not be the one that used up the "
                          "memory. The dump records neither the error's message nor the heap's limit: if -Xmx is far "
                          "larger, that allocation may have been large, or metaspace ran out.";
    if (survey->known)
        explain_dumped_error(survey, finding, is_of_metaspace);
    finding_add_thread(finding, thread, "where it was thrown");
    finding_advise(survey->diagnosis, finding,
                   is_of_metaspace ? "Look for code that makes classes, or raise -XX:MaxMetaspaceSize. See the loaders:"
                                   : "If that is meant to be kept, raise -Xmx. Otherwise see what is in it:",
                   is_of_metaspace ? "classes --loaders %s" : "memory %s");
}

/* It records no limit, so only the error for which it was written shows that the heap was full. */
static void judge_heap_dump(struct limit_survey *survey) {
    struct diagnosis *diagnosis = survey->diagnosis;
    diagnosis->needs_heap = true;
    if (diagnosis->seen.dump.out_of_memory)
        report_dumped_error(survey, diagnosis->seen.dump.out_of_memory);
    check_note(diagnosis, FINDING_FULL_HEAP, diagnosis->seen.dump.out_of_memory ? CHECK_PARTLY_DONE : CHECK_NOT_DONE,
               arena_printf(survey->arena, "%s%sa heap dump does not tell the limit, but the process or a core would",
                            survey->known ? word_reachable(survey) : "", survey->known ? "; " : ""));
}

void check_heap(struct limit_survey *survey) {
    struct diagnosis *diagnosis = survey->diagnosis;
    const struct heap_use *use = &diagnosis->seen.heap;
    struct arena *arena = survey->arena;
    if (diagnosis->jvm->file_kind && diagnosis->examination->has_objects) {
        judge_heap_dump(survey);
        return;
    }
    if (!use->maximum) {
        check_note_lack(diagnosis, FINDING_FULL_HEAP, "the JVM's figures cannot be read");
        return;
    }
    if (!survey->known)
        diagnosis->needs_heap = may_be_full(survey);
    check_note(diagnosis, FINDING_FULL_HEAP, CHECK_CLEAR,
               arena_printf(arena, "%s of %s in use", phrase_size(arena, use->used), phrase_size(arena, use->maximum)));
    if (is_at_error(diagnosis))
        check_note(diagnosis, FINDING_FULL_HEAP, CHECK_PARTLY_DONE,
                   "an allocation failed even so: it may have been large");
    if (diagnosis->needs_heap && survey->known)
        judge_by_objects(survey);
}
