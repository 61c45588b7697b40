#include "render/stack.h"
#include "analysis/phrases.h"
#include "base/cstring.h"
#include "base/words.h"
#include "evidence/heap.h"
#include "hotspot/threads/native_threads.h"
#include "hotspot/threads/virtual_threads.h"
#include "target/thread_usage.h"

#include <locale.h>
#include <regex.h>
#include <strings.h>

enum {
    MOST_FRAMES_IN_A_PAUSE = 200000
};

static const char *const state_names[] = {"NEW", "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "TERMINATED"};

struct filter {
    bool has_pattern, has_id;
    regex_t pattern;
    int64_t id;
    unsigned states; /* A bit for each of state_names; 0 lets all pass. */
};

static struct error *parse_states(const char *list, unsigned *states) {
    for (const char *name = list;; name++) {
        size_t length = strcspn(name, ","), index = 0;
        while (index < COUNT_OF(state_names) &&
               (strlen(state_names[index]) != length || strncasecmp(state_names[index], name, length) != 0))
            index++;
        if (index == COUNT_OF(state_names))
            return error_new(ERROR_USAGE,
                             "\"%.*s\" is not a thread state; they are NEW, RUNNABLE, BLOCKED, WAITING, TIMED_WAITING "
                             "and TERMINATED",
                             (int)length, name);
        *states |= 1u << index;
        name += length;
        if (!*name)
            return NULL;
    }
}

static struct error *parse_filter(const struct invocation *invocation, struct filter *filter) {
    const char *states = option_value(invocation, "state"), *pattern = option_value(invocation, "thread");
    if (states)
        TRY(parse_states(states, &filter->states));
    if (!pattern)
        return NULL;
    if (pattern[0] == '#' && string_is_number(pattern + 1)) {
        filter->has_id = true;
        filter->id = strtoll(pattern + 1, NULL, 10);
        return NULL;
    }
    setlocale(LC_CTYPE, "C.UTF-8"); /* Names are UTF-8 whatever the user's locale is. */
    int code = regcomp(&filter->pattern, pattern, REG_EXTENDED | REG_NOSUB);
    filter->has_pattern = code == 0;
    if (filter->has_pattern)
        return NULL;
    char reason[100];
    regerror(code, &filter->pattern, reason, sizeof reason);
    return error_new(ERROR_USAGE,
                     "--thread takes a regular expression, and \"%s\" is none (%s); a plain part of the name will do",
                     pattern, reason);
}

static bool passes(const struct filter *filter, const struct java_thread *thread) {
    bool is_in_state = !filter->states;
    for (size_t i = 0; i < COUNT_OF(state_names) && !is_in_state; i++)
        is_in_state = filter->states >> i & 1 && string_equals(state_names[i], thread_state_name(thread));
    return is_in_state && (!filter->has_id || thread->id == filter->id) &&
           (!filter->has_pattern || regexec(&filter->pattern, thread->name, 0, NULL, 0) == 0);
}

/* Virtual threads were read in the order of their addresses, and are shown in that of their ids. */
static void select_threads(const struct thread_dump *dump, const struct filter *filter, thread_list *out) {
    VECTOR(struct {
        uint64_t order;
        const struct java_thread *thread;
    }) selected = {0};
    VECTOR_EACH (thread, &dump->threads) {
        uint64_t rank = thread->kind == THREAD_VIRTUAL ? (uint64_t)thread->id : selected.count;
        if (passes(filter, thread))
            VECTOR_PUSH(&selected, {(uint64_t)thread->kind << 62 | (rank & (UINT64_MAX >> 2)), thread});
    }
    VECTOR_SORT(&selected, words_compare_first);
    VECTOR_EACH (each, &selected)
        VECTOR_PUSH(out, each->thread);
    VECTOR_FREE(&selected);
}

/* jstack's order up to JDK 11. Analysers such as TDA take the periodic thread for the last one, whatever the JDK. */
static int compare_native_threads(const void *a, const void *b) {
    const struct java_thread *pair[] = {*(const struct java_thread *const *)a, *(const struct java_thread *const *)b};
    int64_t ranks[2];
    for (int i = 0; i < 2; i++)
        ranks[i] = string_equals(pair[i]->name, "VM Thread")            ? INT64_MIN
                   : string_equals(pair[i]->name, PERIODIC_THREAD_NAME) ? INT64_MAX
                                                                        : pair[i]->native_id;
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1]);
}

/* What the text has beyond the dump, as jstack's does. None of it needs the pause. */
static void complete_listing(const struct thread_dump *dump, const struct filter *filter, bool is_mixed,
                             struct stack_report *report) {
    thread_usage_read(report->vm->target, &report->usage);
    thread_list own = {0}, *threads = &report->threads;
    if (!is_mixed)
        native_threads_list_own(report->vm, dump, &own);
    VECTOR_EACH (thread, &own) {
        if (passes(filter, *thread))
            VECTOR_PUSH(threads, *thread);
    }
    VECTOR_FREE(&own);
    size_t first = threads->count;
    while (first && threads->items[first - 1]->kind == THREAD_NATIVE)
        first--;
    if (first < threads->count)
        qsort(threads->items + first, threads->count - first, sizeof *threads->items, compare_native_threads);
}

static void remark_on_timed_circles(const struct stack_report *report) {
    struct arena *arena = &report->vm->arena;
    if (!report->timed_circles.count)
        return;
    const struct java_thread *first = report->timed_circles.items[0];
    warn_remark(report->vm->warnings,
                "threads wait in %s with a time limit, as %s does for %s; `jloupe why` tells whether that lasts",
                words_count(arena, report->timed_circles.count, "circle"), words_thread(arena, first),
                words_thread(arena, deadlock_next(first)));
}

static void print_report(struct invocation *invocation, const struct thread_dump *dump, struct stack_report *report) {
    bool is_collapsed = option_value(invocation, "collapsed");
    if (!report->threads.count)
        warn_remark(report->vm->warnings, "none of the %zu threads passes the filter", dump->threads.count);
    deadlocks_find(dump, &report->deadlocks, &report->timed_circles);
    remark_on_timed_circles(report);
    if (report->is_grouped || is_collapsed)
        stack_groups_build(&report->threads, is_collapsed ? GROUP_BY_METHODS : GROUP_BY_LINES, &report->groups);
    if (is_collapsed)
        stack_print_collapsed(report, &invocation->output);
    else if (option_value(invocation, "json"))
        stack_print_json(report, &invocation->output);
    else
        stack_print_text(report, &invocation->output);
    stack_groups_free(&report->groups);
    VECTOR_FREE(&report->deadlocks);
    VECTOR_FREE(&report->timed_circles);
}

static size_t count_frames(const thread_list *threads) {
    size_t count = 0;
    VECTOR_EACH (thread, threads)
        count += (*thread)->stack->count;
    return count;
}

/* Reads the threads that pass the filter, and sets `needs_copy` if their locals would keep a process paused too long.
 */
static struct error *read_threads(struct invocation *invocation, struct thread_dump_options options,
                                  const struct filter *filter, struct thread_dump *dump, struct stack_report *report,
                                  bool *needs_copy) {
    struct vm *vm = report->vm;
    TRY(vm_pause(vm));
    thread_dump_read(vm, options, dump);
    if (option_value(invocation, "locals"))
        report->locals = stack_locals_open(vm, option_value(invocation, "json"));
    else
        TRY(vm_resume(vm));
    if (options.native_frames)
        native_threads_complete_names(vm, dump);
    select_threads(dump, filter, &report->threads);
    if (!report->locals || !vm->target->is_live)
        return NULL;
    *needs_copy = count_frames(&report->threads) > MOST_FRAMES_IN_A_PAUSE;
    if (!*needs_copy)
        stack_locals_keep(report->locals, &report->threads);
    return vm_resume(vm);
}

static struct error *dump_once(struct invocation *invocation, struct vm *vm, const struct filter *filter,
                               bool skip_unmounted, bool *needs_copy) {
    struct thread_dump_options options = {.native_frames = option_value(invocation, "mixed"),
                                          .skip_unmounted = skip_unmounted};
    struct stack_report report = {.vm = vm, .is_grouped = option_value(invocation, "group")};
    struct thread_dump dump = {0};
    struct error *error = read_threads(invocation, options, filter, &dump, &report, needs_copy);
    *needs_copy &= !error;
    if (!error && !dump.threads.count)
        error = error_new(ERROR_FAILED,
                          "no Java thread can be read in %s; the JVM was starting or exiting, or its memory is missing",
                          vm->target->name);
    if (!error && !*needs_copy) {
        if (!report.is_grouped && !option_value(invocation, "json") && !option_value(invocation, "collapsed"))
            complete_listing(&dump, filter, options.native_frames, &report);
        locations_name_native(vm);
        print_report(invocation, &dump, &report);
        error = check_printed(invocation, vm);
    }
    stack_locals_close(report.locals);
    VECTOR_FREE(&report.threads);
    map_free(&report.usage);
    thread_dump_free(&dump);
    return error;
}

/* Prints nothing if it sets `needs_copy`. */
static struct error *dump_threads(struct invocation *invocation, struct vm *vm, const struct filter *filter,
                                  bool *needs_copy) {
    bool skip_unmounted = option_value(invocation, "no-unmounted");
    virtual_threads_prepare(vm);
    struct error *error = dump_once(invocation, vm, filter, skip_unmounted, needs_copy);
    if (!error || error->kind != ERROR_TIMED_OUT || skip_unmounted || !vm->thread_containers)
        return error;
    struct warnings_mark mark = warnings_mark(vm->warnings);
    warn_partial(vm->warnings, "unmounted virtual threads are left out: %s", error->message);
    error_free(error);
    error = dump_once(invocation, vm, filter, true, needs_copy);
    if (error)
        warnings_go_back(vm->warnings, mark);
    return error;
}

static struct error *open_and_dump(struct invocation *invocation, const struct filter *filter) {
    struct vm *vm = NULL;
    bool needs_copy = false;
    TRY(open_vm(invocation, invocation->operands[0], &vm));
    struct error *error = dump_threads(invocation, vm, filter, &needs_copy);
    if (!needs_copy) {
        close_vm(vm);
        return error;
    }
    warnings_free(&invocation->warnings); /* They are about a dump that is not shown. */
    invocation->warnings = (struct warnings){0};
    struct heap_target copy;
    TRY(open_heap_of(invocation, vm, &copy));
    needs_copy = false;
    error = dump_threads(invocation, copy.vm, filter, &needs_copy);
    close_heap(&copy);
    return error;
}

static struct error *run(struct invocation *invocation) {
    if (option_value(invocation, "collapsed") && option_value(invocation, "json"))
        return error_new(ERROR_USAGE, "--collapsed and --json are two formats; choose one");
    if (option_value(invocation, "locals") &&
        (option_value(invocation, "collapsed") || option_value(invocation, "group")))
        return error_new(ERROR_USAGE, "locals belong to one thread, and --group and --collapsed fold many; to see "
                                      "fewer threads use --thread or --state");
    struct filter filter = {0};
    TRY(parse_filter(invocation, &filter));
    struct error *error = open_and_dump(invocation, &filter);
    if (filter.has_pattern)
        regfree(&filter.pattern);
    return error;
}

const struct command stack_command = {
    .name = "stack",
    .operands = "TARGET",
    .fewest_operands = 1,
    .most_operands = 1,
    .summary = "Show what every thread is doing, virtual ones too, and find deadlocks",
    .examples = "  jloupe stack 4242\n"
                "  jloupe stack --group --state BLOCKED core.4242\n"
                "  jloupe stack --locals --thread worker-3 core.4242\n"
                "  jloupe stack --collapsed 4242 | flamegraph.pl > threads.svg\n",
    .options =
        {
            {"group", NULL, "fold threads with the same stack, largest group first", 0},
            {"thread", "PATTERN",
             "only threads whose name has a match of this regular expression; '#ID' picks one by id", 0},
            {"state", "STATES", "only threads in these states, such as BLOCKED,RUNNABLE", 0},
            {"locals", NULL, "show the arguments and local variables of each frame", 0},
            {"mixed", NULL, "show native frames too, also of threads that run no Java code", 0},
            {"no-unmounted", NULL, "leave out unmounted virtual threads, for a shorter pause", 0},
            {"collapsed", NULL, "print one line for each stack, as input for a flame graph", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
