#include "debugger/program/tracked_threads.h"

#include "base/cstring.h"
#include "debugger/link/replies.h"
#include "debugger/program/class_search.h"
#include "debugger/program/objects.h"
#include "debugger/session/ask.h"

enum {
    BATCH = 1024,
    SLOTS_IN_SLICE = 256,
};

/* The fields that lead from the JDK's registry to each thread, and from a thread to the scopes that it has opened. */
static const struct {
    const char *holder, *name;
} LINKS[] = {
    {"Ljava/util/concurrent/ConcurrentHashMap$CollectionView;", "map"},
    {"Ljava/util/concurrent/ConcurrentHashMap;", "table"},
    {"Ljava/util/concurrent/ConcurrentHashMap;", "nextTable"},
    {"Ljava/util/concurrent/ConcurrentHashMap$Node;", "key"},
    {"Ljava/util/concurrent/ConcurrentHashMap$Node;", "next"},
    {"Ljava/util/concurrent/ConcurrentHashMap$TreeBin;", "first"},
    {"Ljava/lang/ref/Reference;", "referent"},
    {"Ljava/util/concurrent/ThreadPerTaskExecutor;", "threads"},
    {"Ljdk/internal/vm/SharedThreadContainer;", "virtualThreads"},
    {"Ljava/lang/Thread;", "headStackableScopes"},
    {"Ljdk/internal/vm/StackableScope;", "previous"},
    {"Ljdk/internal/misc/ThreadFlock$ThreadContainerImpl;", "flock"},
    {"Ljdk/internal/misc/ThreadFlock;", "threads"},
};

struct links {
    size_t count;
    struct buffer ids; /* As on the wire. */
};

struct slice {
    uint64_t array;
    int32_t first, count;
};

struct search {
    struct debugger *debugger;
    const struct class *virtual_thread;
    word_list *threads;
    struct map seen, links_by_class;
    word_list objects, arrays;   /* Still to be read, */
    VECTOR(struct slice) slices; /* and these too. */
};

static void add(struct search *search, struct jdwp_value value) {
    if (!value.bits || map_get(&search->seen, value.bits))
        return;
    map_put(&search->seen, value.bits, search);
    VECTOR_PUSH(value.tag == JDWP_TAG_ARRAY ? &search->arrays : &search->objects, value.bits);
}

static struct error *links_of(struct search *search, struct class *class, const struct links **out) {
    struct debugger *debugger = search->debugger;
    if ((*out = map_get(&search->links_by_class, class->base.id)))
        return NULL;
    struct links *links = ARENA_NEW(&debugger->state.arena, struct links);
    map_put(&search->links_by_class, class->base.id, links);
    *out = links;
    for (int depth = 0; class && depth < DEEPEST_HIERARCHY; class = (struct class *)class->base.super, depth++) {
        TRY(class_load_signature(debugger, class));
        TRY(class_load_shape(debugger, class));
        for (size_t i = 0; i < COUNT_OF(LINKS); i++) {
            const struct expr_member *field = NULL;
            if (string_equals(class->base.signature, LINKS[i].holder))
                TRY(class_field(debugger, class, LINKS[i].name, &field));
            if (field)
                jdwp_write_id(&links->ids, field->id);
            links->count += field != NULL;
        }
    }
    return NULL;
}

/* Each reply has so many bytes before a list of tagged values. */
static struct error *add_values(struct search *search, struct reply **replies, size_t count, size_t skipped) {
    for (size_t i = 0; i < count; i++) {
        struct jdwp_reader in;
        TRY(await(search->debugger, replies[i], &in));
        jdwp_read_bytes(&in, skipped);
        for (size_t left = jdwp_read_count(&in, 1 + JDWP_ID_SIZE); left; left--)
            add(search, jdwp_read_value(&in));
        TRY(check_read(&in));
    }
    return NULL;
}

static struct error *read_objects(struct search *search, struct reply **replies) {
    struct debugger *debugger = search->debugger;
    size_t count = MIN_OF(search->objects.count, BATCH);
    const uint64_t *objects = search->objects.items + (search->objects.count -= count);
    for (size_t i = 0; i < count; i++)
        replies[i] = ASK(debugger, &debugger->state, JDWP_OBJECT_REFERENCE_TYPE, ID(objects[i]));
    for (size_t i = 0; i < count; i++) {
        struct class *class;
        const struct links *links;
        TRY(await_class(debugger, replies[i], &class));
        TRY(links_of(search, class, &links));
        if (class == search->virtual_thread)
            VECTOR_PUSH(search->threads, objects[i]);
        replies[i] = ASK(debugger, &debugger->state, JDWP_OBJECT_GET_VALUES, ID(objects[i]), INT(links->count),
                         BYTES(&links->ids));
    }
    return add_values(search, replies, count, 0);
}

static struct error *slice_arrays(struct search *search, struct reply **replies) {
    size_t count = MIN_OF(search->arrays.count, BATCH);
    const uint64_t *arrays = search->arrays.items + (search->arrays.count -= count);
    for (size_t i = 0; i < count; i++)
        replies[i] = ASK(search->debugger, &search->debugger->state, JDWP_ARRAY_LENGTH, ID(arrays[i]));
    for (size_t i = 0; i < count; i++) {
        struct jdwp_reader in;
        TRY(await(search->debugger, replies[i], &in));
        for (int32_t left = jdwp_read_int(&in), first = 0; left > 0; left -= SLOTS_IN_SLICE, first += SLOTS_IN_SLICE)
            VECTOR_PUSH(&search->slices, (struct slice){arrays[i], first, MIN_OF(left, SLOTS_IN_SLICE)});
    }
    return NULL;
}

static struct error *read_slices(struct search *search, struct reply **replies) {
    size_t count = 0;
    for (size_t slots = 0; search->slices.count && slots < BATCH; count++) {
        struct slice slice = search->slices.items[--search->slices.count];
        slots += slice.count;
        replies[count] = ASK(search->debugger, &search->debugger->state, JDWP_ARRAY_GET_VALUES, ID(slice.array),
                             INT(slice.first), INT(slice.count));
    }
    return add_values(search, replies, count, 1);
}

static struct error *follow_links(struct search *search, size_t most) {
    struct reply **replies = arena_allocate(&search->debugger->state.arena, BATCH, sizeof *replies);
    while (search->threads->count <= most) {
        if (search->objects.count)
            TRY(read_objects(search, replies));
        else if (search->arrays.count)
            TRY(slice_arrays(search, replies));
        else if (search->slices.count)
            TRY(read_slices(search, replies));
        else
            break;
    }
    return NULL;
}

/* Gives 0 if there is no such class or field. */
static struct error *read_static(struct debugger *debugger, const char *signature, const char *name, uint64_t *object) {
    struct class *class;
    const struct expr_member *field = NULL;
    struct expr_value value = {0};
    TRY(class_named(debugger, signature, NULL, &class));
    TRY(class_field(debugger, class, name, &field));
    if (field)
        TRY(object_read_fields(debugger, 0, &field, 1, &value));
    *object = value.object;
    return NULL;
}

struct error *threads_find_tracked(struct debugger *debugger, size_t most, word_list *threads, bool *is_tracked) {
    struct class *virtual_thread;
    uint64_t registry, root;
    TRY(class_named(debugger, "Ljava/lang/VirtualThread;", NULL, &virtual_thread));
    TRY(read_static(debugger, "Ljdk/internal/vm/ThreadContainers;", "CONTAINER_REGISTRY", &registry));
    TRY(read_static(debugger, "Ljdk/internal/vm/ThreadContainers$RootContainer$TrackingRootContainer;", "VTHREADS",
                    &root));
    *is_tracked = virtual_thread && registry && root;
    if (!*is_tracked)
        return NULL;
    struct search search = {.debugger = debugger, .virtual_thread = virtual_thread, .threads = threads};
    add(&search, (struct jdwp_value){JDWP_TAG_OBJECT, registry});
    add(&search, (struct jdwp_value){JDWP_TAG_OBJECT, root});
    VECTOR_EACH (thread, threads)
        add(&search, (struct jdwp_value){JDWP_TAG_THREAD, *thread});
    struct error *error = follow_links(&search, threads->count + most);
    MAP_EACH (entry, &search.links_by_class)
        buffer_free(&((struct links *)entry->value)->ids);
    map_free(&search.links_by_class);
    map_free(&search.seen);
    VECTOR_FREE(&search.objects);
    VECTOR_FREE(&search.arrays);
    VECTOR_FREE(&search.slices);
    return error;
}
