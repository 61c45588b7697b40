/* A breadth-first search that does not pass through its goal. */
#include "analysis/heap/root_paths.h"

#include "model/marks.h"

struct step {
    uint64_t address;
    uint32_t previous; /* The step that led here; for a root's object, the root's index. */
};

struct search {
    struct heap_cursor cursor;
    const struct roots *roots;
    struct path_goal goal;
    size_t limit;
    struct root_paths *out;
    struct marks marks;
    VECTOR(struct step) steps;
    size_t root_steps;
};

struct root_path *root_paths_add(struct root_paths *paths, struct heap_cursor *cursor, const struct root *root,
                                 const word_list *addresses, enum reach reach) {
    struct root_path path = {.root = root};
    for (size_t i = addresses->count; i--;)
        VECTOR_PUSH(&path.steps, object_facts_read(cursor, addresses->items[i],
                                                   i + 1 < addresses->count ? addresses->items[i + 1] : 0, reach));
    VECTOR_PUSH(&paths->paths, path);
    return VECTOR_LAST(&paths->paths);
}

/* Straight from the root, or if that is NULL through the step. */
static void add_path(struct search *search, const struct root *root, size_t last_step) {
    word_list addresses = {0};
    VECTOR_PUSH(&addresses, search->goal.address);
    for (size_t step = last_step; !root; step = search->steps.items[step].previous) {
        VECTOR_PUSH(&addresses, search->steps.items[step].address);
        if (step < search->root_steps)
            root = &search->roots->all.items[search->steps.items[step].previous];
    }
    root_paths_add(search->out, &search->cursor, root, &addresses, search->goal.reach);
    VECTOR_FREE(&addresses);
}

static void reach(struct search *search, uint64_t address, uint32_t previous) {
    struct heap_object object;
    if (marks_visit(&search->marks, &search->cursor, address, &object, heap_object_at) && !heap_is_leaf(&object))
        VECTOR_PUSH(&search->steps, {address, previous});
}

static void start_at_roots(struct search *search) {
    const struct root *last_found = NULL;
    VECTOR_EACH (root, &search->roots->all) {
        if (root->object != search->goal.address) {
            reach(search, root->object, root - search->roots->all.items);
            continue;
        }
        bool is_repeat = last_found && root->kind == ROOT_FRAME && last_found->kind == ROOT_FRAME &&
                         last_found->thread == root->thread && last_found->frame == root->frame;
        last_found = root;
        if (!is_repeat && search->out->found++ < search->limit)
            add_path(search, root, 0);
    }
    search->root_steps = search->steps.count;
}

static void expand(struct search *search, size_t index) {
    struct heap_object object;
    struct edge edge;
    bool is_readable = heap_object_at(&search->cursor, search->steps.items[index].address, &object);
    bool refers_to_goal = false;
    for (uint32_t position = 0;
         is_readable && heap_next_edge(&search->cursor, &object, search->goal.reach, &position, &edge);) {
        if (edge.target == search->goal.address)
            refers_to_goal = true;
        else
            reach(search, edge.target, index);
    }
    if (refers_to_goal && search->out->found++ < search->limit)
        add_path(search, NULL, index);
}

static struct error *check_goal(struct search *search) {
    struct heap *heap = search->cursor.heap;
    uint64_t address = search->goal.address;
    if (heap_is_object(&search->cursor, address))
        return NULL;
    if (heap->lacks_classes || heap_has_lost(heap, address))
        return error_new(ERROR_NOT_FOUND, "no object can be read at 0x%llx; it or its class may be in what is missing",
                         (unsigned long long)address);
    return error_new(ERROR_NOT_FOUND, "no object starts at 0x%llx; %s", (unsigned long long)address,
                     !heap->jvm->file
                         ? "objects in a running JVM move, so take a `jloupe capture` and get the address from that"
                         : "take an address that another command has printed for the same core");
}

struct error *root_paths_find(struct heap *heap, const struct roots *roots, struct path_goal goal, size_t limit,
                              struct root_paths *out) {
    struct search search = {.cursor.heap = heap, .roots = roots, .goal = goal, .limit = limit, .out = out};
    *out = (struct root_paths){0};
    struct error *error = check_goal(&search);
    if (!error) {
        marks_open(&search.marks, heap);
        progress_begin("Searching from the roots", 0);
        start_at_roots(&search);
        for (size_t index = 0; index < search.steps.count && search.steps.count <= INT32_MAX; index++)
            expand(&search, index);
        progress_end();
        if (search.steps.count > INT32_MAX)
            warn_partial(heap->jvm->warnings, "the search stopped after 2^31 objects; longer paths are missing");
    }
    marks_close(&search.marks);
    VECTOR_FREE(&search.steps);
    heap_cursor_free(&search.cursor);
    return error;
}

void root_paths_free(struct root_paths *paths) {
    VECTOR_EACH (path, &paths->paths)
        VECTOR_FREE(&path->steps);
    VECTOR_FREE(&paths->paths);
    arena_free(&paths->arena);
}
