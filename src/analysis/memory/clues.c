/* What can still be told of memory that has no owner among the objects: whose stacks, and what blocks of malloc's. */
#include "analysis/heap/class_roles.h"
#include "analysis/memory/steps.h"
#include "analysis/phrases.h"

enum {
    LEAST_TELLING_BYTES = 8 << 20,
    TELLING_SHARE = 4, /* One in this many of a use's bytes. */
    MOST_NAMED_LIBRARIES = 4
};

struct tally {
    uint64_t count, bytes;
    uint64_t example;
};

struct tallies {
    VECTOR(struct tally) all;
    struct map by_key; /* An index plus one. */
};

static void add_to_tally(struct tallies *tallies, uint64_t key, uint64_t bytes, uint64_t example) {
    if (!map_get(&tallies->by_key, key)) {
        VECTOR_PUSH(&tallies->all, {.example = example});
        map_put(&tallies->by_key, key, (void *)tallies->all.count);
    }
    struct tally *tally = &tallies->all.items[(uintptr_t)map_get(&tallies->by_key, key) - 1];
    tally->count++;
    tally->bytes += bytes;
}

/* Frees the tallies. The result is empty if none is a telling part of `whole`. */
static struct tally take_largest(struct tallies *tallies, uint64_t whole) {
    struct tally largest = {0};
    VECTOR_EACH (tally, &tallies->all)
        largest = tally->bytes > largest.bytes ? *tally : largest;
    VECTOR_FREE(&tallies->all);
    map_free(&tallies->by_key);
    return largest.bytes >= whole / TELLING_SHARE ? largest : (struct tally){0};
}

static const char *text_of(struct objects *objects, uint64_t object, const char *field) {
    return objects_string(objects, objects_get(objects, object, field));
}

static const char *stacks_clue(struct overview_builder *builder) {
    struct objects *objects = builder->heap->objects;
    struct arena *arena = &builder->out->arena;
    struct tallies tallies = {0};
    VECTOR_EACH (stack, &builder->account->stacks) {
        const char *name = text_of(objects, stack->thread, "java.lang.Thread.name");
        if (name)
            add_to_tally(&tallies, numbered_name_key(name, strlen(name)), stack->resident, stack->thread);
    }
    struct tally largest = take_largest(&tallies, builder->out->uses[USE_STACKS].resident);
    if (!largest.count)
        return NULL;
    const char *name = text_of(objects, largest.example, "java.lang.Thread.name");
    return arena_printf(arena, "%s of it in %s %s \"%s\"", phrase_size(arena, largest.bytes),
                        phrase_count(arena, largest.count, "thread"), largest.count > 1 ? "such as" : "named",
                        overview_escaped(builder->out, phrase_shortened(arena, name, LONGEST_SHOWN_NAME)));
}

struct block_census {
    const range_list *unowned;
    struct tallies sizes;
};

static void count_block(void *context, uint64_t start, uint64_t size) {
    struct block_census *census = context;
    uint64_t resident = ranges_overlap(census->unowned, start, start + size);
    /* A block that has an owner may be left with the few bytes by which malloc has rounded it up. */
    if (resident && ranges_find(census->unowned, start))
        add_to_tally(&census->sizes, size, resident, size);
}

/* A leak comes from one call, which mostly asks for one size. */
static const char *blocks_clue(struct overview_builder *builder) {
    struct arena *arena = &builder->out->arena;
    struct block_census census = {.unowned = &builder->account->resident[AREA_MALLOC_USED]};
    builder->account->visit_blocks(builder->account, count_block, &census);
    struct tally largest = take_largest(&census.sizes, ranges_size(census.unowned));
    return largest.count
               ? arena_printf(arena, "%s of it in %s of %s", phrase_size(arena, largest.bytes),
                              phrase_count(arena, largest.count, "block"), phrase_size(arena, largest.example))
               : NULL;
}

static const char *name_libraries(struct overview_builder *builder) {
    struct objects *objects = builder->heap->objects;
    struct arena *arena = &builder->out->arena;
    word_list libraries = {0};
    ownership_list_instances(builder->ownership, "java.lang.ClassLoader$NativeLibrary", &libraries);
    ownership_list_instances(builder->ownership, "jdk.internal.loader.NativeLibraries$NativeLibraryImpl", &libraries);
    const char *names = NULL;
    size_t count = 0;
    VECTOR_EACH (library, &libraries) {
        const struct klass *user = objects_mirrored(objects, objects_get(objects, *library, "fromClass"));
        const char *path = text_of(objects, *library, "name");
        if (!user || !path || is_jdks_class(user) || count++ >= MOST_NAMED_LIBRARIES)
            continue;
        const char *name = overview_escaped(builder->out, strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
        names = names ? arena_printf(arena, "%s, %s", names, name) : name;
    }
    VECTOR_FREE(&libraries);
    return count > MOST_NAMED_LIBRARIES ? arena_printf(arena, "%s and %zu more", names, count - MOST_NAMED_LIBRARIES)
                                        : names;
}

void overview_add_clues(struct overview_builder *builder) {
    struct memory_overview *out = builder->out;
    struct use_row *uses = out->uses;
    if (uses[USE_STACKS].resident >= LEAST_TELLING_BYTES)
        uses[USE_STACKS].clue = stacks_clue(builder);
    /* Netty's lost blocks are still among these, and would be told twice. */
    if (uses[USE_MALLOC].resident >= LEAST_TELLING_BYTES && !out->netty_lost_bytes)
        uses[USE_MALLOC].clue = blocks_clue(builder);
    if (uses[USE_MALLOC].resident + uses[USE_OTHER_ALLOCATOR].resident >= LEAST_TELLING_BYTES)
        out->native_libraries = name_libraries(builder);
}
