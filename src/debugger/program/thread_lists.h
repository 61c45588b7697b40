/*
 * Which threads there are. JDWP lists only platform threads, so virtual ones come from our agent, the JDK's own sets or
 * the heap. The caller frees the lists, on failure too.
 */
#pragma once

#include "debugger/program/frames.h"

enum {
    LOCATION_SIZE = FRAME_ENTRY_SIZE - JDWP_ID_SIZE
};

struct raw_group {
    size_t thread_count;
    bool is_virtual;
    enum jdwp_thread_status status;
    struct jdwp_reader locations;
    word_list threads;
    size_t order;
};

typedef VECTOR(struct raw_group) raw_groups;

void raw_groups_free(raw_groups *groups);
/* Only with JDWP_FEATURE_STACK_GROUPS. Appends groups with so many frames and threads at most. */
struct error *threads_group_in_server(struct debugger *debugger, size_t depth, size_t threads,
                                      raw_groups *groups) MUST_USE;
/* Appends their ids. */
struct error *threads_of_platform(struct debugger *debugger, word_list *ids) MUST_USE;
/* Sorted. The warning is set if some are missing. */
struct error *threads_of_all_kinds(struct debugger *debugger, word_list *ids, const char **warning) MUST_USE;
