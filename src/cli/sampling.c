#include "cli/sampling.h"

#include "base/signals.h"

enum {
    USUAL_RATE = 100,
    HIGHEST_RATE = 10000
};

static const double SHORTEST_SECONDS = 0.1, LONGEST_SECONDS = 1e7;

struct error *sampling_take_options(const struct invocation *invocation, const char *name, double *seconds,
                                    double *rate) {
    const char *text = option_value(invocation, name);
    char *rest = NULL;
    if (text)
        *seconds = strtod(text, &rest);
    if (text && (*rest || !(*seconds >= SHORTEST_SECONDS && *seconds <= LONGEST_SECONDS)))
        return error_new(ERROR_USAGE, "--%s takes a number of seconds from %g to %.0f, such as 30, not \"%s\"", name,
                         SHORTEST_SECONDS, LONGEST_SECONDS, text);
    size_t hertz = USUAL_RATE;
    struct error *error = option_number(invocation, "rate", 1, &hertz);
    *rate = (double)hertz;
    if (!error && hertz <= HIGHEST_RATE)
        return NULL;
    error_free(error); /* It would name another limit. */
    return error_new(ERROR_USAGE, "--rate takes a whole number from 1 to %d, not \"%s\"", HIGHEST_RATE,
                     option_value(invocation, "rate"));
}

struct error *sampling_start(struct evidence *evidence, struct sampling sampling, struct sampler **out) {
    int interrupt;
    TRY(signals_watch(&interrupt));
    return sampler_open(evidence, sampling, out);
}

struct error *sampling_run(struct sampler *sampler, double until, bool *goes_on) {
    while (*goes_on && clock_seconds() < until) {
        double slice_end = clock_seconds() + SAMPLING_SLICE_SECONDS;
        TRY(sampler_run(sampler, MIN_OF(until, slice_end)));
        *goes_on = !signals_take() && !sampler_has_ended(sampler);
    }
    return NULL;
}
