/* The text of breakpoints, threads and locks. */
#include "base/text.h"
#include "repl/output/output.h"

#include <inttypes.h>

enum {
    MOST_PLACES_SHOWN = 10,
    /* In the list of all groups, beside the top frame. */
    OWN_FRAMES_SHOWN = 3,
};

static void describe_target(struct buffer *text, const struct breakpoint *breakpoint) {
    const struct breakpoint_spec *spec = &breakpoint->spec;
    const char *kind = spec->message                        ? "Log point"
                       : spec->kind == BREAKPOINT_FIELD     ? "Watchpoint"
                       : spec->kind == BREAKPOINT_EXCEPTION ? "Catchpoint"
                                                            : "Breakpoint";
    buffer_printf(text, "%s %d ", kind, breakpoint->id);
    if (spec->kind == BREAKPOINT_FIELD)
        buffer_printf(text, "on %s of %s",
                      !spec->on_read   ? "writes"
                      : spec->on_write ? "reads and writes"
                                       : "reads",
                      spec->target);
    else if (spec->kind == BREAKPOINT_EXCEPTION)
        buffer_printf(text, "on %s%s",
                      !spec->on_caught     ? "uncaught "
                      : !spec->on_uncaught ? "caught "
                                           : "",
                      spec->target ? spec->target : "exceptions");
    else
        buffer_printf(text, spec->line ? "at %s:%d" : "at %s", spec->target, spec->line);
    if (spec->lambda)
        buffer_printf(text, " lambda %d", MAX_OF(spec->lambda, 0));
    if (spec->object)
        buffer_printf(text, " in @%" PRIu64, spec->object);
}

void debug_write_breakpoint(struct output *output, const struct breakpoint *breakpoint) {
    const struct breakpoint_spec *spec = &breakpoint->spec;
    struct buffer text = {0};
    describe_target(&text, breakpoint);
    if (spec->message)
        buffer_printf(&text, " \"%s\"", spec->message);
    if (spec->hits)
        buffer_printf(&text, " hits %s", spec->hits);
    if (spec->stops_alone)
        buffer_add_string(&text, " suspend thread");
    if (spec->condition)
        buffer_printf(&text, " if %s", spec->condition);
    buffer_printf(&text, "%s%s%s", spec->thread ? ", in one thread" : "", spec->is_temporary ? ", once" : "",
                  breakpoint->is_enabled ? "" : ", disabled");
    if (breakpoint->hit_count)
        buffer_printf(&text, ", hit %" PRIu64 " time%s", breakpoint->hit_count, breakpoint->hit_count == 1 ? "" : "s");
    if (!breakpoint->is_resolved)
        buffer_add_string(&text, breakpoint->problem ? ", pending" : ", pending until its class loads");
    if (breakpoint->problem)
        buffer_printf(&text, ": %s", breakpoint->problem);
    text_add_escaped(&output->text, buffer_string(&text));
    buffer_free(&text);
    for (size_t i = 0; i < MIN_OF(breakpoint->place_count, MOST_PLACES_SHOWN); i++) {
        buffer_add_string(&output->text, breakpoint->place_count == 1 ? ": " : i ? "\n    " : ":\n    ");
        debug_write_place(output, &breakpoint->places[i]);
    }
    if (breakpoint->place_count > MOST_PLACES_SHOWN)
        buffer_printf(&output->text, "\n    and %zu more", breakpoint->place_count - MOST_PLACES_SHOWN);
    buffer_add_char(&output->text, '\n');
}

static void write_number_and_name(struct output *output, const struct debugger_thread *thread) {
    buffer_add_decimal(&output->text, thread->number);
    if (*thread->name) {
        buffer_add_string(&output->text, " \"");
        text_add_escaped(&output->text, thread->name);
        buffer_add_char(&output->text, '"');
    }
    if (thread->is_held)
        buffer_add_string(&output->text, " (suspended)");
}

void debug_write_thread(struct output *output, const struct debugger_thread *thread) {
    buffer_add_string(&output->text, thread->is_virtual ? "virtual thread " : "thread ");
    write_number_and_name(output, thread);
}

static void write_group(struct output *output, const struct result *result, size_t index) {
    const struct debugger_group *group = &result->groups->items[index];
    output_style(output, STYLE_HEADING);
    buffer_printf(&output->text, "Group %zu", result->first + index + 1);
    output_style(output, STYLE_PLAIN);
    buffer_printf(&output->text, ": %zu %sthread%s, %s", group->thread_count, group->is_virtual ? "virtual " : "",
                  group->thread_count == 1 ? "" : "s", group->state);
    for (size_t i = 0; !result->is_one_group && i < group->threads.count; i++) {
        buffer_add_string(&output->text, i ? ", " : ": ");
        write_number_and_name(output, &group->threads.items[i]);
    }
    buffer_add_string(&output->text,
                      !result->is_one_group && group->threads.count < group->thread_count ? ", ...\n" : "\n");
    for (size_t i = 0, own = 0; i < group->frame_count; i++) {
        const struct debugger_place *place = &group->frames[i];
        if (!result->is_one_group && i &&
            (!place->class_name || debugger_skips(result->debugger, place->class_name) || ++own > OWN_FRAMES_SHOWN))
            continue;
        buffer_printf(&output->text, "   #%-2zu ", i);
        debug_write_place(output, place);
        buffer_add_char(&output->text, '\n');
    }
    if (group->may_be_deeper)
        buffer_printf(&output->text, "   ... compared only to %zu frames; `depth N` goes further\n",
                      group->frame_count);
    for (size_t i = 0; result->is_one_group && i < group->threads.count; i++) {
        debug_write_thread(output, &group->threads.items[i]);
        buffer_add_char(&output->text, '\n');
    }
}

void debug_write_groups(struct output *output, const struct result *result) {
    const struct debugger_groups *groups = result->groups;
    for (size_t i = 0; i < groups->count; i++)
        write_group(output, result, i);
    if (!result->is_one_group)
        buffer_printf(&output->text,
                      "%zu threads, %zu of them virtual, in %zu groups. `threads group N` shows one in full.\n",
                      groups->total_threads, groups->virtual_threads, groups->total_groups);
    if (groups->warning)
        buffer_printf(&output->text, "Warning: %s\n", groups->warning);
}

void debug_write_locks(struct output *output, const struct result *result) {
    struct buffer *text = &output->text;
    if (!result->count)
        buffer_add_string(text, "No thread that was looked at holds a monitor or waits for a lock.\n");
    for (size_t which = 0; which < result->count; which++) {
        const struct debugger_locks *locks = &result->locks[which];
        debug_write_thread(output, &locks->thread);
        buffer_printf(text, ", %s%s\n", locks->thread.state,
                      locks->held_count || locks->awaited ? "" : ": holds no monitor, and waits for no lock");
        for (size_t i = 0; i < locks->held_count; i++) {
            buffer_add_string(text, "    holds ");
            text_add_escaped(text, locks->held[i].object);
            buffer_printf(text, locks->held[i].depth < 0 ? "\n" : " in frame %d\n", locks->held[i].depth);
        }
        if (!locks->awaited)
            continue;
        buffer_add_string(text, "    waits for ");
        text_add_escaped(text, locks->awaited);
        if (locks->owner) {
            buffer_add_string(text, ", held by ");
            debug_write_thread(output, locks->owner);
        }
        buffer_add_char(text, '\n');
    }
    buffer_printf(text, "Note: %s\n", result->text);
}
