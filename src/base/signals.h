/* Signals, turned into something to poll. The handlers are the whole process's, so signals_watch() is called once. */
#pragma once

#include "base/error.h"

#include <stdbool.h>

/* The descriptor is readable from a Ctrl-C, or a request to end, until signals_take(). */
struct error *signals_watch(int *interrupt);
/* Whether it was readable. */
bool signals_take(void);
bool signals_want_end(void);
/* Whether, since the last call, the terminal has changed size or we have been continued. Either cuts a poll short. */
bool signals_take_redraw(void);
