/* Metaspace by the class of its loaders. */
#include "analysis/memory/steps.h"
#include "analysis/phrases.h"

enum {
    GROUPS_WITH_HOLDERS = 5,
    FEW_LOADERS = 20 /* One in this many. */
};

struct tally {
    const struct klass *klass; /* NULL for the boot loader. */
    struct loader_group group;
    bool is_permanent;
    VECTOR(struct held_object) loaders;
};

typedef VECTOR(struct tally) tally_list;

static struct tally *tally_of(struct overview_builder *builder, tally_list *tallies, struct map *by_name,
                              uint64_t loader) {
    const struct klass *klass = loader ? objects_class_of(builder->heap->objects, loader) : NULL;
    uint64_t key = klass ? hash_bytes(klass->name, strlen(klass->name)) : 0;
    if (!map_get(by_name, key)) {
        VECTOR_PUSH(tallies, {.klass = klass});
        map_put(by_name, key, (void *)tallies->count);
    }
    return &tallies->items[(uintptr_t)map_get(by_name, key) - 1];
}

static int compare_tallies(const void *a, const void *b) {
    const struct loader_group *first = &((const struct tally *)a)->group, *second = &((const struct tally *)b)->group;
    return first->committed != second->committed ? COMPARE(second->committed, first->committed)
                                                 : COMPARE(second->used, first->used);
}

static const char *summarize(struct memory_overview *overview, const struct tally *tally) {
    struct arena *arena = &overview->arena;
    const struct loader_group *group = &tally->group;
    if (!tally->klass)
        return "the boot loader";
    const char *name = overview_escaped(overview, phrase_simple_name(tally->klass));
    const char *text = phrase_count(arena, group->loaders, name);
    bool held = group->holders.objects;
    uint64_t unheld = group->holders.unreachable_objects;
    if (held && unheld <= group->loaders / FEW_LOADERS)
        return held_phrase(arena, name, &group->holders);
    if (held)
        text = arena_printf(arena, "%s %s", text, holders_phrase(arena, &group->holders));
    if (unheld)
        text = arena_printf(arena, "%s; nothing holds %s strongly", text,
                            held ? phrase_count(arena, unheld, "loader") : "them");
    return text;
}

void overview_add_loaders(struct overview_builder *builder) {
    struct memory_overview *out = builder->out;
    loader_metaspace_list *parts = &builder->account->loaders;
    tally_list tallies = {0};
    struct map by_name = {0};
    VECTOR_SORT(parts, words_compare_first);
    VECTOR_EACH (part, parts) {
        struct tally *tally = tally_of(builder, &tallies, &by_name, part->loader);
        if (!tally->loaders.count || VECTOR_LAST(&tally->loaders)->address != part->loader)
            VECTOR_PUSH(&tally->loaders, {part->loader, 0});
        VECTOR_LAST(&tally->loaders)->bytes += part->committed;
        tally->group.used += part->used;
        tally->group.committed += part->committed;
    }
    VECTOR_EACH (shape, &builder->heap->shapes) {
        struct tally *tally = tally_of(builder, &tallies, &by_name, (*shape)->loader);
        tally->group.classes += !(*shape)->klass->is_array;
        tally->is_permanent |= (*shape)->is_permanent;
    }
    VECTOR_SORT(&tallies, compare_tallies);
    VECTOR_EACH (tally, &tallies) {
        struct loader_group *group = &tally->group;
        group->loaders = tally->loaders.count;
        if (tally->klass && !tally->is_permanent && out->loaders.count < GROUPS_WITH_HOLDERS)
            holders_of_objects(builder->ownership, tally->loaders.items, group->loaders, KEPT_HOLDERS, &group->holders);
        group->class_name = tally->klass ? arena_copy_string(&out->arena, tally->klass->name) : NULL;
        group->summary = summarize(out, tally);
        if (group->loaders)
            VECTOR_PUSH(&out->loaders, *group);
        else
            holders_free(&group->holders);
        VECTOR_FREE(&tally->loaders);
    }
    VECTOR_FREE(&tallies);
    map_free(&by_name);
}
