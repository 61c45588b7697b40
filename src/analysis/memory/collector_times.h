/* How long the collections have taken since the JVM started, by its performance counters. */
#pragma once

#include "model/jvm_facts.h"
#include "model/settings.h"

enum {
    MOST_COLLECTORS = 8
};

struct collector_times {
    size_t count; /* 0 if the counters are missing. */
    struct collector_time {
        const char *name; /* Such as "G1 young collection pauses". */
        uint64_t runs;
        double seconds;
    } collectors[MOST_COLLECTORS];
    double uptime; /* In seconds; 0 if it is not known. */
};

/* The names belong to the counters. */
struct collector_times collector_times_find(const struct jvm_facts *jvm, const counter_list *counters);
