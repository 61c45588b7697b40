/* Netty's pool on the heap takes large arrays, and keeps them when its buffers have been released. */
#pragma once

#include "analysis/heap/accumulations.h"

/* If the accumulation is mostly such arrays, gives how much of them is handed out, and returns true. */
bool netty_pool_read(const struct accumulations *accumulations, const struct accumulation *accumulation,
                     uint64_t *handed_out);
