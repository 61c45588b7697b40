/* What became of the threads over a series of dumps. */
#pragma once

#include "analysis/waits/waits.h"
#include "model/dump_series.h"

struct burner {
    const struct java_thread *thread;
    double cores;        /* Its CPU time over the time between the first dump that has it and the last. */
    bool is_in_one_call; /* Every dump has it running in the same methods. */
};

/* Its threads are those of the last dump. */
struct course {
    size_t dumps;                  /* 0 if there is no series. */
    double seconds;                /* From the first to the last. Negative if that is not known. */
    bool has_cpu_times;            /* Without them, a thread that is back at the same place seems not to have moved. */
    stack_group_list unmoved;      /* Ranked by occupation. Idle threads are left out. */
    VECTOR(struct burner) burners; /* The busiest first. */
    const char *heading;           /* With the lines, the same in words. */
    VECTOR(const char *) lines;
};

/* The graph is that of a copy of the last dump. */
void course_build(const struct dump_series *series, const struct wait_graph *graph, struct course *out);
void course_free(struct course *course);
