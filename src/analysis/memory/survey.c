/* One pass over the objects that the search for holders has met, which reads only the few that matter here. */
#include "analysis/heap/places.h"
#include "analysis/memory/steps.h"

struct survey {
    struct overview_builder *builder;
    struct heap_cursor cursor;
    owner_reader **readers; /* By shape. */
    word_list pending;      /* Objects that a soft reference leads to. */
};

static void look_at(struct survey *survey, uint64_t address, const struct shape *shape) {
    struct overview_builder *builder = survey->builder;
    const struct memory_account *account = builder->account;
    struct heap_object object;
    if (!shape->is_loaded)
        return;
    if (survey->readers[shape->index])
        survey->readers[shape->index](&builder->search, address);
    if (shape->referent && shape->referent_reach == REACH_SOFT && !shape->is_finalizer)
        VECTOR_PUSH(&survey->pending, heap_load_field(&survey->cursor, address, shape->referent));
    /* A humongous object starts its region, whose size is a power of two. */
    if (account && account->region_size && !(address & (account->region_size - 1)) &&
        heap_object_at(&survey->cursor, address, &object) && object.size > account->humongous_size) {
        builder->out->humongous_objects++;
        ranges_add(&builder->humongous_waste, address + object.size,
                   ALIGN_UP(address + object.size, account->region_size));
    }
}

static void follow_soft_references(struct survey *survey) {
    struct overview_builder *builder = survey->builder;
    while (survey->pending.count) {
        uint64_t address = survey->pending.items[--survey->pending.count];
        struct heap_object object;
        if (!marks_cover(&builder->softly_held, address) || ownership_reaches(builder->ownership, address) ||
            marks_have(&builder->softly_held, address) || !heap_object_at(&survey->cursor, address, &object))
            continue;
        marks_add(&builder->softly_held, address);
        builder->soft_bytes += object.size;
        look_at(survey, address, object.shape);
        struct edge edge;
        for (uint32_t position = 0; heap_next_edge(&survey->cursor, &object, REACH_STRONG, &position, &edge);)
            VECTOR_PUSH(&survey->pending, edge.target);
    }
}

void overview_survey_objects(struct overview_builder *builder) {
    struct heap *heap = builder->heap;
    struct survey survey = {builder, {.heap = heap}, memory_allocate(heap->shapes.count, sizeof(owner_reader *)), {0}};
    VECTOR_EACH (shape, &heap->shapes) {
        owner_reader *reader = jdk_owner_reader((*shape)->klass);
        survey.readers[(*shape)->index] = reader ? reader : netty_owner_reader((*shape)->klass);
    }
    const struct routes *routes = &builder->ownership->routes;
    bool *matters = memory_allocate(routes->all.count, sizeof(bool));
    for (size_t i = 1; i < routes->all.count; i++) {
        const struct shape *shape = routes->all.items[i].shape;
        matters[i] = shape->is_loaded && (survey.readers[shape->index] || shape->referent);
    }
    uint64_t region_mask = builder->account ? builder->account->region_size - 1 : UINT64_MAX;
    VECTOR_EACH (visit, &routes->visits) {
        if (matters[visit->route] || !(visit->address & region_mask))
            look_at(&survey, visit->address, routes->all.items[visit->route].shape);
    }
    free(matters);
    follow_soft_references(&survey);
    if (builder->account)
        owners_find_handles(&builder->search, routes);
    owners_look_behind_cleaners(&builder->search, routes);
    ranges_make_set(&builder->humongous_waste);
    VECTOR_FREE(&survey.pending);
    free(survey.readers);
    heap_cursor_free(&survey.cursor);
}
