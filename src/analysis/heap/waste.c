#include "analysis/heap/waste_kinds.h"

#include "analysis/phrases.h"
#include "base/text.h"

enum {
    MOST_HOLDERS = 3,
    NOTABLE_BYTES = 256 << 10,
    NOTABLE_SHARE = 100
};

void waste_find(const struct ownership *ownership, bool shows_values, struct waste *out) {
    struct waste_search search = {.routes = &ownership->routes, .shows_values = shows_values, .out = out};
    size_t count = ownership->routes.all.count;
    *out = (struct waste){.is_known = true};
    for (int kind = 0; kind < WASTE_KINDS; kind++)
        search.shares[kind] = memory_allocate(count, sizeof(struct route_share));
    waste_find_duplicates(&search);
    waste_find_slack(&search);
    for (int kind = 0; kind < WASTE_KINDS; kind++) {
        holders_from_shares(ownership, search.shares[kind], count, place_nearest, MOST_HOLDERS,
                            &out->kinds[kind].holders);
        free(search.shares[kind]);
    }
}

void waste_free(struct waste *waste) {
    for (int kind = 0; kind < WASTE_KINDS; kind++)
        holders_free(&waste->kinds[kind].holders);
}

bool waste_is_notable(const struct waste_of_kind *waste, uint64_t reachable_bytes) {
    return waste->holders.bytes + waste->bytes_not_compared >= MAX_OF(NOTABLE_BYTES, reachable_bytes / NOTABLE_SHARE);
}

const char *waste_summary(struct arena *arena, const struct waste *waste, enum waste_kind kind) {
    static const char *const nouns[] = {[WASTE_DUPLICATE_STRINGS] = "duplicate string",
                                        [WASTE_DUPLICATE_ARRAYS] = "duplicate array",
                                        [WASTE_EMPTY_COLLECTIONS] = "empty collection",
                                        [WASTE_OVERSIZED_COLLECTIONS] = "oversized collection"};
    const struct waste_of_kind *found = &waste->kinds[kind];
    struct buffer text = {0};
    buffer_add_string(&text, phrase_count(arena, found->holders.objects, nouns[kind]));
    if (found->description)
        buffer_printf(&text, ", %s of them ", phrase_number(arena, found->copies));
    if (found->value) {
        buffer_add_char(&text, '"');
        text_add_escaped(&text, found->value);
        buffer_add_char(&text, '"');
    } else if (found->description) {
        buffer_add_string(&text, found->description);
    }
    if (found->bytes_not_compared)
        buffer_printf(&text, "; %s more start alike, and were not read", phrase_size(arena, found->bytes_not_compared));
    const char *summary = arena_copy_string(arena, buffer_string(&text));
    buffer_free(&text);
    return summary;
}
