#include "base/output/json.h"
#include "repl/output/output.h"

static const char *const KINDS[] = {
    [RESULT_SESSION] = "session",
    [RESULT_STOP] = "stop",
    [RESULT_LOG] = "log",
    [RESULT_OUTPUT] = "output",
    [RESULT_END] = "end",
    [RESULT_BREAKPOINT] = "breakpoint",
    [RESULT_BREAKPOINTS] = "breakpoints",
    [RESULT_STACK] = "stack",
    [RESULT_FRAME] = "frame",
    [RESULT_SOURCE] = "source",
    [RESULT_VALUE] = "value",
    [RESULT_VARIABLES] = "variables",
    [RESULT_THREADS] = "threads",
    [RESULT_LOCKS] = "locks",
    [RESULT_MESSAGE] = "message",
    [RESULT_HELP] = "message",
    [RESULT_ERROR] = "error",
};

static const char *const REASONS[] = {
    [DEBUGGER_AT_START] = "start",           [DEBUGGER_AT_BREAKPOINT] = "breakpoint",
    [DEBUGGER_AT_WATCHPOINT] = "watchpoint", [DEBUGGER_AT_EXCEPTION] = "exception",
    [DEBUGGER_AFTER_STEP] = "step",          [DEBUGGER_AFTER_PAUSE] = "pause",
    [DEBUGGER_AFTER_CALL] = "call",
};

static const char *const TARGETS[] = {
    [BREAKPOINT_FILE_LINE] = "line", [BREAKPOINT_CLASS_LINE] = "line",     [BREAKPOINT_METHOD] = "method",
    [BREAKPOINT_FIELD] = "field",    [BREAKPOINT_EXCEPTION] = "exception",
};

static void write_place(struct output *output, const char *key, const struct debugger_place *place) {
    if (!place->class_name) {
        json_raw(output, key, "null");
        return;
    }
    json_begin_object(output, key);
    json_string(output, "class", place->class_name);
    json_string(output, "method", place->method_name);
    json_string(output, "source", place->source_name);
    json_optional_integer(output, "line", place->line, place->line);
    json_boolean(output, "native", place->is_native);
    json_end_object(output);
}

static void write_places(struct output *output, const char *key, const struct debugger_place *places, size_t count) {
    json_begin_array(output, key);
    for (size_t i = 0; i < count; i++)
        write_place(output, NULL, &places[i]);
    json_end_array(output);
}

static void write_thread(struct output *output, const char *key, const struct debugger_thread *thread) {
    if (!thread) {
        json_raw(output, key, "null");
        return;
    }
    json_begin_object(output, key);
    json_integer(output, "number", thread->number);
    json_string(output, "name", thread->name);
    json_string(output, "state", thread->state);
    json_boolean(output, "virtual", thread->is_virtual);
    json_boolean(output, "suspended", thread->is_held);
    json_end_object(output);
}

static void write_breakpoint(struct output *output, const char *key, const struct breakpoint *breakpoint) {
    const struct breakpoint_spec *spec = &breakpoint->spec;
    json_begin_object(output, key);
    json_integer(output, "number", breakpoint->id);
    json_string(output, "kind", TARGETS[spec->kind]);
    json_string(output, "target", spec->target);
    json_optional_integer(output, "line", spec->line, spec->line);
    json_optional_integer(output, "lambda", MAX_OF(spec->lambda, 0), spec->lambda);
    json_string(output, "suspend", spec->stops_alone ? "thread" : "all");
    json_string(output, "condition", spec->condition);
    json_string(output, "hits", spec->hits);
    json_string(output, "message", spec->message);
    json_boolean(output, "enabled", breakpoint->is_enabled);
    json_boolean(output, "resolved", breakpoint->is_resolved);
    json_string(output, "problem", breakpoint->problem);
    json_unsigned(output, "hit_count", breakpoint->hit_count);
    write_places(output, "places", breakpoint->places, breakpoint->place_count);
    json_end_object(output);
}

static void write_value(struct output *output, const struct debugger_variable *value) {
    json_string(output, "type", *value->type ? value->type : NULL);
    json_string(output, "value", value->is_missing ? NULL : value->text);
    json_string(output, "missing", value->is_missing ? value->text : NULL);
}

static void write_session(struct output *output, const struct result *result) {
    const struct debugger_facts *facts = debugger_facts(result->debugger);
    json_string(output, "vm_name", facts->jvm_name);
    json_string(output, "vm_version", facts->jvm_version);
    json_string(output, "server", facts->is_read_only ? "read-only" : facts->has_our_agent ? "jloupe" : "other");
    json_optional_integer(output, "pid", result->pid, result->pid);
}

static void write_position(struct output *output, const struct result *result) {
    write_thread(output, "thread", result->thread);
    write_place(output, "place", result->place);
    json_string(output, "source_line", result->source_line);
}

static void write_stop(struct output *output, const struct result *result) {
    const struct debugger_event *event = result->event;
    json_string(output, "reason", REASONS[event->reason]);
    json_optional_integer(output, "breakpoint", event->breakpoint, event->breakpoint > 0);
    write_position(output, result);
    json_string(output, "detail", event->text);
    json_string(output, "condition_error", event->warning);
    json_boolean(output, "uncaught", event->is_uncaught);
    json_boolean(output, "threw", event->has_thrown);
    json_boolean(output, "all_threads", !event->is_alone);
}

static void write_variables(struct output *output, const struct result *result) {
    json_begin_array(output, "variables");
    for (size_t i = 0; i < result->variables->count; i++) {
        json_begin_object(output, NULL);
        json_string(output, "name", result->variables->items[i].name);
        write_value(output, &result->variables->items[i]);
        json_end_object(output);
    }
    json_end_array(output);
    json_unsigned(output, "total", result->total);
    json_string(output, "remark", result->variables->remark);
}

static void write_groups(struct output *output, const struct result *result) {
    const struct debugger_groups *groups = result->groups;
    json_unsigned(output, "total_threads", groups->total_threads);
    json_unsigned(output, "virtual_threads", groups->virtual_threads);
    json_unsigned(output, "total_groups", groups->total_groups);
    json_string(output, "warning", groups->warning);
    json_begin_array(output, "groups");
    for (size_t which = 0; which < groups->count; which++) {
        const struct debugger_group *group = &groups->items[which];
        json_begin_object(output, NULL);
        json_unsigned(output, "number", result->first + which + 1);
        json_unsigned(output, "count", group->thread_count);
        json_boolean(output, "virtual", group->is_virtual);
        json_string(output, "state", group->state);
        write_places(output, "frames", group->frames, group->frame_count);
        json_boolean(output, "may_be_deeper", group->may_be_deeper);
        json_begin_array(output, "threads");
        for (size_t i = 0; i < group->threads.count; i++)
            write_thread(output, NULL, &group->threads.items[i]);
        json_end_array(output);
        json_end_object(output);
    }
    json_end_array(output);
}

static void write_locks(struct output *output, const struct debugger_locks *locks) {
    json_begin_object(output, NULL);
    write_thread(output, "thread", &locks->thread);
    json_begin_array(output, "holds");
    for (size_t i = 0; i < locks->held_count; i++) {
        json_begin_object(output, NULL);
        json_string(output, "object", locks->held[i].object);
        json_optional_integer(output, "frame", locks->held[i].depth, locks->held[i].depth >= 0);
        json_end_object(output);
    }
    json_end_array(output);
    json_string(output, "waits_for", locks->awaited);
    write_thread(output, "owner", locks->owner);
    json_end_object(output);
}

static void write_members(struct output *output, const struct result *result) {
    switch (result->kind) {
    case RESULT_SESSION:
        write_session(output, result);
        break;
    case RESULT_STOP:
        write_stop(output, result);
        break;
    case RESULT_LOG:
        json_integer(output, "breakpoint", result->event->breakpoint);
        break;
    case RESULT_OUTPUT:
        json_string(output, "stream", result->is_on_stderr ? "stderr" : "stdout");
        break;
    case RESULT_END:
        json_optional_integer(output, "exit_status", result->exit_status, result->exit_status >= 0);
        json_boolean(output, "lost", result->is_failure);
        break;
    case RESULT_BREAKPOINT:
        write_breakpoint(output, "breakpoint", result->breakpoint);
        break;
    case RESULT_BREAKPOINTS:
        json_begin_array(output, "breakpoints");
        for (const struct breakpoint *each = NULL;
             (each = debugger_breakpoint_after(result->debugger, each ? each->id : 0));)
            write_breakpoint(output, NULL, each);
        json_end_array(output);
        break;
    case RESULT_STACK:
        write_thread(output, "thread", result->thread);
        write_places(output, "frames", result->frames->items, result->frames->count);
        json_unsigned(output, "total", result->total);
        json_unsigned(output, "selected", result->current);
        break;
    case RESULT_FRAME:
        json_unsigned(output, "selected", result->current);
        write_position(output, result);
        break;
    case RESULT_SOURCE:
        json_string(output, "path", result->text);
        json_unsigned(output, "first_line", result->first);
        json_optional_integer(output, "current_line", (int64_t)result->current, result->current);
        json_begin_array(output, "lines");
        for (size_t i = 0; i < result->count; i++)
            json_string(output, NULL, result->lines[i]);
        json_end_array(output);
        return;
    case RESULT_VALUE:
        json_string(output, "expression", result->text);
        json_optional_integer(output, "display", result->display, result->display);
        write_value(output, result->value);
        json_string(output, "remark", result->value->remark);
        return;
    case RESULT_VARIABLES:
        write_variables(output, result);
        break;
    case RESULT_THREADS:
        write_groups(output, result);
        break;
    case RESULT_LOCKS:
        json_begin_array(output, "locks");
        for (size_t i = 0; i < result->count; i++)
            write_locks(output, &result->locks[i]);
        json_end_array(output);
        break;
    case RESULT_ERROR:
        json_string(output, "expression", result->expression);
        json_optional_integer(output, "column", (int64_t)result->column, result->expression);
        break;
    case RESULT_MESSAGE:
    case RESULT_HELP:
        break;
    }
    if (result->text)
        json_string(output, "text", result->text);
}

void debug_write_json(struct output *output, const struct result *result) {
    output->json_needs_comma = false;
    json_begin_document(output, "jloupe.debug");
    json_string(output, "kind", KINDS[result->kind]);
    json_unsigned(output, "input_line", result->input_line);
    write_members(output, result);
    if (result->more)
        json_string(output, "more", result->more);
    json_end_object(output);
    buffer_add_char(&output->text, '\n');
}
