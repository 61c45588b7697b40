#include "agent/events/prepare_index.h"

#include "agent/events/filters.h"
#include "agent/gate/gate.h"
#include "base/map.h"

enum {
    /* Only this much of a pattern is indexed; the filter itself decides. */
    KEY_LIMIT = 255
};

enum anchor {
    AT_START,
    AT_END,
    WHOLE,
};

/* A request with no pattern counts as an empty prefix. */
struct key {
    enum anchor anchor;
    const char *text;
    size_t length;
};

static struct map by_key;
static size_t keys_by_length[WHOLE][KEY_LIMIT + 1];

static uint64_t hash_of(struct key key) {
    return hash_bytes(key.text, key.length) * 3 + key.anchor;
}

static struct key key_of(const struct request *request) {
    /* A count before the pattern has to see every class. */
    for (size_t i = 0; i < request->filter_count && request->filters[i].kind != JDWP_MODIFIER_COUNT; i++) {
        if (request->filters[i].kind != JDWP_MODIFIER_CLASS_MATCH)
            continue;
        const char *pattern = request->filters[i].pattern;
        size_t length = strlen(pattern), kept = MIN_OF(length - 1, KEY_LIMIT);
        if (*pattern == '*')
            return (struct key){AT_END, pattern + length - kept, kept};
        if (length && pattern[length - 1] == '*')
            return (struct key){AT_START, pattern, kept};
        return (struct key){WHOLE, pattern, length};
    }
    return (struct key){AT_START, "", 0};
}

void prepare_index_add(struct request *request) {
    GATE_ASSERT_LOCKED();
    struct key key = key_of(request);
    request_list *list = map_get(&by_key, hash_of(key));
    if (!list)
        map_put(&by_key, hash_of(key), list = memory_allocate(1, sizeof *list));
    VECTOR_PUSH(list, request);
    if (key.anchor != WHOLE)
        keys_by_length[key.anchor][key.length]++;
}

void prepare_index_remove(struct request *request) {
    GATE_ASSERT_LOCKED();
    struct key key = key_of(request);
    request_list *list = map_get(&by_key, hash_of(key));
    struct request **found = VECTOR_LAST(list);
    while (*found != request)
        found--;
    *found = list->items[--list->count];
    if (!list->count) {
        VECTOR_FREE(list);
        free(map_remove(&by_key, hash_of(key)));
    }
    if (key.anchor != WHOLE)
        keys_by_length[key.anchor][key.length]--;
}

static void match_key(struct event *event, struct key key) {
    request_list *list = map_get(&by_key, hash_of(key));
    for (size_t i = 0; list && i < list->count; i++)
        event_match(event, list->items[i]);
}

void prepare_index_match(struct event *event) {
    const char *name = event->class->name;
    size_t length = strlen(name);
    match_key(event, (struct key){WHOLE, name, length});
    for (size_t part = 0; part <= MIN_OF(length, KEY_LIMIT); part++) {
        if (keys_by_length[AT_START][part])
            match_key(event, (struct key){AT_START, name, part});
        if (keys_by_length[AT_END][part])
            match_key(event, (struct key){AT_END, name + length - part, part});
    }
}
