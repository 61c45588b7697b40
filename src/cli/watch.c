#include "cli/watch.h"

#include "analysis/why/alarm.h"
#include "base/clock.h"
#include "base/cstring.h"
#include "base/log.h"
#include "base/signals.h"
#include "evidence/copy.h"
#include "evidence/sentry.h"
#include "render/watch.h"

#include <errno.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MOST_FAILURES = 3 /* Of diagnoses, in a row. */
};

/* Diagnoses are paid from a share of a core. A clear alarm may borrow, and one with no alarm needs a full purse. */
static const double SHARE_OF_CORE = 0.002, MOST_CREDIT = 0.1, MOST_DEBT = 1;
static const double ROUTINE_SECONDS = 10, ENDING_SECONDS = 0.5;

struct watch {
    struct invocation *invocation;
    struct heap_request request;
    const char *folder; /* Of --capture, or NULL. */
    int interrupt;
    struct evidence *evidence; /* The sentry's. A diagnosis has its own, which may turn into a copy. */
    struct sentry *sentry;
    struct alarm alarm;
    struct diagnosed latest;
    double began, diagnosed_at, credit;
    int failures;
    struct watch_result result;
    struct arena arena;
};

/* Of CPU, with that of the tracers that have ended. */
static double own_seconds(void) {
    struct rusage children = {0};
    getrusage(RUSAGE_CHILDREN, &children);
    return (double)clock() / CLOCKS_PER_SEC + (double)(children.ru_utime.tv_sec + children.ru_stime.tv_sec) +
           (double)(children.ru_utime.tv_usec + children.ru_stime.tv_usec) / 1e6;
}

/* False if a signal asks to end. */
static bool rest(const struct watch *watch, double seconds) {
    poll(&(struct pollfd){.fd = watch->interrupt, .events = POLLIN}, 1, (int)(seconds * 1e3));
    return !signals_take();
}

static struct error *diagnose(struct watch *watch, struct long_pause pause, bool *is_stall) {
    struct invocation *invocation = watch->invocation;
    struct warnings_mark mark = warnings_mark(&invocation->warnings);
    bool is_first = !watch->latest.diagnosis;
    double cost = -own_seconds();
    struct diagnosed next;
    struct diagnose_options options = {
        .spares_heap = true, .pause = pause, .usual_sleeps = is_first ? NULL : &watch->alarm.usual_sleeps};
    struct error *error = diagnosed_open_with(invocation, options, &next);
    *is_stall = !error && alarm_is_confirmed(&watch->alarm, next.diagnosis, is_first);
    diagnosed_close(error ? &next : &watch->latest);
    if (!error)
        watch->latest = next;
    if (!*is_stall)
        warnings_go_back(&invocation->warnings, mark);
    watch->credit -= cost + own_seconds();
    watch->diagnosed_at = clock_seconds();
    watch->failures = error ? watch->failures + 1 : 0;
    if (!error || is_first || watch->failures == MOST_FAILURES)
        return error;
    LOG("a diagnosis has failed, most likely as the JVM exits: %s", error->message);
    error_free(error);
    usleep((useconds_t)(ENDING_SECONDS * 1e6));
    return NULL;
}

static bool is_time_to_diagnose(const struct watch *watch, const struct symptoms *symptoms, double now) {
    enum alarm_level level = alarm_weigh(&watch->alarm, symptoms, now);
    if (symptoms->pause.seconds > 0 || (level == ALARM_HIGH && watch->credit > -MOST_DEBT))
        return true;
    return level ? watch->credit > 0 : watch->credit >= MOST_CREDIT && now - watch->diagnosed_at >= ROUTINE_SECONDS;
}

static const char *format_time(struct arena *arena, time_t time, bool is_for_file) {
    char text[32] = "";
    struct tm parts;
    if (localtime_r(&time, &parts))
        strftime(text, sizeof text, is_for_file ? "%Y%m%d-%H%M%S" : "%F %T", &parts);
    return arena_copy_string(arena, text);
}

/* Slow work is no reason to end the watch. But it may be the very stall that the user is waiting for. */
static void tell_doubts(struct watch *watch) {
    struct diagnosis *diagnosis = watch->latest.diagnosis;
    if (!diagnosis->has_suspect || watch->failures)
        return;
    watch->result.doubts++;
    for (enum finding_kind kind = 0; kind <= FINDING_EXIT; kind++) {
        if (diagnosis->checks[kind].result == CHECK_PARTLY_DONE)
            report_line("warning: ", arena_printf(&diagnosis->arena, "at %s, %s",
                                                  format_time(&diagnosis->arena, diagnosis->jvm->time, false),
                                                  diagnosis->checks[kind].note));
    }
}

static struct error *await_stall(struct watch *watch) {
    bool is_stall;
    const struct symptoms *symptoms;
    TRY(sentry_look(watch->sentry, &symptoms));
    alarm_take_as_usual(&watch->alarm, symptoms, clock_seconds());
    TRY(diagnose(watch, (struct long_pause){0}, &is_stall));
    watch->result.was_there = is_stall;
    watch->credit = MAX_OF(watch->credit, 0); /* A large JVM must not start its watch in debt. */
    if (!is_stall && isatty(STDERR_FILENO))
        report_line("", "watching for a stall; Ctrl-C ends the watch");
    for (size_t i = 0; !is_stall && i < watch->latest.diagnosis->findings.count; i++)
        warn_remark(&watch->invocation->warnings, "as the watch began: %s",
                    watch->latest.diagnosis->findings.items[i].title);
    LOG("the watch is on");
    for (double before = clock_seconds(); !is_stall;) {
        watch->result.end = WATCH_INTERRUPTED;
        if (!rest(watch, sentry_rest_seconds(watch->sentry)))
            return NULL;
        TRY(sentry_look(watch->sentry, &symptoms));
        watch->result.end = WATCH_JVM_EXITED;
        if (sentry_has_ended(watch->sentry))
            return NULL;
        double now = clock_seconds();
        watch->credit = MIN_OF(watch->credit + SHARE_OF_CORE * (now - before), MOST_CREDIT);
        before = now;
        if (!is_time_to_diagnose(watch, symptoms, now))
            continue;
        VECTOR_EACH (symptom, &symptoms->all)
            LOG("symptom %d: %.0f for %.1f s", symptom->kind, symptom->count, symptom->seconds);
        TRY(diagnose(watch, symptoms->pause, &is_stall));
        if (!is_stall)
            tell_doubts(watch);
        alarm_take_as_usual(&watch->alarm, symptoms, now);
    }
    watch->result.end = WATCH_STALLED;
    return NULL;
}

static const char *path_for(struct watch *watch, time_t time, const char *ending) {
    return arena_printf(&watch->arena, "%s/stall-%s-%s.%s", watch->folder, watch->invocation->operands[0],
                        format_time(&watch->arena, time, true), ending);
}

/* A folder that is of no use must not come to light hours later. */
static struct error *prepare_folder(struct watch *watch) {
    if (mkdir(watch->folder, 0700) != 0 && errno != EEXIST)
        return error_from_errno("cannot make the folder %s for --capture", watch->folder);
    struct output_file file;
    TRY(output_file_open(&file, path_for(watch, 0, "core"), false, watch->invocation->operands[0]));
    output_file_discard(&file);
    return NULL;
}

/* The explanation is worth more than its evidence, so a failure only makes the result partial. */
static bool keep(struct watch *watch, const char *path, const struct buffer *text) {
    struct output_file file = {0};
    struct capture_summary summary;
    struct error *error = output_file_open(&file, path, false, watch->invocation->operands[0]);
    if (!error)
        error = text ? output_file_write(&file, text->data, text->length)
                     : evidence_capture(watch->evidence, &file, &summary);
    if (!error)
        error = output_file_commit(&file);
    output_file_discard(&file);
    bool is_kept = !error;
    if (error)
        warn_partial(&watch->invocation->warnings, "%s was not written: %s", path, error->message);
    error_free(error);
    return is_kept;
}

static void explain(struct watch *watch, struct why_view view) {
    struct invocation *invocation = watch->invocation;
    struct watch_result *result = &watch->result;
    result->diagnosis = watch->latest.diagnosis;
    result->seconds = clock_seconds() - watch->began;
    time_t time = result->diagnosis->jvm->time;
    bool keeps = result->end == WATCH_STALLED && watch->folder;
    if (keeps && keep(watch, path_for(watch, time, "core"), NULL))
        result->core = path_for(watch, time, "core");
    if (result->end == WATCH_STALLED)
        diagnosed_read_heap(invocation, &watch->latest, watch->request);
    /* The capture cannot show what took time to see, and the stall may have ended before it. */
    if (keeps) {
        struct output whole = {.is_kept = true};
        watch_print_json(&whole, result, (struct why_view){.limit = SIZE_MAX, .shows_all_frames = true});
        keep(watch, path_for(watch, time, "json"), &whole.text);
        whole.text.length = 0;
        watch_print_text(&whole, result, view);
        keep(watch, path_for(watch, time, "txt"), &whole.text);
        buffer_free(&whole.text);
    }
    (option_value(invocation, "json") ? watch_print_json : watch_print_text)(&invocation->output, result, view);
}

static struct error *start(struct watch *watch) {
    struct invocation *invocation = watch->invocation;
    const char *target = invocation->operands[0];
    size_t wait_ms = 1;
    TRY(option_number(invocation, "wait", 0, &wait_ms));
    if (!string_is_number(target))
        return error_new(ERROR_USAGE, "--watch needs a process id from `jloupe ps`, and \"%s\" is none", target);
    if (!wait_ms)
        return error_new(ERROR_USAGE, "--watch cannot tell a stall from normal work with --wait 0");
    TRY(command_open_evidence(invocation, target, &watch->evidence));
    if (watch->folder)
        TRY(prepare_folder(watch));
    TRY(signals_watch(&watch->interrupt));
    return sentry_open(watch->evidence, alarm_place_of, &watch->sentry);
}

struct error *watch_for_stall(struct invocation *invocation, struct why_view view, struct heap_request request) {
    struct watch watch = {.invocation = invocation,
                          .request = request,
                          .folder = option_value(invocation, "capture"),
                          .began = clock_seconds(),
                          .credit = MOST_CREDIT};
    struct error *error = start(&watch);
    if (!error)
        error = await_stall(&watch);
    sentry_close(watch.sentry);
    if (!error)
        explain(&watch, view);
    diagnosed_close(&watch.latest);
    alarm_free(&watch.alarm);
    evidence_close(watch.evidence);
    arena_free(&watch.arena);
    return error;
}
