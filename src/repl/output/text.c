#include "base/text.h"
#include "base/cstring.h"
#include "expr/expr.h"
#include "repl/output/output.h"

#include <ctype.h>
#include <stdio.h>

enum {
    TAB_WIDTH = 4
};

static void write_line(struct output *output, const char *lead, const char *text) {
    buffer_add_string(&output->text, lead);
    text_add_escaped(&output->text, text);
    buffer_add_char(&output->text, '\n');
}

void debug_write_place(struct output *output, const struct debugger_place *place) {
    struct buffer text = {0};
    if (!place->class_name)
        buffer_add_string(&text, "no Java frames");
    else
        buffer_printf(&text, "%s.%s(%s", place->class_name, place->method_name,
                      place->is_native     ? "Native Method"
                      : place->source_name ? path_last_part(place->source_name)
                                           : "Unknown Source");
    if (place->line)
        buffer_printf(&text, ":%d", place->line);
    if (place->class_name)
        buffer_add_char(&text, ')');
    text_add_escaped(&output->text, buffer_string(&text));
    buffer_free(&text);
}

static void write_source_line(struct output *output, size_t number, const char *line, bool is_current) {
    struct buffer expanded = {0};
    for (; *line; line++) {
        if (*line == '\t')
            buffer_printf(&expanded, "%*s", TAB_WIDTH - (int)(expanded.length % TAB_WIDTH), "");
        else
            buffer_add_char(&expanded, *line);
    }
    buffer_printf(&output->text, "%s%5zu%s", is_current ? "=>" : "  ", number, expanded.length ? "  " : "");
    write_line(output, "", buffer_string(&expanded));
    buffer_free(&expanded);
}

static void write_session(struct output *output, const struct result *result) {
    const struct debugger_facts *facts = debugger_facts(result->debugger);
    struct buffer text = {0};
    buffer_printf(&text, "%s %s", facts->jvm_name, facts->jvm_version);
    if (result->pid)
        buffer_printf(&text, ", process %d", result->pid);
    buffer_add_string(&text, facts->is_read_only    ? ", read-only."
                             : facts->has_our_agent ? "."
                                                    : ", with the JDK's agent.");
    write_line(output, "Debugging ", buffer_string(&text));
    buffer_free(&text);
}

static void write_reason(struct output *output, const struct debugger_event *event) {
    static const char *const reasons[] = {
        [DEBUGGER_AT_BREAKPOINT] = "Breakpoint", [DEBUGGER_AT_WATCHPOINT] = "Watchpoint",
        [DEBUGGER_AT_EXCEPTION] = "Catchpoint",  [DEBUGGER_AFTER_STEP] = "Stepped",
        [DEBUGGER_AFTER_PAUSE] = "Paused",       [DEBUGGER_AFTER_CALL] = "The call has returned",
    };
    output_style(output, STYLE_HEADING);
    buffer_add_string(&output->text, event->breakpoint < 0 ? "Exception" : reasons[event->reason]);
    if (event->breakpoint > 0)
        buffer_printf(&output->text, " %d", event->breakpoint);
    output_style(output, STYLE_PLAIN);
}

static void write_stop(struct output *output, const struct result *result) {
    const struct debugger_event *event = result->event;
    if (event->reason == DEBUGGER_AT_START) {
        buffer_add_string(&output->text, "Stopped before main. Set breakpoints and `continue`, or see `help`.\n");
        return;
    }
    if (!result->is_nearby || !result->source_line) {
        write_reason(output, event);
        buffer_add_string(&output->text, " in ");
        debug_write_thread(output, result->thread);
        buffer_add_string(&output->text, ": ");
        debug_write_place(output, result->place);
        buffer_add_string(&output->text, event->is_alone ? ", while the other threads run\n" : "\n");
    }
    if (event->warning)
        write_line(output, "The condition could not be evaluated: ", event->warning);
    if (event->text)
        write_line(output,
                   event->reason == DEBUGGER_AT_EXCEPTION    ? event->is_uncaught ? "Uncaught " : "Thrown: "
                   : event->reason == DEBUGGER_AT_WATCHPOINT ? ""
                   : event->has_thrown                       ? DEBUGGER_THROWN_TEXT
                                                             : "Returned ",
                   event->text);
    if (result->source_line)
        write_source_line(output, result->place->line, result->source_line, true);
}

static void write_stack(struct output *output, const struct result *result) {
    buffer_add_string(&output->text, "Stack of ");
    debug_write_thread(output, result->thread);
    buffer_printf(&output->text, ", %s:%s\n", result->thread->state, result->total ? "" : " no Java frames");
    for (size_t i = 0; i < result->frames->count; i++) {
        buffer_printf(&output->text, "%s #%-2zu ", i == result->current ? "=>" : "  ", i);
        debug_write_place(output, &result->frames->items[i]);
        buffer_add_char(&output->text, '\n');
    }
}

static void write_frame(struct output *output, const struct result *result) {
    buffer_printf(&output->text, "Frame %zu of ", result->current);
    debug_write_thread(output, result->thread);
    buffer_add_string(&output->text, ": ");
    debug_write_place(output, result->place);
    buffer_add_char(&output->text, '\n');
    if (result->source_line)
        write_source_line(output, result->place->line, result->source_line, true);
}

/* The printer has made a value's text safe, and may have broken it into lines. */
static void write_value(struct output *output, const struct debugger_variable *value) {
    if (value->is_missing) {
        buffer_add_char(&output->text, '<');
        text_add_escaped(&output->text, value->text);
        buffer_add_string(&output->text, ">\n");
    } else {
        buffer_printf(&output->text, "%s\n", value->text);
    }
}

static void write_variables(struct output *output, const struct debugger_variables *variables) {
    for (size_t i = 0; i < variables->count; i++) {
        text_add_escaped(&output->text, variables->items[i].name);
        buffer_add_string(&output->text, " = ");
        write_value(output, &variables->items[i]);
    }
    if (variables->remark)
        write_line(output, "Note: ", variables->remark);
    else if (!variables->count)
        buffer_add_string(&output->text, "No variables.\n");
}

static void write_breakpoints(struct output *output, const struct debugger *debugger) {
    const struct breakpoint *each = debugger_breakpoint_after(debugger, 0);
    if (!each)
        buffer_add_string(&output->text, "No breakpoints.\n");
    for (; each; each = debugger_breakpoint_after(debugger, each->id))
        debug_write_breakpoint(output, each);
}

static void write_error(struct output *output, const struct result *result, bool is_script) {
    output_flush(output);
    struct buffer text = {0};
    if (is_script)
        buffer_printf(&text, "jloupe: line %zu: ", result->input_line);
    else
        buffer_add_string(&text, "Error: ");
    text_add_escaped(&text, result->text);
    buffer_add_char(&text, '\n');
    if (result->expression)
        expr_add_caret(&text, result->expression, result->column, 2);
    fputs(buffer_string(&text), stderr);
    buffer_free(&text);
}

void debug_write_text(struct output *output, const struct result *result, bool is_script) {
    switch (result->kind) {
    case RESULT_SESSION:
        write_session(output, result);
        break;
    case RESULT_STOP:
        write_stop(output, result);
        break;
    case RESULT_LOG:
        buffer_printf(&output->text, "Log %d: ", result->event->breakpoint);
        write_line(output, "", result->text);
        break;
    case RESULT_END:
        /* A failure becomes the command's error. */
        if (!result->is_failure)
            buffer_printf(&output->text, "%c%s.\n", toupper(*result->text), result->text + 1);
        break;
    case RESULT_BREAKPOINT:
        debug_write_breakpoint(output, result->breakpoint);
        break;
    case RESULT_BREAKPOINTS:
        write_breakpoints(output, result->debugger);
        break;
    case RESULT_STACK:
        write_stack(output, result);
        break;
    case RESULT_FRAME:
        write_frame(output, result);
        break;
    case RESULT_SOURCE:
        for (size_t i = 0; i < result->count; i++)
            write_source_line(output, result->first + i, result->lines[i], result->first + i == result->current);
        break;
    case RESULT_VALUE:
        if (result->display) {
            buffer_printf(&output->text, "%d: ", result->display);
            text_add_escaped(&output->text, result->text);
            buffer_add_string(&output->text, " = ");
        }
        write_value(output, result->value);
        if (result->value->remark)
            write_line(output, "Note: ", result->value->remark);
        break;
    case RESULT_VARIABLES:
        write_variables(output, result->variables);
        break;
    case RESULT_THREADS:
        debug_write_groups(output, result);
        break;
    case RESULT_LOCKS:
        debug_write_locks(output, result);
        break;
    case RESULT_OUTPUT:
    case RESULT_MESSAGE:
        write_line(output, "", result->text);
        break;
    case RESULT_HELP:
        buffer_add_string(&output->text, result->text);
        break;
    case RESULT_ERROR:
        write_error(output, result, is_script);
        break;
    }
    if (result->more)
        write_line(output, "For more: ", result->more);
}
