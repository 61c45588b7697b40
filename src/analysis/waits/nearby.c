#include "analysis/waits/nearby.h"

#include "analysis/waits/plans.h"

enum {
    FARTHEST = 14,
    FARTHEST_FROM_STATIC = 7,
    OBJECTS_FOR_STATICS = 2000, /* Of one class. */
    LONGEST_ARRAY = 512,
    DEEPEST_STACK = 400,
    /* A process may be held still for the search. A copy is not. */
    MOST_OBJECTS = 60000,
    MOST_THREADS = 2000,
    MOST_ALIKE = 500,
    COPY_FACTOR = 8
};

/* One way to an object: from another, from a thread, or from a static field. */
struct link {
    uint32_t next; /* Plus one, as are all numbers of links and nodes. */
    uint32_t from; /* A node, or 0. */
    uint32_t frame;
    const struct java_thread *thread;
    const struct klass *klass;
    const struct java_field *field;
};

struct node {
    uint64_t object;
    struct klass *klass;
    uint32_t first_link, depth;
    uint32_t question; /* The last one that came by. */
};

struct nearby {
    struct wait_reader *reader;
    struct plans plans;
    VECTOR(struct node) nodes; /* The nearest first. */
    VECTOR(struct link) links;
    struct map node_by_object;
    struct map added_classes;
    size_t most_objects;
    uint32_t expanded;
    uint32_t questions;
    struct extent {
        bool is_cut;     /* Threads or near objects were left out. */
        bool is_shallow; /* References lead on from the farthest objects, or from the rest of a long array. */
    } extent;
};

static const struct plan *plan_of(struct nearby *nearby, struct klass *klass) {
    return plans_get(&nearby->plans, nearby->reader->objects, klass);
}

static uint32_t number_of(const struct nearby *nearby, uint64_t object) {
    return (uint32_t)(uintptr_t)map_get(&nearby->node_by_object, object);
}

static void add_link(struct nearby *nearby, uint64_t object, uint32_t depth, struct link link) {
    uint32_t number = object ? number_of(nearby, object) : 0;
    if (!number) {
        bool has_room = nearby->nodes.count < nearby->most_objects;
        nearby->extent.is_cut |= object && !has_room;
        struct klass *klass = object && has_room ? objects_class_of(nearby->reader->objects, object) : NULL;
        if (!klass || plan_of(nearby, klass)->is_left_out)
            return;
        VECTOR_PUSH(&nearby->nodes, {.object = object, .klass = klass, .depth = depth});
        number = nearby->nodes.count;
        map_put(&nearby->node_by_object, object, (void *)(uintptr_t)number);
    }
    link.next = nearby->nodes.items[number - 1].first_link;
    VECTOR_PUSH(&nearby->links, link);
    nearby->nodes.items[number - 1].first_link = nearby->links.count;
}

static void add_threads(struct nearby *nearby, size_t factor) {
    struct wait_reader *reader = nearby->reader;
    struct map count_by_stack = {0};
    frame_object_list held = {0};
    size_t searched = 0;
    VECTOR_EACH (thread, &reader->dump->threads) {
        size_t alike = (size_t)map_get(&count_by_stack, (uintptr_t)thread->stack) + 1;
        map_put(&count_by_stack, (uintptr_t)thread->stack, (void *)alike);
        if (!thread->object)
            continue;
        /* Past the limit, room is left for the few whose stacks are their own. */
        if (alike > MOST_ALIKE * factor || searched >= (alike > 1 ? 1 : 2) * factor * MOST_THREADS) {
            nearby->extent.is_cut = true;
            continue;
        }
        searched++;
        held.count = 0;
        nearby->extent.is_cut |= !frames_list_objects(reader, thread, DEEPEST_STACK * factor, &held) ||
                                 thread->problem || thread->stack->count > DEEPEST_STACK * factor;
        add_link(nearby, thread->object, 0, (struct link){.thread = thread, .frame = IN_THREAD_OBJECT});
        VECTOR_EACH (each, &held)
            add_link(nearby, each->object, 0, (struct link){.thread = thread, .frame = each->frame});
    }
    nearby->extent.is_cut |= reader->dump->lacks_threads;
    VECTOR_FREE(&held);
    map_free(&count_by_stack);
}

static void expand(struct nearby *nearby, uint32_t number) {
    struct objects *objects = nearby->reader->objects;
    struct node node = nearby->nodes.items[number - 1];
    const struct plan *plan = plan_of(nearby, node.klass);
    for (size_t i = 0; i < plan->count; i++)
        add_link(nearby, objects_reference_at(objects, node.object, plan->steps[i].offset), node.depth + 1,
                 (struct link){.from = number, .field = plan->steps[i].field});
    uint32_t length = node.klass->is_array ? objects_length(objects, node.object) : 0;
    nearby->extent.is_shallow |= length > LONGEST_ARRAY;
    for (uint32_t i = 0; i < MIN_OF(length, LONGEST_ARRAY); i++)
        add_link(nearby, objects_element(objects, node.object, i), node.depth + 1, (struct link){.from = number});
}

/* Once there is no room, the objects that have been met still tell of each other. */
static void expand_all(struct nearby *nearby) {
    while (nearby->expanded < nearby->nodes.count) {
        const struct node *node = &nearby->nodes.items[nearby->expanded++];
        if (node->depth < FARTHEST)
            expand(nearby, nearby->expanded);
        else
            nearby->extent.is_shallow |= node->klass->is_array || plan_of(nearby, node->klass)->count;
    }
}

static struct nearby *nearby_of(struct wait_reader *reader) {
    if (reader->nearby)
        return reader->nearby;
    size_t factor = reader->heap ? COPY_FACTOR : 1;
    struct nearby *nearby = reader->nearby = memory_allocate(1, sizeof *nearby);
    *nearby = (struct nearby){.reader = reader, .most_objects = MOST_OBJECTS * factor};
    add_threads(nearby, factor);
    expand_all(nearby);
    return nearby;
}

/* What is added later has room of its own, and does not make the search of the threads less complete. */
static bool begin_statics(struct nearby *nearby, const void *source) {
    if (map_get(&nearby->added_classes, (uintptr_t)source))
        return false;
    map_put(&nearby->added_classes, (uintptr_t)source, nearby);
    nearby->most_objects = nearby->nodes.count + OBJECTS_FOR_STATICS;
    return true;
}

static void end_statics(struct nearby *nearby, struct extent extent) {
    expand_all(nearby);
    nearby->extent = extent;
}

static void link_statics(struct nearby *nearby, struct klass *klass) {
    struct wait_reader *reader = nearby->reader;
    objects_read_fields(reader->objects, klass);
    for (size_t i = 0; i < klass->field_count; i++) {
        const struct java_field *field = &klass->fields[i];
        if (field->access & ACC_STATIC && field_is_reference(field))
            add_link(nearby, reader->inspector->read_static(reader->inspector, klass, field),
                     FARTHEST - FARTHEST_FROM_STATIC, (struct link){.klass = klass, .field = field});
    }
}

void nearby_add_statics(struct wait_reader *reader, struct klass *klass) {
    struct nearby *nearby = nearby_of(reader);
    struct extent extent = nearby->extent;
    if (!reader->inspector->read_static || !begin_statics(nearby, klass))
        return;
    link_statics(nearby, klass);
    end_statics(nearby, extent);
}

void nearby_add_hooks(struct wait_reader *reader) {
    struct nearby *nearby = nearby_of(reader);
    struct extent extent = nearby->extent;
    if (!reader->inspector->read_boot_static || !begin_statics(nearby, NULL))
        return;
    uint64_t hooks =
        reader->inspector->read_boot_static(reader->inspector, "java/lang/ApplicationShutdownHooks", "hooks");
    add_link(nearby, hooks, FARTHEST - FARTHEST_FROM_STATIC,
             (struct link){.klass = objects_class_of(reader->objects, hooks)});
    end_statics(nearby, extent);
}

void nearby_add_owner(struct wait_reader *reader, uint64_t object) {
    struct nearby *nearby = nearby_of(reader);
    struct extent extent = nearby->extent;
    if (!begin_statics(nearby, (void *)object))
        return;
    add_link(nearby, object, FARTHEST - FARTHEST_FROM_STATIC,
             (struct link){.klass = objects_class_of(reader->objects, object)});
    end_statics(nearby, extent);
}

struct way_back {
    uint32_t number, distance;
};

bool nearby_find_holders(struct wait_reader *reader, struct nearby_question question, holding_list *out) {
    struct nearby *nearby = nearby_of(reader);
    VECTOR(struct way_back) ways = {0};
    struct map found = {0};
    bool is_static = false;
    uint32_t start = number_of(nearby, question.object), stamp = ++nearby->questions;
    if (start) {
        VECTOR_PUSH(&ways, {start, 0});
        nearby->nodes.items[start - 1].question = stamp;
    }
    for (size_t i = 0; i < ways.count; i++) {
        struct way_back way = ways.items[i];
        const struct node *node = &nearby->nodes.items[way.number - 1];
        /* One that is yet to start is no more than a task. */
        bool is_thread = i && plan_of(nearby, node->klass)->is_thread &&
                         objects_thread_status(reader->objects, node->object) != STATUS_NEW;
        for (uint32_t next = node->first_link; next; next = nearby->links.items[next - 1].next) {
            const struct link *link = &nearby->links.items[next - 1];
            if (link->thread && (!is_thread || link->thread->object == node->object) &&
                !map_get(&found, (uintptr_t)link->thread)) {
                map_put(&found, (uintptr_t)link->thread, nearby);
                VECTOR_PUSH(out, {link->thread, link->frame, way.distance});
            }
            is_static |= !link->thread && !link->from && !is_thread;
            struct node *from = link->from && !is_thread ? &nearby->nodes.items[link->from - 1] : NULL;
            if (!from || from->question == stamp || (question.farthest && way.distance == question.farthest))
                continue;
            from->question = stamp;
            if (!question.is_fence || !question.is_fence(question.context, from->object, from->klass))
                VECTOR_PUSH(&ways, {link->from, way.distance + 1});
        }
    }
    VECTOR_FREE(&ways);
    map_free(&found);
    return is_static;
}

void nearby_list_instances(struct wait_reader *reader, const char *class_name, word_list *out) {
    struct nearby *nearby = nearby_of(reader);
    struct map wanted = {0};
    MAP_EACH (entry, &nearby->plans.by_klass) {
        if (klass_is_a((const struct klass *)(uintptr_t)entry->key, class_name))
            map_put(&wanted, entry->key, nearby);
    }
    VECTOR_EACH (node, &nearby->nodes) {
        if (map_get(&wanted, (uintptr_t)node->klass))
            VECTOR_PUSH(out, node->object);
    }
    map_free(&wanted);
}

void nearby_list_referrers(struct wait_reader *reader, uint64_t object, referrer_list *out) {
    struct nearby *nearby = nearby_of(reader);
    uint32_t number = number_of(nearby, object);
    for (uint32_t next = number ? nearby->nodes.items[number - 1].first_link : 0; next && nearby->links.items;
         next = nearby->links.items[next - 1].next) {
        const struct link *link = &nearby->links.items[next - 1];
        const struct node *from = link->from ? &nearby->nodes.items[link->from - 1] : NULL;
        if (!link->thread)
            VECTOR_PUSH(out, {from ? from->object : 0, from ? from->klass : link->klass, link->field});
    }
}

bool nearby_is_complete(struct wait_reader *reader) {
    return !nearby_of(reader)->extent.is_cut;
}

bool nearby_is_exhaustive(struct wait_reader *reader) {
    return nearby_is_complete(reader) && !reader->nearby->extent.is_shallow;
}

void nearby_free(struct nearby *nearby) {
    if (!nearby)
        return;
    VECTOR_FREE(&nearby->nodes);
    VECTOR_FREE(&nearby->links);
    map_free(&nearby->node_by_object);
    map_free(&nearby->added_classes);
    plans_free(&nearby->plans);
    free(nearby);
}
