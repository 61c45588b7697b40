/* Notices in constant memory that a linked list has come round to a node again (Brent's method). Zero it to start. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct loop_guard {
    uint64_t remembered, steps;
    bool has_looped;
};

/* False for a null node, and within three times the list's length once it loops. */
static inline bool loop_guard_admits(struct loop_guard *guard, uint64_t node) {
    guard->has_looped |= node && node == guard->remembered;
    if (!(guard->steps & (guard->steps + 1)))
        guard->remembered = node;
    guard->steps++;
    return node && !guard->has_looped;
}
