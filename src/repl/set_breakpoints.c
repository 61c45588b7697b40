/* The commands that make breakpoints. */
#include "base/cstring.h"
#include "debugger/sources/lambdas.h"
#include "repl/commands.h"

#include <unistd.h>

static bool is_file_name(const char *name) {
    static const char *const endings[] = {".java",   ".kt",  ".kts", ".scala", ".groovy",
                                          ".gradle", ".clj", ".jsp", ".jspf",  ".jspx"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (string_ends_with(name, endings[i]))
            return true;
    }
    return strchr(name, '/');
}

static struct error *read_file_line(struct repl *repl, const char *place, const char *colon,
                                    struct breakpoint_spec *spec) {
    size_t line = 0;
    const char *number = colon + 1, *name = arena_copy_text(&repl->arena, place, colon - place);
    TRY(take_number(&number, "a line", 1, &line));
    TRY(expect_end(number));
    spec->line = (int)line;
    spec->kind = is_file_name(name) ? BREAKPOINT_FILE_LINE : BREAKPOINT_CLASS_LINE;
    spec->target = name;
    /* A file that is at hand tells its package. */
    if (spec->kind == BREAKPOINT_FILE_LINE && access(name, R_OK) == 0)
        TRY(sources_add_file(repl->options->sources, name, &spec->target));
    return NULL;
}

struct error *read_place(struct repl *repl, const char *place, struct breakpoint_spec *spec) {
    const char *colon = strrchr(place, ':');
    if (colon)
        return read_file_line(repl, place, colon, spec);
    if (is_file_name(place))
        return error_new(ERROR_USAGE, "%s needs a line, as in %s:12", place, place);
    spec->kind = BREAKPOINT_METHOD;
    spec->target = place;
    if (place[strcspn(place, ".(")] == '.')
        return NULL;
    struct debugger_place here = {0};
    if (repl->frame.thread && debugger_is_stopped(repl->debugger))
        TRY(repl_place(repl, &here));
    if (!here.class_name)
        return error_new(ERROR_USAGE, "no frame is selected, so give Class.method or File.java:LINE");
    size_t line = (size_t)here.line;
    if (*place && !string_is_number(place)) {
        spec->target = arena_printf(&repl->arena, "%s.%s", here.class_name, place);
        return NULL;
    }
    TRY(read_optional_number(place, "a line", 1, &line));
    spec->kind = here.source_name ? BREAKPOINT_FILE_LINE : BREAKPOINT_CLASS_LINE;
    spec->target = here.source_name ? here.source_name : here.class_name;
    spec->line = (int)line;
    return NULL;
}

static bool starts_filter(const char *line) {
    return take_keyword(&line, "if") || take_keyword(&line, "hits") || take_keyword(&line, "thread") ||
           take_keyword(&line, "lambda") || take_keyword(&line, "suspend");
}

static const char *take_target(struct repl *repl, const char **line) {
    return starts_filter(*line) ? "" : take_token(&repl->arena, line);
}

static struct error *read_lambda(struct repl *repl, const char **line, struct breakpoint_spec *spec) {
    size_t number = 0;
    if (!spec->line)
        return error_new(ERROR_USAGE, "`lambda` goes with a line, as in Shop.java:42 lambda 2");
    TRY(take_number(line, "the lambda", 0, &number));
    spec->lambda = number ? (int)number : OUTSIDE_LAMBDAS;
    spec->outline = sources_find_lambdas(repl->options->sources, spec->target, spec->line, &repl->arena).outline;
    int count = spec->outline.count;
    if (count && spec->lambda > count)
        return error_new(ERROR_NOT_FOUND, "line %d has only %d lambda%s", spec->line, count, count == 1 ? "" : "s");
    return NULL;
}

static struct error *read_filters(struct repl *repl, const char *line, struct breakpoint_spec *spec) {
    for (;;) {
        if (take_keyword(&line, "if")) {
            spec->condition = line;
            return *line ? NULL : error_new(ERROR_USAGE, "`if` needs a condition");
        }
        if (!spec->hits && take_keyword(&line, "hits")) {
            spec->hits = take_token(&repl->arena, &line);
            if (!spec->hits[strspn(spec->hits, "=>%")])
                spec->hits = arena_printf(&repl->arena, "%s%s", spec->hits, take_token(&repl->arena, &line));
            if (!*spec->hits)
                return error_new(ERROR_USAGE, "`hits` needs a count");
        } else if (!spec->thread && take_keyword(&line, "thread")) {
            TRY(debugger_find_thread(repl->debugger, take_token(&repl->arena, &line), &spec->thread));
        } else if (!spec->lambda && take_keyword(&line, "lambda")) {
            TRY(read_lambda(repl, &line, spec));
        } else if (take_keyword(&line, "suspend")) {
            spec->stops_alone = take_keyword(&line, "thread");
            if (!spec->stops_alone && !take_keyword(&line, "all"))
                return error_new(ERROR_USAGE, "`suspend` needs `thread` or `all`");
        } else {
            return expect_end(line);
        }
    }
}

static struct error *add(struct repl *repl, const char *filters, struct breakpoint_spec *spec) {
    TRY(read_filters(repl, filters, spec));
    if (spec->condition)
        TRY(repl_check_syntax(repl, spec->condition));
    if (spec->message)
        repl_guess_sources(repl);
    const struct breakpoint *added;
    TRY(debugger_add_breakpoint(repl->debugger, spec, &added));
    repl_show(repl, (struct result){RESULT_BREAKPOINT, .breakpoint = added});
    return NULL;
}

static struct error *add_stop(struct repl *repl, const char *line, bool is_temporary) {
    struct breakpoint_spec spec = {.is_temporary = is_temporary};
    if (!take_keyword(&line, "at"))
        take_keyword(&line, "in");
    TRY(read_place(repl, take_target(repl, &line), &spec));
    return add(repl, line, &spec);
}

struct error *command_break(struct repl *repl, const char *line) {
    return add_stop(repl, line, false);
}

struct error *command_tbreak(struct repl *repl, const char *line) {
    return add_stop(repl, line, true);
}

/* Quotes inside braces belong to an expression. */
static struct error *take_message(struct repl *repl, const char **line, const char **message) {
    struct buffer text = {0};
    const char *next = *line + 1;
    for (int nesting = 0; *next && (nesting || *next != '"'); next++) {
        if (*next == '\\' && next[1]) {
            if (nesting || next[1] != '"')
                buffer_add_char(&text, *next);
            next++;
        } else {
            nesting += (*next == '{') - (*next == '}' && nesting);
        }
        buffer_add_char(&text, *next);
    }
    *message = arena_copy_text(&repl->arena, text.data, text.length);
    buffer_free(&text);
    if (!*next)
        return error_new(ERROR_USAGE, "the message lacks a closing quote or brace");
    *line = next + 1 + strspn(next + 1, BLANKS);
    return NULL;
}

struct error *command_log(struct repl *repl, const char *line) {
    struct breakpoint_spec spec = {0};
    TRY(read_place(repl, take_token(&repl->arena, &line), &spec));
    if (*line == '"')
        TRY(take_message(repl, &line, &spec.message));
    if (!spec.message || !*spec.message)
        return error_new(ERROR_USAGE, "the place must be followed by a message in quotes, as in \"i is {i}\"");
    return add(repl, line, &spec);
}

static struct error *add_watch(struct repl *repl, const char *line, bool on_read, bool on_write) {
    struct breakpoint_spec spec = {BREAKPOINT_FIELD, .on_read = on_read, .on_write = on_write};
    TRY(debugger_find_field(repl->debugger, repl->frame, take_token(&repl->arena, &line), &repl->arena, &spec.target,
                            &spec.object));
    return add(repl, line, &spec);
}

/* As jdb spells the other two. */
struct error *command_watch(struct repl *repl, const char *line) {
    const char *rest = line;
    bool is_read = take_keyword(&rest, "access"), is_both = !is_read && take_keyword(&rest, "all");
    return *rest ? add_watch(repl, rest, is_read || is_both, !is_read) : add_watch(repl, line, false, true);
}

struct error *command_rwatch(struct repl *repl, const char *line) {
    return add_watch(repl, line, true, false);
}

struct error *command_awatch(struct repl *repl, const char *line) {
    return add_watch(repl, line, true, true);
}

struct error *command_catch(struct repl *repl, const char *line) {
    if (string_equals(line, "off")) {
        error_free(debugger_remove_breakpoint(repl->debugger, BUILTIN_BREAKPOINT)); /* It is off already. */
        repl_say(repl, "Only catchpoints of your own stop at exceptions now.");
        return NULL;
    }
    struct breakpoint_spec spec = {BREAKPOINT_EXCEPTION, .on_caught = true, .on_uncaught = true};
    if (take_keyword(&line, "caught"))
        spec.on_uncaught = false;
    else if (take_keyword(&line, "uncaught"))
        spec.on_caught = false;
    else if (!take_keyword(&line, "all"))
        take_keyword(&line, "throw");
    const char *class_name = take_target(repl, &line);
    spec.target = *class_name ? class_name : NULL;
    return add(repl, line, &spec);
}
