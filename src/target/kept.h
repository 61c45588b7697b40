/*
 * Bytes of a running process, kept from one moment so that they can be decoded later. They are gathered in sets. Once
 * they are shown, every read but target_span() gives them in place of what the process has by then, and where sets
 * overlap, the bytes that were kept last. All sets end with kept_close().
 */
#pragma once

#include "target/target.h"

struct kept_set;

struct kept_set *kept_set_new(struct target *target);
/* Its bytes are out of date, and will not be shown. Takes NULL. */
void kept_set_drop(struct kept_set *set);
/* Copies from the process, past the cache of pages. What cannot be read is left out. */
void kept_copy(struct target *target, struct kept_set *set, uint64_t address, uint64_t size);
/* Bytes that have been copied already. They must stay until kept_close(). */
void kept_add(struct target *target, struct kept_set *set, uint64_t address, const void *bytes, size_t size);

struct kept_range {
    uint64_t address, size;
};

typedef VECTOR(struct kept_range) kept_range_list;

/* The same for many ranges, with few system calls. */
void kept_copy_all(struct target *target, struct kept_set *set, const kept_range_list *ranges);
/* From now on the set gets all that is read between the two addresses. NULL ends that. */
void kept_record(struct target *target, struct kept_set *set, uint64_t low, uint64_t high);
/* Whether the process still has all of the set's bytes. */
bool kept_set_is_current(struct target *target, const struct kept_set *set);
void kept_show(struct target *target, bool shows);
void kept_close(struct target *target);

/* For this folder: whether a whole page is shown, laying the shown bytes over a page, and recording a read. */
bool kept_covers(const struct target *target, uint64_t page);
void kept_lay_over(const struct target *target, uint64_t page, uint8_t *bytes);
void kept_note_read(struct target *target, uint64_t address, const void *bytes, size_t size);
