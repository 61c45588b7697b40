#include "analysis/waits/heap_reading.h"

#include "analysis/waits/motion.h"
#include "analysis/waits/signals/signals.h"

/* A heap's roots are the objects in its threads' frames. */
struct heap_inspector {
    struct inspector inspector;
    const struct roots *roots;
    size_t *first_root, *next_root; /* By thread and by root, plus one. */
};

static bool list_frame_objects(struct inspector *inspector, const struct java_thread *thread, size_t depth,
                               frame_object_list *out) {
    const struct heap_inspector *own = (struct heap_inspector *)inspector;
    for (size_t next = own->first_root[thread - own->roots->threads.threads.items]; next;
         next = own->next_root[next - 1]) {
        const struct root *root = &own->roots->all.items[next - 1];
        if (root->frame < depth)
            VECTOR_PUSH(out, {root->object, root->frame});
    }
    return true;
}

bool wait_graph_wants_heap(const struct wait_graph *graph) {
    VECTOR_EACH (each, &graph->things) {
        const struct thing *thing = *each;
        if (!thing->wants_heap || thing->motion == MOTION_MOVED)
            continue;
        /* A signal with a thread that is to give it needs no proof, unless that one waits in a circle. */
        if (thing->kind != WAIT_SIGNAL || !thing->owner || wait_of(graph, thing->owner)->is_in_cycle)
            return true;
    }
    return false;
}

void wait_graph_add_heap(struct wait_graph *graph, struct heap *heap) {
    const struct roots *roots = heap_roots(heap);
    struct heap_inspector own = {{.objects = heap->objects, .list_frame_objects = list_frame_objects},
                                 roots,
                                 memory_allocate(roots->threads.threads.count, sizeof(size_t)),
                                 memory_allocate(roots->all.count, sizeof(size_t))};
    for (size_t index = roots->all.count; index--;) {
        const struct root *root = &roots->all.items[index];
        if (root->kind != ROOT_FRAME)
            continue;
        own.next_root[index] = own.first_root[root->thread];
        own.first_root[root->thread] = index + 1;
    }
    struct wait_graph copy;
    wait_graph_start(&copy, &roots->threads, graph->arena);
    wait_graph_read(&copy, &own.inspector, NULL, heap);
    wait_graph_trace(&copy);
    wait_graph_adopt(graph, &copy);
    signals_settle(graph, &copy, heap);
    wait_graph_free(&copy);
    free(own.first_root);
    free(own.next_root);
}
