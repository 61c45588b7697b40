#include "analysis/memory/growth.h"

#include "analysis/phrases.h"
#include "base/cstring.h"

enum {
    LEAST_CHANGE = 64 << 10,
    LEAST_NAMED_CHANGE = 1 << 20,
    LEAST_NAMED_LEAK = 128 << 10 /* Of a collection that has gained members, and most of what the heap has. */
};

static int64_t change(uint64_t now, uint64_t before) {
    return (int64_t)(now - before);
}

static void add_native(struct memory_growth *out, const char *kind, const char *description, struct owned_amount now,
                       struct owned_amount before) {
    if (llabs(change(now.bytes, before.bytes)) >= LEAST_CHANGE)
        VECTOR_PUSH(&out->native, {kind, description, change(now.bytes, before.bytes),
                                   change(now.objects, before.objects), now.bytes});
}

static struct owned_amount amount_held(const struct holders *holders, uint64_t key) {
    VECTOR_EACH (holder, &holders->all) {
        if (holder->key == key)
            return (struct owned_amount){holder->objects, holder->bytes};
    }
    return (struct owned_amount){0};
}

static void compare_owners(struct memory_growth *out, enum owner_kind kind, const struct owner_group *later,
                           const struct owner_group *earlier) {
    const char *key = described_owners[kind].key, *noun = described_owners[kind].noun;
    const struct holders *both[] = {&later->holders, &earlier->holders};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        VECTOR_EACH (holder, &both[i]->all) {
            struct owned_amount now = amount_held(&later->holders, holder->key);
            if (!i || !now.objects)
                add_native(out, key, arena_printf(&out->arena, "%ss held by %s", noun, holder->name), now,
                           amount_held(&earlier->holders, holder->key));
        }
    }
    add_native(out, key, arena_printf(&out->arena, "%ss held only softly", noun), later->soft, earlier->soft);
    add_native(out, key, arena_printf(&out->arena, "%ss only awaiting a garbage collection", noun), later->garbage,
               earlier->garbage);
}

static struct owned_amount metaspace_of(const struct memory_overview *overview, const char *class_name) {
    VECTOR_EACH (group, &overview->loaders) {
        if (string_equals_or_null(group->class_name, class_name))
            return (struct owned_amount){group->loaders, group->committed};
    }
    return (struct owned_amount){0};
}

static void compare_loaders(struct memory_growth *out, const struct memory_overview *later,
                            const struct memory_overview *earlier) {
    const struct memory_overview *both[] = {later, earlier};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        VECTOR_EACH (group, &both[i]->loaders) {
            struct owned_amount now = metaspace_of(later, group->class_name);
            if (!i || !now.objects)
                add_native(out, "metaspace", arena_printf(&out->arena, "metaspace of %s", group->summary), now,
                           metaspace_of(earlier, group->class_name));
        }
    }
}

static int compare_growths(const void *a, const void *b) {
    const struct native_growth *first = a, *second = b;
    return first->bytes != second->bytes ? COMPARE(second->bytes, first->bytes)
                                         : strcmp(first->description, second->description);
}

static const char *phrase_change(struct arena *arena, int64_t bytes) {
    return bytes ? arena_printf(arena, "has %s by %s", bytes > 0 ? "grown" : "shrunk", phrase_size(arena, llabs(bytes)))
                 : "has not changed";
}

static void say_total(struct memory_growth *out, const struct memory_overview *later) {
    struct arena *arena = &out->arena;
    if (!out->has_resident) {
        VECTOR_PUSH(&out->answer, arena_printf(arena, "The live heap %s. What is resident cannot be compared.",
                                               phrase_change(arena, out->heap.bytes)));
        return;
    }
    VECTOR_PUSH(&out->answer,
                arena_printf(arena, "In %s, resident memory %s%s, and the live heap %s.",
                             phrase_count(arena, llabs(out->seconds), "second"), phrase_change(arena, out->resident),
                             later->is_estimate ? " (an estimate)" : "", phrase_change(arena, out->heap.bytes)));
}

/* Garbage and empty heap rise and fall with each collection, and would hide a slow leak. */
static void say_uses(struct memory_growth *out, const struct memory_overview *later) {
    struct arena *arena = &out->arena;
    enum use_kind most = 0;
    for (enum use_kind use = 0; use < USE_KINDS; use++) {
        if (use != USE_HEAP_GARBAGE && use != USE_HEAP_EMPTY && out->uses[use].resident > out->uses[most].resident)
            most = use;
    }
    int64_t reusable = out->uses[USE_HEAP_GARBAGE].resident + out->uses[USE_HEAP_EMPTY].resident;
    bool is_mostly_reusable = reusable >= MAX_OF(out->uses[most].resident, LEAST_NAMED_CHANGE);
    const char *clue = later->uses[most].clue;
    if (is_mostly_reusable)
        VECTOR_PUSH(&out->answer,
                    arena_printf(arena, "The heap has %s more of garbage and empty room, which it will use again.",
                                 phrase_size(arena, reusable)));
    if (out->uses[most].resident >= LEAST_NAMED_CHANGE)
        VECTOR_PUSH(&out->answer, arena_printf(arena, "The %suse that has grown most, by %s, is \"%s\"%s.",
                                               is_mostly_reusable ? "other " : "",
                                               phrase_size(arena, out->uses[most].resident), described_uses[most].label,
                                               clue ? arena_printf(arena, ", which now has %s", clue) : ""));
}

static void say_holders(struct memory_growth *out) {
    struct arena *arena = &out->arena;
    const struct native_growth *native = out->native.count ? out->native.items : NULL;
    const struct holder_growth *held = out->heap.holders.count ? out->heap.holders.items : NULL;
    if (native && native->bytes >= LEAST_NAMED_CHANGE)
        VECTOR_PUSH(&out->answer, arena_printf(arena, "Outside the heap, %s more is in %s.",
                                               phrase_size(arena, native->bytes), native->description));
    if (!held ||
        held->bytes < (held->members > 0 && held->bytes > out->heap.bytes / 2 ? LEAST_NAMED_LEAK : LEAST_NAMED_CHANGE))
        return;
    const char *gain = held->members > 0
                           ? arena_printf(arena, "has gained %s and ", phrase_count(arena, held->members, "member"))
                           : "";
    VECTOR_PUSH(&out->answer, arena_printf(arena, "In the heap, %s more is in %s, which %snow has %s.",
                                           phrase_size(arena, held->bytes), held->holder->holders.items->name, gain,
                                           held->holder->contents));
}

void memory_growth_find(const struct memory_overview *later, const struct memory_overview *earlier,
                        struct memory_growth *out) {
    bool are_alike = later->has_account && earlier->has_account;
    *out = (struct memory_growth){.seconds = later->time - earlier->time,
                                  .has_resident = are_alike && later->is_estimate == earlier->is_estimate};
    for (enum use_kind use = 0; use < USE_KINDS; use++) {
        const struct use_row *now = &later->uses[use], *before = &earlier->uses[use];
        bool has_resident = out->has_resident && now->is_checked;
        bool has_size = are_alike || use <= USE_HEAP_SOFT || (use >= USE_DIRECT_BUFFERS && use <= USE_ZLIB);
        out->uses[use] = (struct use_growth){has_resident, has_resident ? change(now->resident, before->resident) : 0,
                                             has_size ? change(now->size, before->size) : 0};
        out->resident += out->uses[use].resident;
    }
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++)
        compare_owners(out, kind, &later->owners[kind], &earlier->owners[kind]);
    if (are_alike)
        compare_loaders(out, later, earlier);
    VECTOR_SORT(&out->native, compare_growths);
    heap_growth_find(&later->heap, &earlier->heap, &out->heap);
    say_total(out, later);
    say_holders(out);
    say_uses(out, later);
}

void memory_growth_free(struct memory_growth *growth) {
    VECTOR_FREE(&growth->answer);
    VECTOR_FREE(&growth->native);
    heap_growth_free(&growth->heap);
    arena_free(&growth->arena);
}
