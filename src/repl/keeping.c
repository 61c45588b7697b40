/* The commands that keep breakpoints from one run to the next. */
#include "base/cstring.h"
#include "base/text_file.h"
#include "repl/commands.h"

#include <stdio.h>
#include <sys/stat.h>

enum {
    LARGEST_SCRIPT = 1 << 20,
    DEEPEST_SOURCE = 16,
};

static const char HEADING[] = "# Breakpoints of jloupe debug\n";

struct error *command_restart(struct repl *repl, UNUSED const char *line) {
    struct repl_options *options = repl->options;
    if (!options->relaunch)
        return error_new(ERROR_UNSUPPORTED, "only a program that jloupe has launched can be restarted; `save` the "
                                            "breakpoints, and `source` them in the next session");
    struct debugger *old = repl->debugger;
    struct error *error = options->relaunch(options->context);
    repl->has_ended = error;
    if (error)
        return error;
    repl_take_debugger(repl);
    repl_show(repl, (struct result){RESULT_SESSION, .pid = options->jvm->pid});
    error = repl_wait_for_stop(repl);
    debugger_carry_over(repl->debugger, old);
    debugger_free(old);
    return error;
}

/* As take_message() reads it: quotes inside braces belong to an expression. */
static void add_message(struct buffer *out, const char *message) {
    buffer_add_string(out, " \"");
    for (int nesting = 0; *message; message++) {
        if (*message == '\\' && message[1])
            buffer_add_char(out, *message++);
        else if (*message == '"' && !nesting)
            buffer_add_char(out, '\\');
        else
            nesting += (*message == '{') - (*message == '}' && nesting);
        buffer_add_char(out, *message);
    }
    buffer_add_char(out, '"');
}

static const char *command_for(const struct breakpoint_spec *spec) {
    if (spec->kind == BREAKPOINT_EXCEPTION)
        return !spec->on_caught ? "catch uncaught" : !spec->on_uncaught ? "catch caught" : "catch all";
    if (spec->kind == BREAKPOINT_FIELD)
        return !spec->on_read ? "watch" : !spec->on_write ? "rwatch" : "awatch";
    return spec->message ? "log" : spec->is_temporary ? "tbreak" : "break";
}

static void add_breakpoint(struct buffer *out, const struct breakpoint *breakpoint) {
    const struct breakpoint_spec *spec = &breakpoint->spec;
    buffer_add_string(out, command_for(spec));
    const char *quote = spec->line && strchr(spec->target, ' ') ? "\"" : "";
    if (spec->target)
        buffer_printf(out, " %s%s", quote, spec->target);
    if (spec->line)
        buffer_printf(out, ":%d%s", spec->line, quote);
    if (spec->message)
        add_message(out, spec->message);
    if (spec->lambda)
        buffer_printf(out, " lambda %d", MAX_OF(spec->lambda, 0));
    if (spec->hits)
        buffer_printf(out, " hits %s", spec->hits);
    if (spec->stops_alone)
        buffer_add_string(out, " suspend thread");
    if (spec->condition)
        buffer_printf(out, " if %s", spec->condition);
    buffer_add_string(out, breakpoint->is_enabled ? "\n" : "\ndisable last\n");
}

/* Those that differ from a new session's. */
static void add_settings(struct buffer *out, const struct repl *repl) {
    if (repl->options->relaunch && !debugger_breakpoint(repl->debugger, BUILTIN_BREAKPOINT))
        buffer_add_string(out, "catch off\n");
    const char *skipped = debugger_skipped(repl->debugger);
    if (!string_equals(skipped, repl->usually_skipped))
        buffer_printf(out, "skip %s\n", *skipped ? skipped : "none");
    VECTOR_EACH (display, &repl->displays)
        buffer_printf(out, "display %s\n", display->expression);
}

/* Tab completes the names of source files too. */
static struct error *check_is_ours(const char *path) {
    char start[sizeof HEADING] = "";
    struct stat status;
    FILE *file = !stat(path, &status) && S_ISREG(status.st_mode) && status.st_size ? fopen(path, "re") : NULL;
    if (!file)
        return NULL;
    bool is_ours = fgets(start, sizeof start, file) && !strncmp(start, HEADING, strlen(HEADING) - 1);
    fclose(file);
    return is_ours ? NULL
                   : error_new(ERROR_USAGE, "%s was not written by `save`; remove it, or give another name", path);
}

static struct error *write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    bool is_written = file && fputs(text, file) >= 0;
    return file && !fclose(file) && is_written ? NULL : error_from_errno("cannot write %s", path);
}

struct error *command_save(struct repl *repl, const char *line) {
    const char *path, *rest = line;
    bool is_as_in_gdb = string_equals(take_token(&repl->arena, &rest), "breakpoints") && *rest;
    TRY(read_path(&repl->arena, is_as_in_gdb ? rest : line, &path));
    TRY(check_is_ours(path));
    struct buffer text = {0};
    buffer_add_string(&text, HEADING);
    size_t count = 0;
    for (const struct breakpoint *each = NULL;
         (each = debugger_breakpoint_after(repl->debugger, each ? each->id : 0));) {
        count += breakpoint_is_portable(each);
        if (breakpoint_is_portable(each))
            add_breakpoint(&text, each);
        else
            repl_say(repl, "Breakpoint %d is left out, as it is for a thread or an object of this run.", each->id);
    }
    add_settings(&text, repl);
    struct error *error = write_file(path, buffer_string(&text));
    buffer_free(&text);
    if (!error)
        repl_say(repl, "Saved %zu breakpoint%s in %s.", count, count == 1 ? "" : "s", path);
    return error;
}

static struct error *read_script(const char *path, struct buffer *text) {
    struct stat status;
    if (!stat(path, &status) && (!S_ISREG(status.st_mode) || status.st_size > LARGEST_SCRIPT))
        return error_new(ERROR_USAGE, "%s is not a file of commands, which has 1 MiB at most", path);
    return buffer_add_file(text, path) ? text_file_decode(path, text) : error_from_errno("cannot read %s", path);
}

struct error *command_source(struct repl *repl, const char *line) {
    const char *path;
    TRY(read_path(&repl->arena, line, &path));
    if (repl->source_depth == DEEPEST_SOURCE)
        return error_new(ERROR_USAGE, "files source each other more than %d deep", DEEPEST_SOURCE);
    struct buffer text = {0};
    struct error *error = read_script(path, &text);
    size_t failures = repl->failures;
    repl->source_depth++;
    for (char *rest = buffer_string(&text), *next;
         !error && !repl->is_done && (next = strtok_r(rest, "\r\n", &rest));) {
        /* After a breakpoint that was refused, the last one is another's. */
        if (failures == repl->failures || !string_equals(next, "disable last")) {
            failures = repl->failures;
            repl_execute(repl, next);
        }
    }
    repl->source_depth--;
    buffer_free(&text);
    return error;
}
