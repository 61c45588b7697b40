/*
 * The JVMs that run here. They are found through /proc and a few strings of each, and none is paused. The rows live
 * until the listing is freed. A JVM that cannot be read is listed with what /proc tells.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/warnings.h"
#include "model/settings.h"

struct process_listing {
    bool shows_arguments, shows_secrets; /* Set by the caller, who zeroes the rest. */
    running_jvm_list rows;
    size_t unreadable;
    struct arena arena;
};

/* Lists those with these ids, or all if there are none. Free the listing on failure too. */
struct error *processes_list(struct process_listing *listing, char *const *ids, int count, struct warnings *warnings);
void process_listing_free(struct process_listing *listing);
