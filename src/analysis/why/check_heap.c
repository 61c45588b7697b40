/* A heap that is full of objects that no collection can free. */
#include "analysis/why/examination.h"
#include "analysis/wording.h"

enum {
    /* An old generation works until it is all but full. The other collectors need free regions to copy into. */
    FULL_PERCENT_OF_OLD = 97,
    FULL_PERCENT = 85,
    /* The JVM's count of errors includes old ones, and those for a thread or an array that is too long. */
    FULL_PERCENT_AFTER_ERROR = 75,
    /* Large objects waste part of their regions, and the allocation that failed may have been large itself. */
    FULL_PERCENT_AT_ERROR = 50,
    TELLING_PERCENT = 10,
    SHOWN_OBJECTS = 6
};

static unsigned percent(uint64_t part, uint64_t whole) {
    return (unsigned)(100.0 * (double)part / (double)MAX_OF(whole, 1) + 0.5);
}

static bool is_at_error(const struct diagnosis *diagnosis) {
    const struct crash *crash = &diagnosis->seen.crash;
    return crash->kind == CRASH_OUT_OF_MEMORY && crash->message &&
           (strstr(crash->message, "heap") || strstr(crash->message, "GC"));
}

static bool fills_heap(const struct diagnosis *diagnosis, uint64_t bytes) {
    const struct heap_use *use = &diagnosis->seen.heap;
    unsigned share = percent(bytes, use->maximum);
    return (is_at_error(diagnosis) && share >= FULL_PERCENT_AT_ERROR) ||
           (use->errors && share >= FULL_PERCENT_AFTER_ERROR) ||
           percent(bytes, use->room) >= (use->has_old_space ? FULL_PERCENT_OF_OLD : FULL_PERCENT);
}

static void note_errors(struct diagnosis *diagnosis, uint32_t count, const char *cause) {
    if (count)
        check_note(diagnosis, FINDING_FULL_HEAP, CHECK_PARTLY_DONE,
                   arena_printf(&diagnosis->arena, "since it started, the JVM has thrown %s for %s",
                                phrase_count(&diagnosis->arena, count, "OutOfMemoryError"), cause));
}

void check_heap_use(struct diagnosis *diagnosis) {
    const struct heap_use *use = &diagnosis->seen.heap;
    struct arena *arena = &diagnosis->arena;
    diagnosis->needs_heap = fills_heap(diagnosis, use->errors || is_at_error(diagnosis) ? use->used : use->lasting);
    check_note(diagnosis, FINDING_FULL_HEAP, CHECK_CLEAR,
               arena_printf(arena, "%s of %s in use", phrase_size(arena, use->used), phrase_size(arena, use->maximum)));
    if (is_at_error(diagnosis))
        check_note(diagnosis, FINDING_FULL_HEAP, CHECK_PARTLY_DONE,
                   "an allocation failed even so: it may have been large, or large arrays may waste their regions");
    note_errors(diagnosis, use->errors, "the heap, an array or a thread");
    note_errors(diagnosis, use->metaspace_errors, "metaspace");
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

void diagnosis_add_heap(struct diagnosis *diagnosis, const struct retained *retained,
                        const struct heap_findings *findings, const struct roots *roots, const struct heap *heap) {
    bool is_collecting = heap->is_collecting;
    const struct heap_use *use = &diagnosis->seen.heap;
    struct arena *arena = &diagnosis->arena;
    bool frees_nothing = !diagnosis->jvm->frees_memory;
    const char *reachable = phrase_size(arena, retained->bytes), *maximum = phrase_size(arena, use->maximum);
    if (!diagnosis->needs_heap)
        return;
    if (!fills_heap(diagnosis, frees_nothing ? use->used : retained->bytes)) {
        if (is_collecting)
            diagnosis_skip_heap(diagnosis, "a collection was moving its objects");
        else if (roots->is_partial || heap->lacks_classes || heap->broken_references)
            diagnosis_skip_heap(diagnosis, "some of its roots or objects cannot be read");
        else
            check_note(diagnosis, FINDING_FULL_HEAP, CHECK_CLEAR,
                       arena_printf(arena, "only %s is strongly reachable", reachable));
        return;
    }
    struct finding finding = {.kind = FINDING_FULL_HEAP, .certainty = is_collecting ? SEEN_ONCE : CERTAIN};
    add_objects(arena, &finding, retained, roots);
    const char *suspect = name_suspect(arena, findings);
    finding.title = frees_nothing
                        ? arena_printf(arena, "The heap is full: Epsilon has handed out %s of %s",
                                       phrase_size(arena, use->used), maximum)
                        : arena_printf(arena, "The heap is full: %s of %s cannot be freed", reachable, maximum);
    finding.explanation = arena_printf(
        arena, "%s%s%s",
        frees_nothing ? arena_printf(arena, "That collector frees nothing. Only %s is strongly reachable.", reachable)
        : use->has_old_space
            ? arena_printf(arena, "That much is strongly reachable, and the old generation has room for %s.",
                           phrase_size(arena, use->room))
            : "That much is strongly reachable.",
        suspect ? suspect : name_retainer(arena, &finding, retained, roots),
        use->errors
            ? arena_printf(arena, " The JVM has thrown %s.", phrase_count(arena, use->errors, "OutOfMemoryError"))
            : "");
    finding_advise(diagnosis, &finding,
                   "If that is meant to be kept, raise -Xmx. Otherwise see what is in it:", "memory %s");
    VECTOR_PUSH(&diagnosis->findings, finding);
    findings_rank(diagnosis);
}
