/* The session's points, in the order in which they were added. */
#pragma once

#include "debugger/breakpoints/point.h"

/* Clears its requests too. It must not be in the session's list, unless that is freed next. */
void point_free(struct debugger *debugger, struct point *point);
void points_free(struct debugger *debugger);
/* Fails if there is none. */
struct error *point_of_id(struct debugger *debugger, int id, struct point **point) MUST_USE;
/* Takes it off the list, and frees it. */
void point_remove(struct debugger *debugger, struct point *point);
