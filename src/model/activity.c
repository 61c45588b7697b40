#include "model/activity.h"

void activity_free(struct activity *activity) {
    if (!activity)
        return;
    VECTOR_EACH (runner, &activity->runners)
        VECTOR_FREE(&(*runner)->moments);
    VECTOR_FREE(&activity->runners);
    VECTOR_FREE(&activity->collector.causes);
    VECTOR_FREE(&activity->askers);
    VECTOR_FREE(&activity->held);
    profile_free(&activity->profile);
    arena_free(&activity->arena);
    free(activity);
}
