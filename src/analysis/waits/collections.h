/*
 * The members of lists, sets, queues and maps. They are found by the names of their fields, so libraries' copies of the
 * JDK's classes are read too. The order is not kept.
 */
#pragma once

#include "base/words.h"
#include "model/objects.h"

struct map_member {
    uint64_t key, value;
};

typedef VECTOR(struct map_member) map_member_list;

/* Appends members until `out` has `limit`. False if the collection is of an unknown kind. */
bool collection_list(struct objects *objects, uint64_t collection, size_t limit, word_list *out);
/* By the collection's own count, if it keeps one. False if it is of an unknown kind. */
bool collection_count(struct objects *objects, uint64_t collection, size_t *out);
/* Of a HashMap or a ConcurrentHashMap. False for any other object. */
bool collection_list_map(struct objects *objects, uint64_t map, map_member_list *out);
