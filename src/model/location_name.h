/* What a frame is called in a flame graph, where lines and offsets do not count. */
#pragma once

#include "base/buffer.h"
#include "model/classes.h"

/* Such as "java.lang.Thread.run" or "memcpy". It is not yet safe for a terminal. */
void location_add_name(struct buffer *text, const struct location *location);
