/* A unit test program defines add_tests(); main() is shared. */
#pragma once

#include <check.h>
#include <stdint.h>

void add_tests(TCase *tests);

/* A seeded generator, so that a property test fails the same way every time. */
static inline uint64_t next_random(uint64_t *state) {
    uint64_t value = (*state += 0x9e3779b97f4a7c15);
    value = (value ^ (value >> 30)) * 0xbf58476d1ce4e5b9;
    value = (value ^ (value >> 27)) * 0x94d049bb133111eb;
    return value ^ (value >> 31);
}
