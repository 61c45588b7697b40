/* The traces that OutOfMemoryErrors leave in a JVM. No one of them tells of every kind. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    MOST_LOGGED_ERRORS = 8,
    LONGEST_ERROR_MESSAGE = 160
};

struct logged_error {
    char message[LONGEST_ERROR_MESSAGE]; /* "Metaspace" stands for class space too. */
    double seconds;                      /* After the JVM's start. */
};

struct past_errors {
    bool is_known; /* Then all of the below are 0 only if there was no error. */
    /*
     * The JVM's counts, which leave out what Java code throws, and are 0 without symbols. Before JDK 21 the first few
     * errors for metaspace count only in `thrown`.
     */
    uint32_t thrown, for_metaspace, for_class_space;
    bool has_used_spare;     /* One of those that it keeps ready, for the heap, metaspace or an overlong array. */
    uint32_t constructed;    /* At least so many of any other kind were made, though perhaps not thrown. */
    bool has_refused_direct; /* The JDK's count of direct memory has come to its `throw`. */
    uint32_t logged_count;
    struct logged_error logged[MOST_LOGGED_ERRORS]; /* The latest with each message, from a log that soon forgets. */
};
