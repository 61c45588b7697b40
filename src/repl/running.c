/* The commands that run, change or leave the program. */
#include "base/cstring.h"
#include "repl/commands.h"

struct error *command_continue(struct repl *repl, UNUSED const char *line) {
    TRY(debugger_resume(repl->debugger));
    return repl_wait_for_stop(repl);
}

static struct error *step(struct repl *repl, enum debugger_step kind) {
    TRY(debugger_step(repl->debugger, repl->frame.thread, repl->frame.depth, kind));
    return repl_wait_for_stop(repl);
}

struct error *command_step(struct repl *repl, const char *line) {
    bool is_up = take_keyword(&line, "up");
    TRY(expect_end(line));
    return step(repl, is_up ? DEBUGGER_STEP_OUT : DEBUGGER_STEP_INTO);
}

struct error *command_stepi(struct repl *repl, UNUSED const char *line) {
    return step(repl, DEBUGGER_STEP_INSTRUCTION);
}

struct error *command_next(struct repl *repl, UNUSED const char *line) {
    return step(repl, DEBUGGER_STEP_OVER);
}

struct error *command_finish(struct repl *repl, UNUSED const char *line) {
    return step(repl, DEBUGGER_STEP_OUT);
}

struct error *command_until(struct repl *repl, const char *line) {
    size_t goal = 0;
    TRY(read_optional_number(line, "the line", 1, &goal));
    TRY(debugger_run_until(repl->debugger, repl->frame.thread, repl->frame.depth, (int)goal));
    return repl_wait_for_stop(repl);
}

struct error *command_skip(struct repl *repl, const char *line) {
    char *patterns = arena_printf(&repl->arena, "%s", string_equals(line, "none") ? "" : line);
    for (char *separator = patterns; (separator = strpbrk(separator, ",\t"));)
        *separator = ' ';
    if (*line)
        TRY(debugger_set_skipped(repl->debugger, patterns));
    const char *skipped = debugger_skipped(repl->debugger);
    repl_say(repl, "Steps pass through %s", *skipped ? skipped : "no class.");
    return NULL;
}

struct error *command_pop(struct repl *repl, UNUSED const char *line) {
    TRY(debugger_pop(repl->debugger, repl->frame.thread, repl->frame.depth));
    repl->frame.depth = 0;
    repl->last_stop_thread = 0;
    return repl_show_frame(repl);
}

struct error *command_return(struct repl *repl, const char *line) {
    if (repl->frame.depth)
        return error_new(ERROR_FAILED, "only the top frame can return; select it with `frame 0`");
    if (*line)
        TRY(repl_check_syntax(repl, line));
    TRY(debugger_force_return(repl->debugger, repl->frame.thread, *line ? line : NULL));
    return repl_wait_for_stop(repl);
}

struct error *command_redefine(struct repl *repl, const char *line) {
    struct debugger_names paths = {arena_allocate(&repl->arena, strlen(line), sizeof *paths.items), 0};
    while (*line)
        paths.items[paths.count++] = take_token(&repl->arena, &line);
    struct debugger_swap swap;
    TRY(debugger_redefine(repl->debugger, paths, &repl->arena, &swap));
    size_t count = swap.redefined.count;
    repl_say(repl, "Redefined %s%s.",
             count == 1 ? swap.redefined.items[0] : arena_printf(&repl->arena, "%zu classes", count),
             swap.not_loaded ? arena_printf(&repl->arena, ", and passed over %zu that %s not loaded", swap.not_loaded,
                                            swap.not_loaded == 1 ? "is" : "are")
                             : "");
    return NULL;
}

struct error *command_detach(struct repl *repl, UNUSED const char *line) {
    repl->options.flush(repl->options.context);
    TRY(debugger_detach(repl->debugger));
    repl->is_done = true;
    struct launched *jvm = repl->options.jvm;
    if (jvm)
        launched_release(jvm);
    repl_say(repl, "Detached%s.", jvm ? arena_printf(&repl->arena, " from process %d", (int)jvm->pid) : "");
    return NULL;
}

struct error *command_kill(struct repl *repl, UNUSED const char *line) {
    if (repl->terminal && !repl->options.jvm && !debugger_facts(repl->debugger)->is_read_only &&
        repl->confirming_line != repl->input_line) {
        repl->confirming_line = repl->input_line + 1;
        repl_say(repl,
                 "This ends a JVM that jloupe did not start, without its shutdown hooks. Enter `kill` again to do so.");
        return NULL;
    }
    TRY(debugger_terminate(repl->debugger, EXIT_FAILURE));
    repl->is_done = true;
    repl_say(repl, "The program has been ended.");
    return NULL;
}

struct error *command_quit(struct repl *repl, UNUSED const char *line) {
    repl->is_done = true;
    return NULL;
}
