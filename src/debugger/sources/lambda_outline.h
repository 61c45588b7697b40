/* How the lambdas of one line lie in one another, as its text tells. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_OUTLINED_LAMBDAS = 24
};

struct lambda_outline {
    int count;                             /* Of those that begin on the line and have code there. */
    bool opens_another;                    /* One more begins at its end, and has the last entry of `depths`. */
    bool is_first_in_one;                  /* The line is the first in the body of a lambda that begins above it. */
    uint8_t depths[MOST_OUTLINED_LAMBDAS]; /* From the left: how many of the others each is inside. */
};
