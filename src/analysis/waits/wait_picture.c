#include "analysis/waits/wait_picture.h"

#include "analysis/phrases.h"
#include "analysis/waits/application.h"
#include "analysis/waits/frames.h"

enum {
    MOST_TREES = 12,
    MOST_NODES_IN_TREE = 40,
    MOST_CHILDREN = 4
};

struct node {
    enum picture_kind kind;
    const struct java_thread *thread; /* The first of its threads, or the first that waits for it. */
    const struct thing *thing;        /* Of something awaited, of its queued tasks, and of an owner that has ended. */
    const struct thing *held;         /* Of an owner: what it holds together with others. May be NULL. */
    size_t threads, weight;           /* Its own, and those with all behind it. */
    struct node *parent, *cycle, *first_child, *next_sibling;
    struct node *waiters; /* Of something awaited or joined: the threads for which nobody waits in turn. */
    bool is_in_cycle, may_pass, is_dead_end;
    int index; /* In the picture, plus one. */
};

typedef VECTOR(struct node *) node_list;

struct painter {
    const struct wait_graph *graph;
    struct arena *texts, arena;
    node_list all;
    struct map by_thread, by_awaited;
    struct map fellows; /* From each holder to the one whose node stands for it. */
};

static struct node *new_node(struct painter *painter, enum picture_kind kind, const struct java_thread *thread) {
    struct node *node = ARENA_NEW(&painter->arena, struct node);
    *node = (struct node){.kind = kind, .thread = thread};
    VECTOR_PUSH(&painter->all, node);
    return node;
}

static struct node *node_of_owner(struct painter *painter, const struct java_thread *thread) {
    struct node *node = map_get(&painter->by_thread, (uintptr_t)thread);
    if (!node) {
        node = new_node(painter, PICTURE_THREADS, thread);
        node->threads = 1;
        map_put(&painter->by_thread, (uintptr_t)thread, node);
    }
    return node;
}

static struct node *node_of_awaited(struct painter *painter, const struct thing *thing,
                                    const struct java_thread *waiter) {
    if (thing->kind == WAIT_JOIN)
        return node_of_owner(painter, thing->owner);
    struct node *node = map_get(&painter->by_awaited, (uintptr_t)thing);
    if (node)
        return node;
    node = new_node(painter, PICTURE_AWAITED, waiter);
    node->thing = thing;
    map_put(&painter->by_awaited, (uintptr_t)thing, node);
    if (thing->owner) {
        node->parent = node_of_owner(painter, thing->owner);
        node->parent->held = thing->holders.count > 1 ? thing : node->parent->held;
    } else if (thing->ended_owner) {
        node->parent = new_node(painter, PICTURE_ENDED_THREAD, waiter);
        node->parent->thing = thing;
        node->parent->is_dead_end = true;
    } else {
        node->is_dead_end = thing->is_reported || thing->kind == WAIT_CARRIER;
    }
    return node;
}

/* What leads to no thread is drawn if it holds others up or is a finding: any server has threads at sockets and queues.
 */
static bool is_drawn(const struct painter *painter, const struct java_thread *thread) {
    const struct wait *wait = wait_of(painter->graph, thread);
    if (!wait->thing || wait->first_behind || wait->first_backlog || wait->is_in_cycle)
        return wait->thing;
    if (wait->owner)
        return !wait->is_idle || map_get(&painter->fellows, (uintptr_t)thread);
    return !map_get(&painter->fellows, (uintptr_t)thread) &&
           (wait->thing->is_reported || wait->thing->ended_owner || wait->kind == WAIT_CARRIER);
}

static void add_things(struct painter *painter) {
    VECTOR_EACH (each, &painter->graph->things) {
        const struct thing *thing = *each;
        if (!thing->owner || (!thing->backlog && !thing->waiters.count))
            continue;
        VECTOR_EACH (holder, &thing->holders)
            map_put(&painter->fellows, (uintptr_t)*holder, (void *)thing->owner);
        if (!thing->backlog)
            continue;
        struct node *tasks = new_node(painter, PICTURE_THREADS, thing->owner);
        tasks->thing = thing;
        tasks->parent = node_of_awaited(painter, thing, thing->owner);
    }
}

static void add_waits(struct painter *painter) {
    const struct wait_graph *graph = painter->graph;
    add_things(painter);
    VECTOR_EACH (thread, &graph->dump->threads) {
        if (is_drawn(painter, thread))
            node_of_awaited(painter, wait_of(graph, thread)->thing, thread);
    }
    VECTOR_EACH (thread, &graph->dump->threads) {
        const struct wait *wait = wait_of(graph, thread);
        if (!is_drawn(painter, thread))
            continue;
        struct node *awaited = node_of_awaited(painter, wait->thing, thread),
                    *node = map_get(&painter->by_thread, (uintptr_t)thread);
        const struct java_thread *deputy = map_get(&painter->fellows, (uintptr_t)thread);
        if (!node && deputy && deputy != thread && wait_of(graph, deputy)->thing == wait->thing &&
            is_drawn(painter, deputy))
            continue; /* A second box would count it twice. */
        if (!node) {
            node = awaited->waiters = awaited->waiters ? awaited->waiters : new_node(painter, PICTURE_THREADS, thread);
            node->threads++;
        }
        /* A cycle is drawn as a tree, and one more arrow from its root. */
        *(wait->is_in_cycle && wait->end == thread ? &node->cycle : &node->parent) = awaited;
        node->is_in_cycle = wait->is_in_cycle;
        awaited->is_in_cycle |= wait->is_in_cycle;
        if (wait->is_in_cycle)
            node->may_pass = awaited->may_pass = wait_of(graph, wait->end)->may_pass;
    }
}

static bool is_stuck(const struct node *node) {
    return (node->is_in_cycle && !node->may_pass) || node->is_dead_end;
}

/* Returns the roots. */
static node_list weigh(struct painter *painter) {
    node_list order = {0};
    VECTOR_EACH (each, &painter->all) {
        struct node *node = *each;
        node->weight = node->threads;
        if (!node->parent) {
            VECTOR_PUSH(&order, node);
            continue;
        }
        node->next_sibling = node->parent->first_child;
        node->parent->first_child = node;
    }
    size_t roots = order.count;
    for (size_t i = 0; i < order.count; i++) {
        for (struct node *child = order.items[i]->first_child; child; child = child->next_sibling)
            VECTOR_PUSH(&order, child);
    }
    for (; order.count > roots; order.count--)
        order.items[order.count - 1]->parent->weight += order.items[order.count - 1]->weight;
    return order;
}

static int compare_nodes(const void *a, const void *b) {
    const struct node *first = *(struct node *const *)a, *second = *(struct node *const *)b;
    int order = COMPARE(second->is_in_cycle + is_stuck(second), first->is_in_cycle + is_stuck(first));
    order = order ? order : COMPARE(second->weight, first->weight);
    return order ? order : COMPARE(first->thread, second->thread);
}

static void label_threads(struct arena *arena, const struct node *node, const struct wait *wait,
                          struct picture_node *out) {
    const struct stack_frame *own = stack_blamed_frame(node->thread->stack);
    const char *name = phrase_thread(arena, node->thread);
    if (wait->kind == WAIT_JOIN)
        out->relation = node->threads == 1 ? "joins" : "join";
    else
        out->relation = node->threads == 1 ? "waits for" : "wait for";
    out->label = node->threads == 1 ? name : phrase_count(arena, node->threads, "thread");
    if (node->held)
        out->label = arena_printf(arena, "%s and %zu more", name, node->held->holders.count - 1);
    if (node->threads > 1)
        out->detail = arena_printf(arena, "such as %s", name);
    else if (!wait->thing)
        out->detail = phrase_activity(arena, node->thread);
    else if (own && own->location->method->source_file && own->location->line >= 0)
        out->detail = arena_printf(arena, "at %s:%d", own->location->method->source_file, own->location->line);
    else
        out->detail = own ? phrase_location(arena, own->location) : "";
}

static struct picture_node describe(struct painter *painter, const struct node *node) {
    struct arena *arena = painter->texts;
    const struct wait *wait = wait_of(painter->graph, node->thread);
    struct picture_node out = {.kind = node->kind,
                               .thread = node->thread,
                               .parent = node->parent ? node->parent->index - 1 : -1,
                               .cycle = -1,
                               .is_stuck = is_stuck(node),
                               .relation = ""};
    const struct thing *thing = node->thing;
    if (node->kind == PICTURE_THREADS && thing) {
        out.label = phrase_count(arena, thing->backlog, "queued task");
        out.relation = thing->backlog == 1 ? "waits for" : "wait for";
        out.detail = "";
    } else if (node->kind == PICTURE_THREADS) {
        label_threads(arena, node, wait, &out);
    } else if (node->kind == PICTURE_ENDED_THREAD) {
        out.label = phrase_ended_owner(arena, thing);
        out.detail = "has ended";
    } else {
        out.label = thing->queue_name ?: phrase_thing(arena, thing);
        out.relation = phrase_relation(thing);
        out.detail = thing->party
                         ?: thing->object ? arena_printf(arena, "0x%llx", (unsigned long long)thing->object)
                                          : "";
    }
    return out;
}

static void add_tree(struct painter *painter, struct node *root, struct wait_picture *out) {
    node_list shown = {0}, children = {0};
    VECTOR_PUSH(&shown, root);
    for (size_t i = 0; i < shown.count; i++) {
        struct node *node = shown.items[i];
        VECTOR_PUSH(&out->nodes, describe(painter, node));
        node->index = (int)out->nodes.count;
        children.count = 0;
        for (struct node *child = node->first_child; child; child = child->next_sibling)
            VECTOR_PUSH(&children, child);
        VECTOR_SORT(&children, compare_nodes);
        VECTOR_EACH (child, &children) {
            if (child < children.items + MOST_CHILDREN && shown.count < MOST_NODES_IN_TREE)
                VECTOR_PUSH(&shown, *child);
            else
                VECTOR_LAST(&out->nodes)->hidden += (*child)->weight;
        }
    }
    if (root->cycle)
        out->nodes.items[root->index - 1].cycle = root->cycle->index - 1;
    VECTOR_FREE(&shown);
    VECTOR_FREE(&children);
}

void wait_picture_build(const struct wait_graph *graph, struct arena *arena, struct wait_picture *out) {
    struct painter painter = {.graph = graph, .texts = arena};
    *out = (struct wait_picture){0};
    add_waits(&painter);
    node_list roots = weigh(&painter);
    VECTOR_SORT(&roots, compare_nodes);
    struct map drawn = {0}; /* Trees of one size whose roots hold one kind of thing at one line count as alike. */
    VECTOR_EACH (root, &roots) {
        uint64_t shape = hash_word(stack_hash_of_place((*root)->thread->stack) + (*root)->kind) + (*root)->weight;
        const struct thing *awaited = (*root)->first_child ? (*root)->first_child->thing : NULL;
        shape += awaited ? hash_word((uintptr_t)awaited->klass) : 0;
        const struct node *alike = map_get(&drawn, shape);
        if (alike) {
            out->nodes.items[alike->index - 1].alike++;
        } else if (drawn.count < MOST_TREES) {
            map_put(&drawn, shape, *root);
            add_tree(&painter, *root, out);
        } else {
            out->hidden += (*root)->weight;
        }
    }
    map_free(&drawn);
    VECTOR_FREE(&roots);
    VECTOR_FREE(&painter.all);
    map_free(&painter.by_thread);
    map_free(&painter.by_awaited);
    map_free(&painter.fellows);
    arena_free(&painter.arena);
}
