/* The answer in words. */
#include "analysis/memory/steps.h"
#include "analysis/phrases.h"
#include "base/text.h"

enum {
    NAMED_SUSPECTS = 3,
    NEARLY_ALL_PERCENT = 95,
    /* Shares of what is resident. */
    NOTABLE_PERCENT = 20,
    UNEXPLAINED_PERCENT = 5
};

const char *owners_phrase(struct arena *arena, enum owner_kind kind, const struct owner_group *group) {
    const char *noun = described_owners[kind].noun, *text = NULL;
    if (group->holders.objects)
        text = arena_printf(arena, "%s %s", phrase_count(arena, group->holders.objects, noun),
                            holders_phrase(arena, &group->holders));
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
    struct buffer text = {0};
    buffer_add_string(&text, "mapped files, which the kernel can drop unless they are on a tmpfs");
    VECTOR_EACH (file, &overview->files) {
        if (file->area == AREA_FILES) {
            buffer_add_string(&text, "; the largest is ");
            text_add_escaped(&text, file->path);
            break;
        }
    }
    const char *phrase = arena_copy_string(&overview->arena, buffer_string(&text));
    buffer_free(&text);
    return phrase;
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
        return arena_printf(arena, "the stacks of %s", overview->uses[use].note);
    if (use == USE_OTHER_ALLOCATOR)
        return arena_printf(arena, "memory of %s that no known Java object owns", overview->other_allocator);
    if (kind == OWNER_KINDS)
        return phrase;
    const struct owner_group *group = &overview->owners[kind];
    if (kind == OWNER_NETTY_CHUNK)
        return arena_printf(arena, "Netty's pools, where %s", group->note);
    const char *owners = owners_phrase(arena, kind, group);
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

static void say_uses(struct memory_overview *overview) {
    struct arena *arena = &overview->arena;
    enum use_kind first = overview_largest_use(overview, USE_KINDS), second = overview_largest_use(overview, first);
    say_part(overview,
             arena_printf(arena, "Of %s%s that the process %s,", overview->is_estimate ? "about " : "the ",
                          phrase_size(arena, overview->resident),
                          overview->is_estimate ? "had written to" : "has resident"),
             first);
    /* These two are much the same in every JVM. */
    bool says_second = second != USE_LIBRARIES && second != USE_SHARED_CLASSES &&
                       resident_of(overview, second) >= overview->resident / 100 * NOTABLE_PERCENT;
    if (says_second)
        say_part(overview, "Another", second);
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

void overview_add_answer(struct memory_overview *overview) {
    struct arena *arena = &overview->arena;
    for (enum limit_kind kind = 0; kind < LIMIT_KINDS; kind++) {
        if (overview->limits[kind].is_reached)
            VECTOR_PUSH(&overview->answer, overview->limits[kind].finding);
    }
    if (overview->has_account)
        say_uses(overview);
    else
        say_sizes(overview);
    for (size_t i = overview->limits[LIMIT_OF_HEAP].is_reached;
         i < MIN_OF(overview->heap.suspects.count, NAMED_SUSPECTS); i++) {
        const struct leak_suspect *suspect = &overview->heap.suspects.items[i];
        VECTOR_PUSH(&overview->answer, arena_printf(arena, "Leak suspect, with %s of the heap: %s.",
                                                    phrase_size(arena, suspect->bytes), suspect->summary));
    }
    if (overview->misfit)
        VECTOR_PUSH(&overview->answer, overview->misfit);
}
