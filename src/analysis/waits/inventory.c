#include "analysis/waits/inventory.h"

#include "analysis/waits/application.h"
#include "analysis/waits/nearby.h"
#include "analysis/waits/plans.h"
#include "base/cstring.h"

enum {
    MOST_OBJECTS = 60000,
    MOST_INSTANCES = 32,
    MOST_BEHIND_FIELD = 6000, /* Of the JDK's objects. A map of beans has a node for each. */
    KEPT_FOR_VALUES = 500,    /* Of those, so that the nodes of a large map do not take all. */
    LONGEST_ARRAY = 8192,
    MOST_OF_A_KIND = 16, /* In a row, after which a collection is taken to hold data. */
    MOST_THREADS_ALIKE = 32,
    MOST_WALKED = 100,
    MOST_WALKED_ALIKE = 2,
    WALKED_FRAMES = 40
};

struct inventory {
    klass_list classes;
    possession_list notable;
};

struct class_tally {
    bool is_of_jdk, is_notable;
    size_t entered;
};

/* What has been met behind one field. */
struct field_tally {
    size_t entered, repeats;
};

struct search {
    struct wait_reader *reader;
    struct inventory *inventory;
    struct plans plans;
    struct map seen, by_class, by_field;
    possession_list pending; /* The nearest first. */
};

static bool is_notable(const struct klass *klass) {
    if (strstr(klass->name, "Pool") || (klass->super && strstr(klass->super->name, "Pool")))
        return true;
    if (klass_is_a(klass, "java.lang.Thread"))
        return true;
    while (klass->super && !is_jdk_class(klass->name))
        klass = klass->super;
    return string_starts_with(klass->name, "java.util.concurrent.") &&
           (string_ends_with(klass->name, "Semaphore") || strstr(klass->name, "Blocking") ||
            string_ends_with(klass->name, "Lock"));
}

static struct class_tally *tally_of_class(struct search *search, const struct klass *klass) {
    struct class_tally *tally = map_get(&search->by_class, (uintptr_t)klass);
    if (!tally) {
        tally = ARENA_NEW(&search->plans.arena, struct class_tally);
        *tally = (struct class_tally){klass->is_array || is_jdk_class(klass->name), is_notable(klass), 0};
        map_put(&search->by_class, (uintptr_t)klass, tally);
    }
    return tally;
}

/* Maps and lists of the JDK's belong to the field that holds them. */
static struct field_tally *tally_of_field(struct search *search, const struct possession *way) {
    uint64_t key = hash_word((uintptr_t)way->field) + (way->field ? 0 : way->owner);
    struct field_tally *tally = map_get(&search->by_field, key);
    if (!tally)
        map_put(&search->by_field, key, tally = ARENA_NEW(&search->plans.arena, struct field_tally));
    return tally;
}

static bool is_exhausted(const struct search *search, const struct field_tally *behind) {
    return behind->entered >= MOST_BEHIND_FIELD || behind->repeats >= MOST_OF_A_KIND ||
           search->pending.count >= MOST_OBJECTS;
}

/* `behind` is NULL if the way's own field has the object. */
static void meet(struct search *search, struct possession way, uint64_t object, struct field_tally *behind) {
    struct objects *objects = search->reader->objects;
    bool is_new = object && !map_get(&search->seen, object);
    way.object = object;
    way.klass = object ? objects_class_of(objects, object) : NULL;
    way.is_in_field = !behind;
    if (!way.klass || plans_get(&search->plans, objects, way.klass)->is_left_out)
        return;
    struct class_tally *tally = tally_of_class(search, way.klass);
    /* A thread's frame may have led to it before its field does. */
    if (tally->is_notable && (is_new || way.is_in_field))
        VECTOR_PUSH(&search->inventory->notable, way);
    if (!is_new)
        return;
    map_put(&search->seen, object, search);
    bool is_entered = tally->is_of_jdk || tally->entered++ < MOST_INSTANCES;
    if (behind && tally->is_of_jdk)
        behind->entered++;
    else if (behind)
        behind->repeats = is_entered ? 0 : behind->repeats + 1;
    if (is_entered && search->pending.count < MOST_OBJECTS)
        VECTOR_PUSH(&search->pending, way);
}

static void enter(struct search *search, struct possession way) {
    struct objects *objects = search->reader->objects;
    const struct plan *plan = plans_get(&search->plans, objects, way.klass);
    struct field_tally *behind = tally_of_field(search, &way);
    uint32_t length = way.klass->is_array ? objects_length(objects, way.object) : 0;
    way.among = MAX_OF(way.among, length);
    way.is_behind_thread |= plan->is_thread;
    for (const struct plan_step *step = plan->steps; step && step < plan->steps + plan->count; step++) {
        bool is_own = !tally_of_class(search, step->holder)->is_of_jdk;
        if (!is_own && is_exhausted(search, behind))
            break;
        struct possession next = way;
        if (is_own) {
            next.owner = way.object;
            next.holder = step->holder;
            next.field = step->field;
        }
        meet(search, next, objects_reference_at(objects, way.object, step->offset), is_own ? NULL : behind);
    }
    for (uint32_t i = 0; i < MIN_OF(length, LONGEST_ARRAY) && !is_exhausted(search, behind); i++) {
        meet(search, way, objects_element(objects, way.object, i), behind);
        if (behind->entered + KEPT_FOR_VALUES >= MOST_BEHIND_FIELD)
            break;
    }
}

static void meet_statics(struct search *search, struct klass *klass) {
    struct inspector *inspector = search->reader->inspector;
    objects_read_fields(inspector->objects, klass);
    for (size_t i = 0; i < klass->field_count; i++) {
        const struct java_field *field = &klass->fields[i];
        if (field->access & ACC_STATIC && field_is_reference(field))
            meet(search, (struct possession){.holder = klass, .field = field, .is_static = true},
                 inspector->read_static(inspector, klass, field), NULL);
    }
}

static void meet_statics_of_heap(struct search *search, struct heap *heap) {
    VECTOR_EACH (root, &heap_roots(heap)->all) {
        if (root->kind == ROOT_STATIC && root->owner && class_may_be_application(root->owner->klass))
            meet(search, (struct possession){.owner = root->object}, root->object, NULL);
    }
}

static void meet_threads(struct search *search) {
    struct map count_by_stack = {0};
    frame_object_list held = {0};
    size_t walked = 0;
    VECTOR_EACH (thread, &search->reader->dump->threads) {
        size_t alike = (size_t)map_get(&count_by_stack, (uintptr_t)thread->stack);
        if (!thread->object || alike == MOST_THREADS_ALIKE)
            continue;
        map_put(&count_by_stack, (uintptr_t)thread->stack, (void *)(alike + 1));
        held.count = 0;
        VECTOR_PUSH(&held, {thread->object, 0});
        if (alike < MOST_WALKED_ALIKE && walked++ < MOST_WALKED)
            frames_list_objects(search->reader, thread, WALKED_FRAMES, &held);
        VECTOR_EACH (each, &held)
            meet(search, (struct possession){.owner = thread->object, .thread = thread}, each->object, NULL);
    }
    VECTOR_FREE(&held);
    map_free(&count_by_stack);
}

static struct inventory *inventory_of(struct wait_reader *reader) {
    if (reader->inventory)
        return reader->inventory;
    struct inventory *inventory = reader->inventory = memory_allocate(1, sizeof *inventory);
    struct search search = {.reader = reader, .inventory = inventory};
    klass_list all = {0};
    if (reader->inspector->list_classes)
        reader->inspector->list_classes(reader->inspector, &all);
    VECTOR_EACH (klass, &all) {
        if (!(*klass)->is_array && !is_jdk_class((*klass)->name))
            VECTOR_PUSH(&inventory->classes, *klass);
        if (class_may_be_application(*klass))
            meet_statics(&search, *klass);
    }
    if (reader->heap)
        meet_statics_of_heap(&search, reader->heap);
    size_t entered = 0;
    while (entered < search.pending.count && search.pending.count < MOST_OBJECTS / 2)
        enter(&search, search.pending.items[entered++]);
    meet_threads(&search);
    while (entered < search.pending.count)
        enter(&search, search.pending.items[entered++]);
    VECTOR_FREE(&all);
    VECTOR_FREE(&search.pending);
    map_free(&search.seen);
    map_free(&search.by_class);
    map_free(&search.by_field);
    plans_free(&search.plans);
    return inventory;
}

const possession_list *inventory_list(struct wait_reader *reader) {
    return &inventory_of(reader)->notable;
}

const klass_list *inventory_classes(struct wait_reader *reader) {
    return &inventory_of(reader)->classes;
}

void inventory_free(struct inventory *inventory) {
    if (!inventory)
        return;
    VECTOR_FREE(&inventory->classes);
    VECTOR_FREE(&inventory->notable);
    free(inventory);
}
