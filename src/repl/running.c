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

static const char *name_of(const struct debugger_call *call, struct arena *arena) {
    return call->class_name ? arena_printf(arena, "%s.%s", call->class_name, call->method_name) : call->method_name;
}

static bool names_call(const char *given, const struct debugger_call *call, struct arena *arena) {
    const char *whole = arena_printf(arena, ".%s", name_of(call, arena));
    return string_ends_with(whole, arena_printf(arena, ".%s", given)) ||
           string_ends_with(whole, arena_printf(arena, "$%s", given));
}

static struct error *step_into(struct repl *repl, const char *given) {
    if (!debugger_is_stopped(repl->debugger))
        return step(repl, DEBUGGER_STEP_INTO);
    if (repl->frame.depth)
        return error_new(ERROR_FAILED, "only the top frame can step into a call; select it with `frame 0`");
    struct debugger_calls calls;
    TRY(debugger_list_calls(repl->debugger, repl->frame.thread, &repl->arena, &calls));
    if (!calls.count)
        return error_new(ERROR_NOT_FOUND, "this line has no call left to make");
    const char *list = "";
    for (size_t i = 0; i < calls.count; i++) {
        const struct debugger_call *call = &calls.items[i];
        if (string_is_number(given) ? strtoul(given, NULL, 10) == i + 1 : names_call(given, call, &repl->arena)) {
            TRY(debugger_step_into_call(repl->debugger, repl->frame.thread, call->id));
            return repl_wait_for_stop(repl);
        }
        list = arena_printf(&repl->arena, "%s%s%zu %s", list, i ? ", " : "", i + 1, name_of(call, &repl->arena));
    }
    if (*given)
        return error_new(ERROR_NOT_FOUND, "this line has no call %s left to make, only %s", given, list);
    repl_say(repl, "This line has yet to call %s", list);
    return NULL;
}

struct error *command_step(struct repl *repl, const char *line) {
    if (take_keyword(&line, "into"))
        return step_into(repl, line);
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
    bool adds = take_keyword(&line, "add"), removes = !adds && take_keyword(&line, "remove");
    if ((adds || removes) && !*line)
        return error_new(ERROR_USAGE, "`skip %s` needs a pattern", adds ? "add" : "remove");
    const char *patterns = adds || removes ? debugger_skipped(repl->debugger) : "";
    char *rest = arena_printf(&repl->arena, "%s", string_equals(line, "none") ? "" : line);
    for (const char *word; (word = strtok_r(rest, "," BLANKS, &rest));)
        patterns = arena_printf(&repl->arena, "%s %s%s", patterns, removes ? "-" : "", word);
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
    TRY(debugger_redefine(repl->debugger, paths, repl->frame.thread, &repl->arena, &swap));
    size_t count = swap.redefined.count;
    repl_say(repl, "Redefined %s%s.",
             count == 1 ? swap.redefined.items[0] : arena_printf(&repl->arena, "%zu classes", count),
             swap.not_loaded ? arena_printf(&repl->arena, ", and passed over %zu that %s not loaded", swap.not_loaded,
                                            swap.not_loaded == 1 ? "is" : "are")
                             : "");
    if (swap.stale_method && swap.can_pop_stale)
        repl_say(repl,
                 "%s goes on in its old code. %s`pop` would drop that call, and `step` make it again in the new code. "
                 "What it has changed so far stays changed.",
                 swap.stale_method,
                 swap.stale_depth == repl->frame.depth
                     ? ""
                     : arena_printf(&repl->arena, "After `frame %zu`, ", swap.stale_depth));
    else if (swap.stale_method)
        repl_say(repl,
                 "%s goes on in its old code, and `pop` cannot drop that frame. Only its next call runs the new code.",
                 swap.stale_method);
    return NULL;
}

struct error *command_detach(struct repl *repl, UNUSED const char *line) {
    repl->options->flush(repl->options->context);
    TRY(debugger_detach(repl->debugger));
    repl->is_done = true;
    struct launched *jvm = repl->options->jvm;
    if (jvm)
        launched_release(jvm);
    repl_say(repl, "Detached%s.", jvm ? arena_printf(&repl->arena, " from process %d", (int)jvm->pid) : "");
    return NULL;
}

struct error *command_kill(struct repl *repl, UNUSED const char *line) {
    if (repl->terminal && !repl->options->jvm && !debugger_facts(repl->debugger)->is_read_only &&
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
