#include "base/signals.h"
#include "cli/sampling.h"
#include "render/terminal/top_screen.h"

#include <unistd.h>

enum {
    USUAL_LIMIT = 20,
    MOST_CALLS = 200000 /* Then a new sampler takes over, so that a view that is left open does not grow for ever. */
};

static const double USUAL_INTERVAL = 2, FIRST_INTERVAL = 0.5;

struct session {
    struct invocation *invocation;
    struct evidence *evidence;
    struct sampling sampling;
    struct sampler *sampler;
    struct sampler *retired; /* The view may still point into it. */
    double interval;
    struct jvm_load load;
    struct top_view view;
};

static void free_view(struct session *session) {
    jvm_load_free(&session->load);
    VECTOR_FREE(&session->view.threads);
    hot_spots_free(&session->view.spots);
    sampler_close(session->retired);
    session->retired = NULL;
}

static struct error *renew_view(struct session *session) {
    struct profile *profile = sampler_profile(session->sampler);
    free_view(session);
    struct error *error = sampler_settle(session->sampler, &session->load);
    session->view.load = &session->load;
    busy_threads_list(profile, &session->load, &session->view.threads);
    hot_spots_find(profile, &session->view.spots);
    return error;
}

static struct error *replace_sampler(struct session *session) {
    if (session->retired)
        sampler_close(session->sampler); /* It has given no view yet. */
    else
        session->retired = session->sampler;
    return sampler_open(session->evidence, session->sampling, &session->sampler);
}

static struct error *watch(struct session *session, struct top_screen *screen) {
    double end = clock_seconds() + MIN_OF(session->interval, FIRST_INTERVAL);
    for (bool goes_on = true, was_paused = false; goes_on && top_screen_take_keys(screen);) {
        if (signals_take_redraw())
            top_screen_redraw(screen);
        if (top_screen_is_paused(screen)) {
            usleep((useconds_t)(SAMPLING_SLICE_SECONDS * 1e6));
            goes_on = !signals_take();
            was_paused = true;
            continue;
        }
        if (was_paused) {
            TRY(replace_sampler(session));
            end = clock_seconds() + MIN_OF(session->interval, FIRST_INTERVAL);
            was_paused = false;
        }
        double slice_end = clock_seconds() + SAMPLING_SLICE_SECONDS;
        TRY(sampling_run(session->sampler, MIN_OF(end, slice_end), &goes_on));
        if (!goes_on || clock_seconds() < end)
            continue;
        TRY(renew_view(session));
        top_screen_show(screen, &session->view);
        struct profile *profile = sampler_profile(session->sampler);
        profile_reset(profile);
        if (profile->call_by_key.count + profile->rows.count > MOST_CALLS)
            TRY(replace_sampler(session));
        end = clock_seconds() + session->interval;
    }
    return NULL;
}

static struct error *print_once(struct session *session, size_t limit) {
    struct invocation *invocation = session->invocation;
    bool goes_on = true;
    TRY(sampling_run(session->sampler, clock_seconds() + session->interval, &goes_on));
    TRY(renew_view(session));
    if (sampler_has_ended(session->sampler))
        return error_new(ERROR_NOT_FOUND, "%s has exited; look for its core file",
                         evidence_jvm(session->evidence)->name);
    if (option_value(invocation, "json"))
        top_print_json(&invocation->output, &session->view, limit);
    else
        top_print_text(&invocation->output, &session->view, limit);
    return NULL;
}

static struct error *show(struct session *session) {
    struct invocation *invocation = session->invocation;
    bool is_json = option_value(invocation, "json");
    size_t limit = is_json ? SIZE_MAX : USUAL_LIMIT;
    TRY(sampling_take_options(invocation, "interval", &session->interval, &session->sampling.rate));
    TRY(option_number(invocation, "limit", 1, &limit));
    TRY(command_open_evidence(invocation, invocation->operands[0], &session->evidence));
    TRY(sampling_start(session->evidence, session->sampling, &session->sampler));
    if (is_json || !isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return print_once(session, limit);
    struct top_screen *screen = top_screen_open();
    if (!screen) {
        warn_remark(&invocation->warnings,
                    "only one interval is shown, as this host has no description of a terminal \"%s\" with a cursor; "
                    "set TERM to one that it has, such as xterm",
                    getenv("TERM") ?: "");
        return print_once(session, limit);
    }
    struct error *error = watch(session, screen);
    top_screen_close(screen);
    if (!error && sampler_has_ended(session->sampler))
        warn_remark(&invocation->warnings, "the JVM has exited");
    return error;
}

static struct error *run(struct invocation *invocation) {
    struct session session = {.invocation = invocation, .sampling.lists_threads = true, .interval = USUAL_INTERVAL};
    struct error *error = show(&session);
    free_view(&session);
    sampler_close(session.sampler);
    evidence_close(session.evidence);
    return error;
}

const struct command top_command = {
    .name = "top",
    .operands = "PID",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Watch which threads and methods use the CPU, with GC and memory",
    .examples = "  jloupe top 4242\n"
                "  jloupe top --interval 10 4242 | cat\n"
                "  jloupe top --json 4242 | jq '.threads[0]'\n",
    .options =
        {
            {"interval", "SECONDS", "update the view this often; 2 by default", 0},
            RATE_OPTION,
            {"limit", "N", "list only the N busiest threads, if the output is not a terminal", 'n'},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
