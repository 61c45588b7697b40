/* The places where an agent would end a step but a user would not, and which no filter of JDWP can tell. */
#pragma once

#include "debugger/session/state.h"

/* At the end of the step's request. If this is such a place, it requests the way on and returns true. */
bool step_passes(struct debugger *debugger, struct jdwp_location location);
/*
 * When skipped code calls a method, HotSpot steps only from its second instruction on. If the first is a call, as
 * Groovy and JaCoCo have it, an agent would pass the whole method. So this takes the event of the entry, and sends the
 * step there. It returns whether the thread is at the method's start, as at the end of the step's request.
 */
bool step_enters(struct debugger *debugger, struct jdwp_location entry);
/* Whether that is in a copy of a Kotlin inline function, whose end is known. */
bool step_is_in_inline_function(struct debugger *debugger, struct jdwp_location location);
