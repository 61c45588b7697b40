/* What `profile` and `top` share: their options, and sampling that Ctrl-C can end. */
#pragma once

#include "base/clock.h"
#include "cli/command.h"
#include "evidence/sampler.h"

#define RATE_OPTION                                                                                                    \
    { "rate", "HZ", "take this many samples in a second; 100 by default", 0 }

/* How soon a key or a signal is acted on. */
static const double SAMPLING_SLICE_SECONDS = 0.05;

/* Reads --rate, and a length of time from the option of that name. `*seconds` keeps its value if that is not given. */
struct error *sampling_take_options(const struct invocation *invocation, const char *name, double *seconds,
                                    double *rate);
/* Opens a sampler. From here on, Ctrl-C and the signals that ask to end are for signals_take(). */
struct error *sampling_start(struct evidence *evidence, struct sampling sampling, struct sampler **out);
/* Until that clock_seconds(). Clears `*goes_on` if such a signal, or the JVM's exit, ends it earlier. */
struct error *sampling_run(struct sampler *sampler, double until, bool *goes_on);
