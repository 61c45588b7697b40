#include "render/why.h"
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/why/summary.h"
#include "base/text.h"
#include "render/text/paragraph.h"

enum {
    NAMES_IN_GROUP = 3,
    INDENT = 3
};

struct printer {
    struct output *output;
    struct buffer *text;
    struct diagnosis *diagnosis;
    struct arena *arena;
    struct why_view view;
    struct frame_lines lines;
};

/* The lines of a thread dump start with a tab. */
static void print_dump_lines(struct printer *printer, const char *lines) {
    for (; *lines; lines++) {
        if (*lines == '\t')
            buffer_printf(printer->text, "%*s", INDENT + 4, "");
        else
            buffer_add_char(printer->text, *lines);
    }
}

static void print_frames(struct printer *printer, const struct finding *finding, const struct witness *witness) {
    const struct java_thread *thread = witness->threads.items[0];
    shown_frame_list shown = {0};
    struct buffer lines = {0};
    why_choose_frames(finding, witness, printer->view, &shown);
    size_t next = 0;
    VECTOR_EACH (each, &shown) {
        const struct stack_frame *frame = &thread->stack->frames[each->index];
        if (!each->is_telling)
            continue;
        if (each->index > next + 1)
            buffer_add_string(&lines, "\t...\n");
        else if (each->index > next && !location_is_generated(frame[-1].location))
            buffer_add_string(&lines, frame_line(&printer->lines, frame[-1].location));
        buffer_add_string(&lines, frame_line(&printer->lines, frame->location));
        if (frame->is_approximate && (!each->index || !frame[-1].is_approximate))
            buffer_add_string(&lines, "\t(approximate: stopped between safepoints)\n");
        why_add_lock_lines(&lines, witness, each->index);
        next = each->index + 1;
    }
    if (next && next < thread->stack->count)
        buffer_add_string(&lines, "\t...\n");
    if (witness->shares_stack && thread->problem)
        buffer_printf(&lines, "\t(incomplete: %s)\n", thread->problem);
    print_dump_lines(printer, buffer_string(&lines));
    buffer_free(&lines);
    VECTOR_FREE(&shown);
}

static const char *name_threads(struct arena *arena, const thread_list *threads) {
    const struct java_thread *first = threads->items[0];
    const char *names = phrase_thread(arena, first);
    if (threads->count == 1)
        return *first->name && thread_has_id(first) ? arena_printf(arena, "%s #%lld", names, (long long)first->id)
                                                    : names;
    for (size_t i = 1; i < MIN_OF(threads->count, NAMES_IN_GROUP); i++)
        names = arena_printf(arena, "%s, %s", names, phrase_thread(arena, threads->items[i]));
    return arena_printf(arena, "%s (%s%s)", phrase_count(arena, threads->count, "thread"), names,
                        threads->count > NAMES_IN_GROUP ? ", ..." : "");
}

static void print_exhibit(struct printer *printer, const struct exhibit *exhibit) {
    const char *size = exhibit->retained_bytes ? arena_printf(printer->arena, "%10s  ",
                                                              phrase_size(printer->arena, exhibit->retained_bytes))
                                               : "";
    buffer_printf(printer->text, "%*s", INDENT, "");
    text_add_escaped(printer->text, arena_printf(printer->arena, "%s%s 0x%llx: %s", size, exhibit->description,
                                                 (unsigned long long)exhibit->address, exhibit->role));
    buffer_add_char(printer->text, '\n');
}

static void print_finding(struct printer *printer, const struct finding *finding, size_t number) {
    struct arena *arena = printer->arena;
    struct buffer *text = printer->text;
    const char *caveat = finding_caveat(printer->diagnosis, finding);
    output_style(printer->output, STYLE_ALARM);
    paragraph_add(printer->text, arena_printf(arena, "%zu. ", number), finding->title);
    output_style(printer->output, STYLE_PLAIN);
    paragraph_add(printer->text, "   ", finding->explanation);
    if (caveat)
        paragraph_add(printer->text, "   ", caveat);
    if (finding->similar)
        buffer_printf(text, "   The same lines are in %s, for %s in all.\n",
                      phrase_count(arena, finding->similar, "more case"),
                      phrase_count(arena, finding->threads, "thread"));
    VECTOR_EACH (witness, &finding->witnesses) {
        buffer_add_char(text, '\n');
        output_style(printer->output, STYLE_HEADING);
        paragraph_add(printer->text, "   ",
                      arena_printf(arena, "%s: %s", name_threads(arena, &witness->threads), witness->role));
        output_style(printer->output, STYLE_PLAIN);
        print_frames(printer, finding, witness);
    }
    buffer_add_string(text, finding->exhibits.count ? "\n" : "");
    VECTOR_EACH (exhibit, &finding->exhibits)
        print_exhibit(printer, exhibit);
    buffer_add_char(text, '\n');
    VECTOR_EACH (advice, &finding->advice) {
        paragraph_add(printer->text, advice == finding->advice.items ? "   Next: " : "         ", advice->text);
        if (advice->command) {
            buffer_add_string(text, "           ");
            text_add_escaped(text, advice->command);
            buffer_add_char(text, '\n');
        }
    }
    buffer_add_char(text, '\n');
    output_flush_if_full(printer->output);
}

static void print_checks(struct printer *printer) {
    static const char *const results[] = {[CHECK_CLEAR] = "no",
                                          [CHECK_FOUND] = "FOUND",
                                          [CHECK_PARTLY_DONE] = "unsure",
                                          [CHECK_NOT_DONE] = "not checked",
                                          [CHECK_NOT_APPLICABLE] = "does not apply"};
    const struct diagnosis *diagnosis = printer->diagnosis;
    output_style(printer->output, STYLE_HEADING);
    buffer_printf(printer->text, "Checked %s%s for:\n",
                  phrase_count(printer->arena, diagnosis->seen.dump.threads.count, "thread"),
                  diagnosis->seconds_between ? ", twice," : "");
    output_style(printer->output, STYLE_PLAIN);
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        const struct check *check = &diagnosis->checks[kind];
        const char *result = check->result == CHECK_CLEAR && check->is_consequence ? "yes" : results[check->result];
        if (check_is_denied(check) && check_scope(kind))
            result = arena_printf(printer->arena, "%s, %s", result, check_scope(kind));
        paragraph_add(printer->text, arena_printf(printer->arena, "   %-42s", check_subject(kind)),
                      check->note ? arena_printf(printer->arena, "%s: %s", result, check->note) : result);
    }
}

static void print_summary(struct printer *printer) {
    struct summary summary;
    summary_build(printer->diagnosis, &summary);
    buffer_printf(printer->text, "%s. %s\n", summary.headline, summary.remark);
    VECTOR_EACH (doubt, &summary.doubts)
        paragraph_add(printer->text, " - ", *doubt);
    buffer_add_char(printer->text, '\n');
    paragraph_add(printer->text, "", summary.census);
    buffer_add_string(printer->text, "`jloupe stack --group` shows them all.\n");
    VECTOR_EACH (activity, &summary.activities)
        paragraph_add(printer->text, " - ", *activity);
    buffer_add_char(printer->text, '\n');
    summary_free(&summary);
}

static void print_course(struct printer *printer) {
    const struct course *course = &printer->diagnosis->course;
    if (!course->dumps)
        return;
    output_style(printer->output, STYLE_HEADING);
    buffer_printf(printer->text, "%s:\n", course->heading);
    output_style(printer->output, STYLE_PLAIN);
    VECTOR_EACH (line, &course->lines)
        paragraph_add(printer->text, " - ", *line);
    buffer_add_char(printer->text, '\n');
}

void why_print_text(struct output *output, struct diagnosis *diagnosis, struct why_view view) {
    struct printer printer = {output, &output->text, diagnosis, &diagnosis->arena, view, {.arena = {0}}};
    size_t count = diagnosis->findings.count;
    if (!count)
        print_summary(&printer);
    for (size_t i = 0; i < MIN_OF(count, view.limit); i++)
        print_finding(&printer, &diagnosis->findings.items[i], i + 1);
    if (count > view.limit)
        buffer_printf(printer.text, "--limit %zu shows %s.\n\n", count,
                      phrase_count(printer.arena, count - view.limit, "more finding"));
    print_course(&printer);
    print_checks(&printer);
    frame_lines_free(&printer.lines);
}
