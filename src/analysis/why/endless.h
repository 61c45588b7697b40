/*
 * A loop that makes calls and allocates, and still gets nowhere. Its calls return, so it looks like work. But it goes
 * round within one call, and what its variables hold is the same in every round.
 */
#pragma once

#include "model/activity.h"
#include "model/observation.h"

enum endlessness {
    ENDLESS_NO,
    ENDLESS_NOT_YET_SEEN,
    ENDLESS_PERHAPS, /* It goes round, and is not seen to get anywhere. */
    ENDLESS_YES
};

/* For struct runner_questions. */
void runner_read_loops(struct runner *runner, struct inspector *inspector, const struct java_thread *thread,
                       struct arena *arena);
/* `shared` is the youngest call that all moments are in. From ENDLESS_PERHAPS on, it sets `*loop` to the loop's call.
 */
enum endlessness runner_endlessness(const struct runner *runner, const struct profile_call *shared,
                                    const struct profile_call **loop);
