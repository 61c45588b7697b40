#include "render/profile.h"
#include "analysis/waits/thread_filter.h"
#include "base/cstring.h"
#include "base/output/output_file.h"
#include "base/output/progress.h"
#include "cli/sampling.h"
#include "formats/pprof/pprof.h"

enum {
    USUAL_LIMIT = 15
};

static const double USUAL_SECONDS = 10, LONGEST_INTERVAL = 15;

struct profiling {
    struct invocation *invocation;
    struct thread_filter filter;
    struct output_file file;
    struct evidence *evidence;
    struct sampler *sampler;
    double seconds;
    size_t limit;
};

static bool accepts(const void *filter, const struct java_thread *thread) {
    return thread_filter_passes(filter, thread);
}

/* In equal intervals, so that samples do not pile up. */
static struct error *take_samples(struct profiling *profiling) {
    int intervals = (int)(profiling->seconds / LONGEST_INTERVAL) + 1;
    double start = clock_seconds();
    bool goes_on = true;
    struct error *error = NULL;
    progress_begin("Sampling (Ctrl-C ends it)", 0);
    for (int i = 1; i <= intervals && goes_on && !error; i++) {
        struct jvm_load load = {0};
        error = sampling_run(profiling->sampler, start + profiling->seconds * i / intervals, &goes_on);
        error = error_first(error, sampler_settle(profiling->sampler, &load));
        jvm_load_free(&load);
    }
    progress_end();
    const struct profile *profile = sampler_profile(profiling->sampler);
    if (error && profile->totals.samples) {
        warn_partial(profile->jvm->warnings, "sampling ended after %.1f s: %s", profile->totals.seconds,
                     error->message);
        error_free(error);
        return NULL;
    }
    if (sampler_has_ended(profiling->sampler))
        warn_remark(profile->jvm->warnings, "the JVM exited after %.1f s", profile->totals.seconds);
    return error;
}

static struct error *write_file(struct output_file *file, struct hot_spots *spots) {
    struct buffer bytes = {0};
    struct error *error = NULL;
    if (string_ends_with(file->path, ".html"))
        profile_write_page(spots, &bytes);
    else
        error = pprof_write(spots->profile, hot_spots_inlining_note(spots), &bytes);
    if (!error)
        error = output_file_write(file, bytes.data, bytes.length);
    buffer_free(&bytes);
    return error ? error : output_file_commit(file);
}

static struct error *show(struct profiling *profiling) {
    struct invocation *invocation = profiling->invocation;
    const char *path = profiling->file.path, *pattern = option_value(invocation, "thread");
    struct hot_spots spots;
    hot_spots_find(sampler_profile(profiling->sampler), &spots);
    hot_spots_warn(&spots);
    if (pattern && spots.seconds <= 0)
        warn_remark(&invocation->warnings, "no thread that matches \"%s\" has %s; `jloupe top` lists their names",
                    pattern, spots.profile->is_wall ? "been found" : "used any CPU");
    /* The samples cannot be taken again, so they are printed even if the file fails. */
    struct error *error = path ? write_file(&profiling->file, &spots) : NULL;
    path = error ? NULL : path;
    if (option_value(invocation, "collapsed"))
        profile_print_collapsed(&invocation->output, &spots);
    else if (option_value(invocation, "json"))
        profile_print_json(&invocation->output, &spots, profiling->limit, path);
    else
        profile_print_text(&invocation->output, &spots, profiling->limit, path);
    hot_spots_free(&spots);
    return error;
}

static struct error *open_file(struct profiling *profiling) {
    const struct invocation *invocation = profiling->invocation;
    const char *path = option_value(invocation, "output");
    if (!path)
        return NULL;
    if (!string_ends_with(path, ".html") && !string_ends_with(path, ".pprof"))
        return error_new(ERROR_USAGE,
                         "the name after -o chooses the format, and must end in .html or .pprof; for the input of "
                         "flamegraph.pl, use --collapsed > %s",
                         path);
    return output_file_open(&profiling->file, path, option_value(invocation, "force"), invocation->operands[0]);
}

static struct error *profile(struct profiling *profiling) {
    struct invocation *invocation = profiling->invocation;
    const char *pattern = option_value(invocation, "thread");
    struct sampling sampling = {.is_wall = option_value(invocation, "wall"),
                                .native_frames = option_value(invocation, "mixed"),
                                .accepts = pattern ? accepts : NULL,
                                .context = &profiling->filter};
    TRY(sampling_take_options(invocation, "seconds", &profiling->seconds, &sampling.rate));
    TRY(option_number(invocation, "limit", 1, &profiling->limit));
    TRY(thread_filter_open(&profiling->filter, NULL, pattern));
    TRY(open_file(profiling));
    TRY(command_open_evidence(invocation, invocation->operands[0], &profiling->evidence));
    TRY(sampling_start(profiling->evidence, sampling, &profiling->sampler));
    TRY(take_samples(profiling));
    return show(profiling);
}

static struct error *run(struct invocation *invocation) {
    bool is_json = option_value(invocation, "json");
    if (is_json && option_value(invocation, "collapsed"))
        return error_new(ERROR_USAGE, "--collapsed and --json are two formats; choose one");
    struct profiling profiling = {
        .invocation = invocation, .seconds = USUAL_SECONDS, .limit = is_json ? SIZE_MAX : USUAL_LIMIT};
    struct error *error = profile(&profiling);
    sampler_close(profiling.sampler);
    evidence_close(profiling.evidence);
    output_file_discard(&profiling.file);
    thread_filter_close(&profiling.filter);
    return error;
}

const struct command profile_command = {
    .name = "profile",
    .operands = "PID",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Find where the time goes, by sampling a JVM from outside",
    .examples = "  jloupe profile 4242\n"
                "  jloupe profile --seconds 60 -o cpu.html 4242\n"
                "  jloupe profile --wall --thread http-nio 4242\n"
                "  jloupe profile --mixed --collapsed 4242 | flamegraph.pl > cpu.svg\n",
    .options =
        {
            {"seconds", "N", "sample for this long, or until Ctrl-C; 10 by default", 0},
            RATE_OPTION,
            {"wall", NULL, "also count the time in which threads wait", 0},
            {"mixed", NULL, "also show native frames, and the threads that run no Java code", 0},
            {"thread", "PATTERN", "count only threads whose name matches this regular expression, or the thread '#ID'",
             0},
            {"limit", "N", "list only the N hottest methods, and a third as many paths and threads", 'n'},
            {"output", "FILE", "also write a flame graph (NAME.html) or a profile for pprof (NAME.pprof)", 'o'},
            FORCE_OPTION,
            {"collapsed", NULL, "print one line for each stack with its milliseconds, as input for a flame graph", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
