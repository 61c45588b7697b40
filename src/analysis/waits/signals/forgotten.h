/* Which of the threads that look idle are worth a search for who could wake them. Private to this folder. */
#pragma once

#include "analysis/waits/signals/wakers.h"

typedef VECTOR(struct signal_group *) signal_group_list;

/* Appends those of the groups that are not examined yet, and that nothing alive is known to reach. */
void forgotten_list(struct wait_reader *reader, struct signal_group *groups, size_t count, signal_group_list *out);
/* Equal for waits at the same lines. Thousands of threads can come to one wait by many ways. */
uint64_t signal_place_of(const struct signal_group *group);
