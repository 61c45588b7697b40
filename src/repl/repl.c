#include "base/cstring.h"
#include "base/signals.h"
#include "repl/commands.h"
#include "repl/script.h"
#include "repl/terminal.h"

void repl_show(struct repl *repl, struct result result) {
    result.debugger = repl->debugger;
    result.input_line = repl->input_line;
    if (repl->terminal)
        terminal_make_room(repl->terminal);
    repl->options->show(repl->options->context, &result);
}

void repl_say(struct repl *repl, const char *format, ...) {
    struct buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    repl_show(repl, (struct result){RESULT_MESSAGE, .text = buffer_string(&text)});
    buffer_free(&text);
}

static void show_error(struct repl *repl, struct error *error) {
    repl_show(repl, (struct result){RESULT_ERROR, .text = error->message, .expression = repl->fault_expression,
                                    .column = repl->fault_column});
    error_free(error);
}

static struct error *dispatch(struct repl *repl, const char *line) {
    const char *name = take_command_name(&repl->arena, &line);
    const struct repl_command *command;
    TRY(command_find(name, &command));
    if (repl->has_ended && command->run != command_quit && command->run != command_restart &&
        command->run != command_save) {
        if (repl->terminal)
            return error_new(ERROR_FAILED, "the program has ended; `restart`, `save` or `quit`");
        repl->is_done = true;
        return error_new(ERROR_FAILED, "the program has ended, so `%s` and what follows it cannot run", command->name);
    }
    if (!*command->arguments && *line)
        return error_new(ERROR_USAGE, "`%s` takes nothing after it, but has \"%s\"", command->name, line);
    if (*command->arguments && *command->arguments != '[' && !*line)
        return error_new(ERROR_USAGE, "`%s` needs %s", command->name, command->arguments);
    if (command->repeats)
        repl->repeat = memory_copy_string(command->name);
    return command->run(repl, line);
}

void repl_execute(struct repl *repl, const char *line) {
    const char *trimmed = trim(&repl->arena, *line || !repl->repeat || !repl->terminal ? line : repl->repeat);
    free(repl->repeat);
    repl->repeat = NULL;
    struct error *error = *trimmed && *trimmed != '#' ? dispatch(repl, trimmed) : NULL;
    repl_follow_frame(repl);
    if (repl->terminal && signals_take())
        terminal_end_line(repl->terminal);
    /* A JVM that is gone has a line of its own, and needs no second. */
    bool had_ended = repl->has_ended;
    while (debugger_has_failed(repl->debugger) && !repl->is_done && !repl->has_ended) {
        /* A wrapper may be between two JVMs. */
        if (!repl_show_events(repl) && repl->options->jvm && repl->options->jvm->family &&
            debugger_has_failed(repl->debugger))
            repl->is_done |= repl_poll(repl, -1) == WOKEN_BY_INTERRUPT;
    }
    repl->failures += error != NULL;
    repl->is_done |= error && repl->options->stops_on_error && !repl->terminal;
    if (error && had_ended == repl->has_ended)
        show_error(repl, error);
    else
        error_free(error); /* The line about the JVM's end has said it. */
    repl->fault_expression = NULL;
    /* While the JVM runs, a script leaves its stops for the command that waits for one. */
    if (debugger_is_stopped(repl->debugger) && !repl->is_done && !repl->has_ended)
        repl_show_events(repl);
    repl->options->flush(repl->options->context);
    arena_free(&repl->arena);
}

static struct error *begin(struct repl *repl) {
    const struct launched *jvm = repl->options->jvm;
    repl_show(repl, (struct result){RESULT_SESSION, .pid = jvm ? jvm->pid : 0});
    if (!jvm) {
        repl_show_events(repl);
        return NULL;
    }
    TRY(repl_wait_for_stop(repl));
    const struct breakpoint *added;
    struct breakpoint_spec uncaught = {BREAKPOINT_EXCEPTION, .on_uncaught = true, .is_builtin = true};
    return repl->has_ended ? NULL : debugger_add_breakpoint(repl->debugger, &uncaught, &added);
}

static struct error *converse(struct repl *repl) {
    TRY(begin(repl));
    if (repl->options->is_interactive)
        return terminal_converse(repl);
    TRY(script_run(repl));
    if (repl->failures && !repl->loss)
        return error_new(ERROR_FAILED, "%zu command%s failed", repl->failures, repl->failures == 1 ? "" : "s");
    return NULL;
}

struct error *repl_run(struct repl_options *options) {
    struct repl repl = {.options = options, .debugger = options->debugger};
    repl.usually_skipped = memory_copy_string(debugger_skipped(repl.debugger));
    struct error *error = converse(&repl);
    free(repl.usually_skipped);
    VECTOR_EACH (display, &repl.displays)
        free(display->expression);
    VECTOR_FREE(&repl.displays);
    for (size_t i = 0; i < COUNT_OF(repl.unfinished); i++)
        buffer_free(&repl.unfinished[i]);
    buffer_free(&repl.typed);
    free(repl.repeat);
    arena_free(&repl.arena);
    if (!repl.loss)
        return error;
    error_free(error); /* The loss of the JVM is its cause. */
    return repl.loss;
}
