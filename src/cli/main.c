#include "base/budget/oom.h"
#include "base/budget/placement.h"
#include "base/cstring.h"
#include "base/log.h"
#include "cli/command.h"

#include <errno.h>

enum exit_status {
    EXIT_COMPLETE,
    EXIT_FAILED,
    EXIT_USAGE,
    EXIT_PARTIAL
};

/* Every command, under the symptom that leads to it. */
static const struct {
    const char *symptom;
    const struct command *commands[8]; /* Ends with NULL. */
} groups[] = {
    {"It hangs, stalls now and then, will not exit, or crashed", {&why_command, &stack_command}},
    {"It is slow or burns CPU", {&top_command, &profile_command}},
    {"It grows, or is killed for its memory",
     {&memory_command, &retained_command, &path_command, &objects_command, &histo_command}},
    {"It computes the wrong thing", {&debug_command, &dap_command, &print_command}},
    {"Someone else must look", {&report_command, &capture_command, &dump_command, &serve_command}},
    {"You need to know what is running", {&ps_command, &info_command, &classes_command}},
};

static const struct command *find_command(const char *name) {
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        for (const struct command *const *command = groups[i].commands; *command; command++) {
            if (string_equals((*command)->name, name))
                return *command;
        }
    }
    return NULL;
}

static void print_overview(struct output *output) {
    buffer_add_string(&output->text, "Usage: jloupe COMMAND [OPTIONS] ...\n\n"
                                     "Shows what happens inside a HotSpot JVM that is running, hung or dead.\n");
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        buffer_printf(&output->text, "\n%s:\n", groups[i].symptom);
        for (const struct command *const *command = groups[i].commands; *command; command++)
            buffer_printf(&output->text, "  %-10s %s\n", (*command)->name, (*command)->summary);
    }
    buffer_add_string(&output->text, "\n`jloupe COMMAND --help` lists a command's options, with examples.\n"
                                     "Exit status: 0 complete, 1 failed, 2 wrong usage, 3 partial.\n");
}

/* A reading that was interrupted, as by Ctrl-Z, has printed nothing and left no file, so it can simply start again. */
static struct error *run_command(struct invocation *invocation) {
    enum {
        MOST_RUNS = 3
    };
    for (int runs = 1;; runs++) {
        LOG("jloupe " JLOUPE_VERSION " runs %s, attempt %d", invocation->command->name, runs);
        struct error *error = invocation->command->run(invocation);
        if (!error || error->kind != ERROR_INTERRUPTED || runs == MOST_RUNS)
            return error;
        error_free(error);
        warnings_go_back(&invocation->warnings, (struct warnings_mark){0});
    }
}

static struct error *run(struct invocation *invocation, int count, char **arguments) {
    if (!count)
        return error_new(ERROR_USAGE, "a command is needed, such as `jloupe ps` or `jloupe stack PID`");
    bool wants_help = string_equals(arguments[0], "help") || string_equals(arguments[0], "--help") ||
                      string_equals(arguments[0], "-h");
    if (wants_help && count == 1) {
        print_overview(&invocation->output);
        return NULL;
    }
    if (string_equals(arguments[0], "--version")) {
        buffer_add_string(&invocation->output.text, "jloupe " JLOUPE_VERSION "\n");
        return NULL;
    }
    invocation->command = find_command(arguments[wants_help]);
    if (!invocation->command)
        return error_new(ERROR_USAGE, "there is no command \"%s\"", arguments[wants_help]);
    if (!wants_help)
        TRY(command_parse(invocation, count, arguments, &wants_help));
    if (!wants_help)
        return run_command(invocation);
    command_print_help(invocation->command, &invocation->output);
    return NULL;
}

static enum exit_status report(const struct invocation *invocation, const struct error *error) {
    VECTOR_EACH (text, &invocation->warnings.texts)
        report_line("warning: ", *text);
    if (!error)
        return invocation->warnings.is_partial ? EXIT_PARTIAL : EXIT_COMPLETE;
    struct buffer message = {0};
    buffer_add_string(&message, error->message);
    if (error->kind == ERROR_USAGE)
        buffer_printf(&message, "; see `jloupe %s%s--help`", invocation->command ? invocation->command->name : "",
                      invocation->command ? " " : "");
    report_line("", buffer_string(&message));
    buffer_free(&message);
    return error->kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAILED;
}

int main(int argc, char **argv) {
    oom_volunteer();
    placement_start();
    struct invocation invocation = {0};
    output_open(&invocation.output);
    struct error *error = log_open_from_environment();
    if (!error)
        error = run(&invocation, MAX_OF(argc - 1, 0), argv + 1);
    output_flush(&invocation.output);
    if (!error && invocation.output.failure == ENOMEM) {
        error = error_new(ERROR_FAILED, "the output is incomplete: it goes to a file that is kept in memory, and the "
                                        "rest would endanger the JVM; send it to a disk or a pipe");
    } else if (!error && invocation.output.failure) {
        errno = invocation.output.failure;
        error = error_from_errno("the output is incomplete, as it could not be written");
    }
    enum exit_status status = report(&invocation, error);
    LOG("exit status %d", status);
    error_free(error);
    warnings_free(&invocation.warnings);
    buffer_free(&invocation.output.text);
    return status;
}
