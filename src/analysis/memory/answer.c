/* The answer in words. */
#include "analysis/memory/steps.h"
#include "analysis/phrases.h"
#include "base/cstring.h"

enum {
    NAMED_SUSPECTS = 3,
    NEARLY_ALL_PERCENT = 95,
    MANY_LOADERS = 10,
    NOTABLE_LOADER_BYTES = 2 << 20,
    NOTABLE_MALLOC_BYTES = 64 << 20, /* The JVM itself takes up to this much for a program of some size. */
    /* Shares of what is resident. */
    NOTABLE_PERCENT = 20,
    UNEXPLAINED_PERCENT = 5
};

const char *held_phrase(struct arena *arena, const char *noun, const struct holders *holders) {
    /* If one holder alone is named, the count is its own. */
    const struct holder *first = holders->all.items;
    if (first->bytes >= holders->bytes / 100 * NEARLY_ALL_PERCENT && holders->bytes)
        return arena_printf(arena, "%s held by %s", phrase_count(arena, first->objects, noun), first->name);
    return arena_printf(arena, "%s %s", phrase_count(arena, holders->objects, noun), holders_phrase(arena, holders));
}

const char *owners_phrase(struct arena *arena, enum owner_kind kind, const struct owner_group *group) {
    const char *noun = described_owners[kind].noun, *text = NULL;
    if (group->holders.objects)
        text = held_phrase(arena, noun, &group->holders);
    const struct {
        struct owned_amount amount;
        const char *state;
    } others[] = {{group->soft, "held only softly"}, {group->garbage, "only awaiting a garbage collection"}};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (!others[i].amount.objects || others[i].amount.bytes < group->bytes / 20)
            continue;
        const char *part =
            arena_printf(arena, "%s %s", phrase_count(arena, others[i].amount.objects, noun), others[i].state);
        if (text && others[i].amount.bytes < group->bytes / 2)
            text = arena_printf(arena, "%s, and %s", text, part);
        else
            text = text && group->holders.bytes >= group->bytes / 20 ? arena_printf(arena, "%s, and %s", part, text)
                                                                     : part;
    }
    return text;
}

/* Of the owners of a use, those with most memory; OWNER_KINDS if it has none. */
static enum owner_kind largest_owners(const struct memory_overview *overview, enum use_kind use) {
    enum owner_kind largest = OWNER_KINDS;
    uint64_t most = 0;
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++) {
        const struct owner_group *group = &overview->owners[kind];
        uint64_t bytes = overview->has_account ? group->resident : group->bytes;
        if (described_owners[kind].use == use && bytes > most) {
            most = bytes;
            largest = kind;
        }
    }
    return largest;
}

static const char *heap_phrase(struct memory_overview *overview) {
    struct arena *arena = &overview->arena;
    const struct use_row *uses = overview->uses;
    enum use_kind largest = USE_HEAP_LIVE;
    for (enum use_kind use = USE_HEAP_LIVE; use <= USE_HEAP_EMPTY; use++)
        largest = uses[use].resident > uses[largest].resident ? use : largest;
    const char *text =
        arena_printf(arena, "the Java heap, with %s of live objects", phrase_size(arena, uses[USE_HEAP_LIVE].size));
    return largest == USE_HEAP_LIVE
               ? text
               : arena_printf(arena, "%s and %s of %s", text, phrase_size(arena, uses[largest].resident),
                              described_uses[largest].phrase);
}

static const char *files_phrase(struct memory_overview *overview) {
    struct arena *arena = &overview->arena;
    const struct owner_group *buffers = &overview->owners[OWNER_MAPPED_BUFFER];
    const char *text = "mapped files, which the kernel can drop unless they are on a tmpfs";
    if (buffers->resident > overview->uses[USE_FILES].resident / 2)
        text = arena_printf(arena, "%s, %s of it in %s", text, phrase_size(arena, buffers->resident),
                            owners_phrase(arena, OWNER_MAPPED_BUFFER, buffers));
    VECTOR_EACH (file, &overview->files) {
        if (file->area == AREA_FILES)
            return arena_printf(arena, "%s; the largest is %s", text, overview_escaped(overview, file->path));
    }
    return text;
}

static const char *with_clue(struct memory_overview *overview, const char *phrase, enum use_kind use) {
    const char *clue = overview->uses[use].clue;
    return clue ? arena_printf(&overview->arena, "%s, %s", phrase, clue) : phrase;
}

const char *overview_use_phrase(struct memory_overview *overview, enum use_kind use) {
    struct arena *arena = &overview->arena;
    const char *phrase = described_uses[use].phrase;
    enum owner_kind kind = largest_owners(overview, use);
    if (use == USE_HEAP_LIVE)
        return heap_phrase(overview);
    if (use == USE_FILES)
        return files_phrase(overview);
    if (use == USE_METASPACE && overview->loaders.count)
        return arena_printf(arena, "metaspace, most of all for %s", overview->loaders.items[0].summary);
    if (use == USE_STACKS)
        return with_clue(overview, arena_printf(arena, "the stacks of %s", overview->uses[use].note), use);
    if (use == USE_NETTY && overview->netty_lost_bytes > overview->uses[use].size / 2)
        return arena_printf(arena, "Netty's direct memory, %s", overview->uses[use].note);
    if (use == USE_OTHER_ALLOCATOR)
        return arena_printf(arena, "memory of %s that no known Java object owns", overview->other_allocator);
    if (kind == OWNER_KINDS)
        return with_clue(overview, phrase, use);
    const struct owner_group *group = &overview->owners[kind];
    if (kind == OWNER_NETTY_CHUNK)
        return arena_printf(arena, "Netty's pools, where %s", group->note);
    const char *owners = owners_phrase(arena, kind, group);
    if (kind == OWNER_HANDLE)
        return arena_printf(arena, "%s behind %s, %s", phrase, owners, group->note);
    if (group->resident < overview->uses[use].resident / 100 * NEARLY_ALL_PERCENT)
        return arena_printf(arena, "%s, %s of it in %s", phrase, phrase_size(arena, group->resident), owners);
    return use == USE_DIRECT_BUFFERS || use == USE_NETTY ? owners : arena_printf(arena, "%s of %s", phrase, owners);
}

static uint64_t resident_of(const struct memory_overview *overview, enum use_kind use) {
    return use == USE_HEAP_LIVE ? overview_heap_resident(overview) : overview->uses[use].resident;
}

static void say_part(struct memory_overview *overview, const char *opening, enum use_kind use) {
    struct arena *arena = &overview->arena;
    VECTOR_PUSH(&overview->answer,
                arena_printf(arena, "%s %s%s is %s.", opening, overview->uses[use].is_estimate ? "about " : "",
                             phrase_size(arena, resident_of(overview, use)), overview_use_phrase(overview, use)));
}

/* Where no holder can be named, the reader still needs a next step. */
static void say_next_step(struct memory_overview *overview, enum use_kind use) {
    struct arena *arena = &overview->arena;
    if (overview->uses[use].resident < NOTABLE_MALLOC_BYTES)
        return;
    if (use == USE_MALLOC_FREE)
        VECTOR_PUSH(
            &overview->answer,
            arena_printf(arena,
                         "It lies in %s. `jcmd PID System.trim_native_heap` gives it back where the JDK has that "
                         "command, and MALLOC_ARENA_MAX=2 keeps it lower.",
                         overview->uses[use].note));
    if (use != USE_MALLOC && use != USE_OTHER_ALLOCATOR)
        return;
    const char *loaded = overview->native_libraries
                             ? arena_printf(arena, " (the program has loaded %s)", overview->native_libraries)
                             : "";
    VECTOR_PUSH(
        &overview->answer,
        arena_printf(arena,
                     "It comes from a native library%s, from Unsafe or an Arena that was dropped without "
                     "close(), or from the JVM itself. -XX:NativeMemoryTracking=summary counts all but the first.",
                     loaded));
}

static void say_uses(struct memory_overview *overview) {
    struct arena *arena = &overview->arena;
    enum use_kind first = overview_largest_use(overview, USE_KINDS), second = overview_largest_use(overview, first);
    say_part(overview,
             arena_printf(arena, "Of %s%s that the process %s,", overview->is_estimate ? "about " : "the ",
                          phrase_size(arena, overview->resident),
                          overview->is_estimate ? "had written to" : "has resident"),
             first);
    say_next_step(overview, first);
    /* These two are much the same in every JVM. */
    bool says_second = second != USE_LIBRARIES && second != USE_SHARED_CLASSES &&
                       resident_of(overview, second) >= overview->resident / 100 * NOTABLE_PERCENT;
    if (says_second) {
        say_part(overview, "Another", second);
        say_next_step(overview, second);
    }
    if (first != USE_UNEXPLAINED && !(says_second && second == USE_UNEXPLAINED) &&
        resident_of(overview, USE_UNEXPLAINED) > overview->resident / 100 * UNEXPLAINED_PERCENT)
        say_part(overview, "Another", USE_UNEXPLAINED);
}

static void say_sizes(struct memory_overview *overview) {
    struct arena *arena = &overview->arena;
    VECTOR_PUSH(&overview->answer,
                arena_printf(arena, "The heap has %s of live objects. The rest of the process is not in this file.",
                             phrase_size(arena, overview->heap.bytes)));
    for (enum owner_kind kind = 0; kind < OWNER_KINDS; kind++) {
        const struct owner_group *group = &overview->owners[kind];
        if (group->bytes > overview->heap.bytes / 100 * NOTABLE_PERCENT)
            VECTOR_PUSH(&overview->answer,
                        arena_printf(arena, "Outside the heap, %s%s belongs to %s.", group->is_estimate ? "about " : "",
                                     phrase_size(arena, group->bytes), owners_phrase(arena, kind, group)));
    }
}

/* Loaders cost more in metaspace than in the heap. Those of one class are taken to be alike. */
static uint64_t metaspace_of(const struct memory_overview *overview, const struct leak_suspect *suspect) {
    VECTOR_EACH (group, &overview->loaders) {
        if (suspect->kind == SUSPECT_LOADERS && string_equals_or_null(group->class_name, suspect->class_name))
            return group->committed / group->loaders * MIN_OF(suspect->count, group->loaders);
    }
    return 0;
}

static void say_suspects(struct memory_overview *overview) {
    struct arena *arena = &overview->arena;
    const suspect_list *suspects = &overview->heap.suspects;
    /* The finding of a full heap has named the first. */
    size_t said = overview->limits[LIMIT_OF_HEAP].is_reached;
    for (size_t i = said; i < suspects->count && said < NAMED_SUSPECTS; i++) {
        const struct leak_suspect *suspect = &suspects->items[i];
        uint64_t metaspace = metaspace_of(overview, suspect);
        if (suspect->kind == SUSPECT_LOADERS && !suspect->has_stopped_loader && suspect->count < MANY_LOADERS &&
            suspect->bytes + metaspace < NOTABLE_LOADER_BYTES)
            continue;
        const char *more = metaspace > suspect->bytes
                               ? arena_printf(arena, " and about %s of metaspace", phrase_size(arena, metaspace))
                               : "";
        VECTOR_PUSH(&overview->answer, arena_printf(arena, "Leak suspect, with %s of the heap%s: %s.",
                                                    phrase_size(arena, suspect->bytes), more, suspect->summary));
        said++;
    }
}

void overview_add_answer(struct memory_overview *overview) {
    for (enum limit_kind kind = 0; kind < LIMIT_KINDS; kind++) {
        if (overview->limits[kind].is_reached)
            VECTOR_PUSH(&overview->answer, overview->limits[kind].finding);
    }
    if (overview->has_account)
        say_uses(overview);
    else
        say_sizes(overview);
    say_suspects(overview);
    if (overview->misfit)
        VECTOR_PUSH(&overview->answer, overview->misfit);
}
