/* Picking threads by name, id and state, and putting them into the order of a listing. */
#pragma once

#include "base/error.h"
#include "model/threads.h"

#include <regex.h>

struct thread_filter {
    bool has_pattern, has_id;
    regex_t pattern;
    int64_t id;
    unsigned states; /* A bit for each state; 0 lets all pass. */
};

/* Takes the values of --state and --thread, of which either may be NULL. Close it on failure too. */
struct error *thread_filter_open(struct thread_filter *filter, const char *states, const char *pattern);
void thread_filter_close(struct thread_filter *filter);
bool thread_filter_passes(const struct thread_filter *filter, const struct java_thread *thread);
/* Appends those of the dump that pass. */
void thread_filter_select(const struct thread_filter *filter, const struct thread_dump *dump, thread_list *out);
/* Appends those of the VM's own threads that pass, and puts all the native threads at the list's end into order. */
void thread_filter_add_own(const struct thread_filter *filter, const thread_list *own, thread_list *threads);
