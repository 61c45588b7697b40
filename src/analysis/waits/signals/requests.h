/* Threads that wait in the middle of a request, where an idle worker never does. Private to this folder. */
#pragma once

#include "analysis/waits/signals/wakers.h"

/*
 * Of a group in a request that waits for an item or a notice. The request may be borrowing from a queue, or sending
 * events as they come. This corrects whether the group demands something, and whether its threads are idle.
 */
void request_judge_wait(struct wait_reader *reader, struct signal_group *group);
