#include "base/cstring.h"
#include "base/words.h"
#include "cli/open_vm.h"
#include "cli/stack_output.h"
#include "hotspot/threads/virtual_threads.h"

#include <locale.h>
#include <regex.h>
#include <strings.h>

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

static void print_dump(struct invocation *invocation, struct vm *vm, const struct thread_dump *dump,
                       const struct filter *filter) {
    bool is_collapsed = option_value(invocation, "collapsed");
    struct stack_report report = {.vm = vm, .is_grouped = option_value(invocation, "group")};
    select_threads(dump, filter, &report.threads);
    if (!report.threads.count)
        warn_remark(vm->warnings, "none of the %zu threads passes the filter", dump->threads.count);
    deadlocks_find(dump, &report.deadlocks);
    if (report.is_grouped || is_collapsed)
        stack_groups_build(&report.threads, is_collapsed ? GROUP_BY_METHODS : GROUP_BY_LINES, &report.groups);
    if (is_collapsed)
        stack_print_collapsed(&report, &invocation->output);
    else if (option_value(invocation, "json"))
        stack_print_json(&report, &invocation->output);
    else
        stack_print_text(&report, &invocation->output);
    stack_groups_free(&report.groups);
    VECTOR_FREE(&report.deadlocks);
    VECTOR_FREE(&report.threads);
}

static struct error *dump_threads(struct invocation *invocation, struct vm *vm, const struct filter *filter) {
    struct thread_dump_options options = {.native_frames = option_value(invocation, "mixed"),
                                          .skip_unmounted = option_value(invocation, "no-unmounted")};
    virtual_threads_prepare(vm);
    TRY(vm_pause(vm));
    struct thread_dump dump;
    thread_dump_read(vm, options, &dump);
    vm_resume(vm);
    locations_name_native(vm);
    struct error *error = NULL;
    if (dump.threads.count)
        print_dump(invocation, vm, &dump, filter);
    else
        error = error_new(ERROR_FAILED,
                          "no Java thread can be read in %s; the JVM was starting or exiting, or its memory is missing",
                          vm->target->name);
    thread_dump_free(&dump);
    return error;
}

static struct error *run(struct invocation *invocation) {
    if (option_value(invocation, "collapsed") && option_value(invocation, "json"))
        return error_new(ERROR_USAGE, "--collapsed and --json are two formats; choose one");
    struct filter filter = {0};
    TRY(parse_filter(invocation, &filter));
    struct vm *vm = NULL;
    struct error *error = open_vm(invocation, invocation->operands[0], &vm);
    if (!error)
        error = dump_threads(invocation, vm, &filter);
    close_vm(vm);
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
                "  jloupe stack --collapsed 4242 | flamegraph.pl > threads.svg\n",
    .options =
        {
            {"group", NULL, "fold threads with the same stack, largest group first", 0},
            {"thread", "PATTERN",
             "only threads whose name has a match of this regular expression; '#ID' picks one by id", 0},
            {"state", "STATES", "only threads in these states, such as BLOCKED,RUNNABLE", 0},
            {"mixed", NULL, "show native frames too, and the VM's own threads", 0},
            {"no-unmounted", NULL, "leave out unmounted virtual threads, for a shorter pause", 0},
            {"collapsed", NULL, "print one line for each stack, as input for a flame graph", 0},
            JSON_OPTION,
            SYSROOT_OPTION,
        },
    .run = run,
};
