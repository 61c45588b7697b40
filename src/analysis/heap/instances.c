#include "analysis/heap/instances.h"

#include "analysis/wording.h"
#include "base/cstring.h"
#include "base/parallel.h"

#include <fnmatch.h>

enum {
    MOST_NAMED_CLASSES = 8,
    PROGRESS_STEP = 1 << 16
};

/* One spelling for "a/b/C$D[]" and "[La.b.C$D;". Brackets become braces, which mean nothing in a pattern. */
static const char *plain_name(struct buffer *text, const char *name) {
    text->length = 0;
    add_class_name(text, name, -1);
    for (char *each = buffer_string(text); *each; each++)
        *each = *each == '$' || *each == '/' ? '.' : *each == '[' ? '{' : *each == ']' ? '}' : *each;
    return text->data;
}

enum match {
    NO_MATCH,
    MATCHES_INSIDE_JDK,
    MATCHES_END,
    MATCHES_JAVA_LANG,
    MATCHES_WHOLE,
    MATCHES_LITERALLY
};

/* Nobody means Arrays$ArrayList by "ArrayList". */
static bool is_inside_jdk(const char *name) {
    return string_starts_with(name, "sun.") || string_starts_with(name, "com.sun.") ||
           string_starts_with(name, "jdk.") || (string_starts_with(name, "java.") && strchr(name, '$'));
}

static enum match match_name(const struct klass *klass, const char *name, const char *wanted) {
    if (strchr(wanted, '*'))
        return fnmatch(wanted, name, 0) == 0 ? MATCHES_WHOLE : NO_MATCH;
    if (!string_ends_with(name, wanted))
        return NO_MATCH;
    size_t before = strlen(name) - strlen(wanted);
    if (before == strlen("java.lang.") && string_starts_with(name, "java.lang."))
        return MATCHES_JAVA_LANG;
    if (before && name[before - 1] != '.')
        return NO_MATCH;
    return !before                                                  ? MATCHES_WHOLE
           : is_inside_jdk(klass->name + strspn(klass->name, "[L")) ? MATCHES_INSIDE_JDK
                                                                    : MATCHES_END;
}

static void find_best_matches(const struct heap *heap, const char *name, klass_list *out) {
    struct buffer wanted = {0}, text = {0};
    enum match best = MATCHES_INSIDE_JDK;
    plain_name(&wanted, name);
    VECTOR_EACH (shape, &heap->shapes) {
        struct klass *klass = (*shape)->klass;
        enum match match = string_equals(klass->name, name)
                               ? MATCHES_LITERALLY
                               : match_name(klass, plain_name(&text, klass->name), wanted.data);
        out->count = match > best ? 0 : out->count;
        best = MAX_OF(best, match);
        if (match == best)
            VECTOR_PUSH(out, klass);
    }
    buffer_free(&wanted);
    buffer_free(&text);
}

static int compare_names(const void *a, const void *b) {
    return strcmp((*(struct klass *const *)a)->name, (*(struct klass *const *)b)->name);
}

static bool may_all_be_interfaces(struct heap *heap, const klass_list *klasses) {
    VECTOR_EACH (klass, klasses) {
        if (!heap_class_details(heap, map_get(&heap->shape_by_klass, (*klass)->address)).may_be_interface)
            return false;
    }
    return true;
}

static struct error *check_matches(struct heap *heap, const char *name, klass_list *matches) {
    if (!matches->count)
        return error_new(ERROR_NOT_FOUND, "no class %s %s; `jloupe histo` lists those that have instances", name,
                         heap->lacks_classes ? "can be read; it may be among those that are missing" : "is loaded");
    VECTOR_SORT(matches, compare_names);
    if (!strchr(name, '*') && may_all_be_interfaces(heap, matches))
        return error_new(ERROR_UNSUPPORTED,
                         "%s has no instances of its own; if it is an interface, name a class, since a heap dump does "
                         "not record who implements one",
                         matches->items[0]->name);
    if (strchr(name, '*') || !compare_names(matches->items, VECTOR_LAST(matches)))
        return NULL;
    struct buffer names = {0};
    for (size_t i = 0, named = 0; i < matches->count && named <= MOST_NAMED_CLASSES; i++) {
        if (i && !compare_names(&matches->items[i - 1], &matches->items[i]))
            continue;
        buffer_add_string(&names, i ? ", " : "");
        add_class_name(&names, named++ < MOST_NAMED_CLASSES ? matches->items[i]->name : "...", -1);
    }
    struct error *error =
        error_new(ERROR_FAILED, "several classes are named %s; write one in full: %s", name, buffer_string(&names));
    buffer_free(&names);
    return error;
}

struct error *instances_choose_classes(struct heap *heap, const char *name, bool with_subtypes, bool *is_wanted,
                                       const char **full_name) {
    klass_list matches = {0};
    struct map named = {0};
    find_best_matches(heap, name, &matches);
    struct error *error = check_matches(heap, name, &matches);
    VECTOR_EACH (klass, &matches)
        map_put(&named, (*klass)->address, *klass);
    *full_name = matches.count && !strchr(name, '*') ? matches.items[0]->name : name;
    with_subtypes &= !strchr(name, '*');
    for (size_t i = 0; i < heap->shapes.count && matches.count && !error; i++) {
        const struct shape *shape = heap->shapes.items[i];
        is_wanted[i] = map_get(&named, shape->klass->address) ||
                       (with_subtypes && (klass_is_a(shape->klass, *full_name) ||
                                          (!shape->klass->is_array && heap_class_implements(heap, shape, *full_name))));
    }
    map_free(&named);
    VECTOR_FREE(&matches);
    return error;
}

struct search {
    struct edge_recorder recorder;
    struct heap_cursor cursor;
    const bool *is_wanted;
    instance_visitor *visit;
    void *context;
    struct marks strong;
    struct roots soft;             /* What the strongly reachable references hold softly. */
    word_list found[MOST_WORKERS]; /* Objects outside the tree. */
};

static bool visit_tree(struct search *search, const struct object_tree *tree) {
    const struct heap *heap = search->cursor.heap;
    for (uint32_t node = 1; node < tree->count; node++) {
        uint64_t address = object_tree_address(tree, node);
        marks_add(&search->strong, address);
        if (node % PROGRESS_STEP == 0)
            progress_advance(PROGRESS_STEP);
        if (tree->shape[node] == heap->shapes.count)
            continue;
        const struct shape *shape = heap->shapes.items[tree->shape[node]];
        uint64_t referent =
            shape->referent_reach == REACH_SOFT ? heap_load_field(&search->cursor, address, shape->referent) : 0;
        if (referent)
            VECTOR_PUSH(&search->soft.all, {.object = referent});
        if (search->is_wanted[shape->index] &&
            !search->visit(search->context, &(struct instance){address, shape, object_tree_own_bytes(tree, node),
                                                               object_tree_bytes(tree, node), node, tree->end[node]}))
            return false;
    }
    return true;
}

static uint32_t keep_traced(struct edge_recorder *recorder, const struct traced_edge *first, size_t first_count,
                            UNUSED const struct traced_edge *further, UNUSED size_t further_count) {
    for (size_t i = 0; i < first_count; i++)
        VECTOR_PUSH(&((struct search *)recorder)->found[0], first[i].target);
    return 1;
}

/* Going on from the strongly reachable objects spares the whole trace that a visit would make. */
static void find_softly_reachable(struct search *search) {
    search->recorder.record = keep_traced;
    search->strong.recorder = &search->recorder;
    heap_trace(search->cursor.heap, &search->soft, REACH_SOFT, &search->strong);
}

static void keep_unvisited(void *context, size_t worker, UNUSED struct heap_cursor *cursor,
                           const struct heap_object *objects, size_t count) {
    struct search *search = context;
    for (size_t i = 0; i < count; i++) {
        if (search->is_wanted[objects[i].shape->index] && !marks_have(&search->strong, objects[i].address))
            VECTOR_PUSH(&search->found[worker], objects[i].address);
    }
}

static void find_all_others(struct search *search) {
    struct heap *heap = search->cursor.heap;
    while (!heap_visit(heap, "Searching the heap", keep_unvisited, search)) {
        for (size_t worker = 0; worker < heap->workers; worker++)
            search->found[worker].count = 0;
    }
    for (size_t worker = 1; worker < heap->workers; worker++) {
        VECTOR_EACH (address, &search->found[worker])
            VECTOR_PUSH(&search->found[0], *address);
        VECTOR_FREE(&search->found[worker]);
    }
}

static void visit_the_rest(struct search *search) {
    word_list *found = &search->found[0];
    (search->cursor.heap->coverage == COVERS_LIVE ? find_softly_reachable : find_all_others)(search);
    words_sort(found->items, found->count);
    VECTOR_EACH (address, found) {
        struct heap_object object;
        if (heap_object_at(&search->cursor, *address, &object) && object.shape->is_loaded &&
            search->is_wanted[object.shape->index] &&
            !search->visit(search->context,
                           &(struct instance){.address = *address, .shape = object.shape, .own_bytes = object.size}))
            break;
    }
    VECTOR_FREE(found);
}

struct error *instances_visit(struct heap *heap, const bool *is_wanted, instance_visitor *visit, void *context) {
    struct search search = {.cursor.heap = heap, .is_wanted = is_wanted, .visit = visit, .context = context};
    struct object_tree tree;
    struct error *error = object_tree_build(heap, heap_roots(heap), &tree);
    marks_open(&search.strong, heap);
    progress_begin("Reading the instances", tree.count);
    bool goes_on = !error && visit_tree(&search, &tree);
    progress_end();
    object_tree_free(&tree);
    if (goes_on)
        visit_the_rest(&search);
    marks_close(&search.strong);
    roots_free(&search.soft);
    heap_cursor_free(&search.cursor);
    return error;
}

void instance_totals_add(struct instance_totals *totals, const struct instance *instance) {
    totals->count++;
    totals->own_bytes += instance->own_bytes;
    totals->not_strongly_reachable += !instance->node;
    if (instance->node && instance->node >= totals->counted_until) {
        totals->retained_bytes += instance->retained_bytes;
        totals->counted_until = instance->end;
    }
}
