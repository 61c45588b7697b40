/*
 * Whether a thread that keeps running gets anywhere. Equal stacks do not tell, since a loop of calls that return shows
 * the same. Its variables do: those of a caller stay as they are while one call lasts, and those of a loop that gets
 * nowhere come back to the same values.
 */
#pragma once

#include "model/activity.h"

enum burn {
    BURN_UNKNOWN,   /* It was not seen often or long enough. */
    BURN_NONE,      /* It rests, or makes calls that return. */
    BURN_LONG_CALL, /* It stays in one call, whose variables change. A long computation does so too. */
    BURN_LOOP,      /* It comes back to the very same state. */
    BURN_COLLECTION,
    BURN_REGEX,
    BURN_SELECTOR,
};

struct burning {
    enum burn burn;
    const struct profile_call *inner; /* The youngest call that was under way at every moment. May be NULL. */
    const struct profile_call *entry; /* That call, or the one by which the JDK was entered on the way to it. */
    const struct profile_call *own;   /* The caller of such an entry. NULL if `inner` is not the JDK's. */
    double seconds;                   /* From the first moment to the last. */
    bool makes_calls;                 /* It goes round a loop whose calls return; see endless.h. */
};

struct burning burning_of(const struct runner *runner);
/* Whether more moments would tell no more. */
bool runner_is_settled(const struct runner *runner);
