/* Clients whose thread for the answers is gone. Private to this folder. */
#pragma once

#include "analysis/waits/source.h"

/*
 * A client keeps the futures of its calls in a field. A loop that reads from a stream and takes from that field is to
 * complete them. Returns the method of such a loop if no thread runs it for this future, and otherwise NULL.
 */
const struct method *reader_loop_find_unrun(struct wait_reader *reader, uint64_t future);
