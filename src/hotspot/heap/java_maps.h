/* The JDK's hash tables, read without running their code. Under a pause. The caller frees the lists. */
#pragma once

#include "hotspot/heap/object.h"

/*
 * Appends the entry objects of a ConcurrentHashMap or a Hashtable. During a resize a key may come twice.
 * Returns false if part of the table could not be read.
 */
bool java_map_entries(struct vm *vm, uint64_t map, word_list *out);
/* Appends the members of a ConcurrentHashMap.newKeySet(). */
bool java_key_set_members(struct vm *vm, uint64_t set, word_list *out);
