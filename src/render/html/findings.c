/* The findings and the checks as markup, so that they show where scripts do not run. */
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/why/summary.h"
#include "render/html/markup.h"
#include "render/html/parts.h"
#include "render/why.h"

struct writer {
    struct buffer *out;
    struct diagnosis *diagnosis;
    struct arena *arena;
    struct frame_lines lines;
};

const char *report_lock_line(struct arena *arena, const struct stack_group *group, size_t index) {
    const struct lock *lock = &group->threads.items[0]->locks[index];
    struct buffer line = {0};
    add_lock_line(&line, lock,
                  stack_group_shares_lock(group, index)
                      ? arena_printf(arena, "0x%llx", (unsigned long long)lock->object)
                      : "various");
    line.length--;
    const char *text = arena_printf(arena, "%s%s", lock->kind == LOCK_OWNED_SYNCHRONIZER ? "holds " : "",
                                    buffer_string(&line) + strlen("\t- "));
    buffer_free(&line);
    return text;
}

/* The method stands out from its package and its place. The module is left out. */
static void add_location(struct writer *writer, const struct location *location) {
    const char *text = frame_description(&writer->lines, location), *bracket = strrchr(text, '(');
    if (location->kind != LOCATION_JAVA || !bracket) {
        markup_add(writer->out, "%s", text);
        return;
    }
    const struct klass *holder = location->method->holder;
    const char *name = phrase_simple_name(holder), *slash = holder->module ? strchr(bracket, '/') : NULL;
    const char *place = (slash ?: bracket) + 1;
    markup_add(writer->out, "<span class=\"faint\">");
    markup_add_names(writer->out, arena_copy_text(writer->arena, holder->name, name - holder->name));
    markup_add(writer->out, "</span><wbr>");
    markup_add_names(writer->out, arena_printf(writer->arena, "%s.%s", name, location->method->name));
    markup_add(writer->out, " <span class=\"faint\">%s</span>",
               arena_copy_text(writer->arena, place, strlen(place) - 1));
}

static void add_remark(struct writer *writer, const char *text) {
    markup_add(writer->out, "<div class=\"lock\">");
    markup_add_names(writer->out, text);
    markup_add(writer->out, "</div>\n");
}

static void add_locks(struct writer *writer, const struct witness *witness, uint32_t frame) {
    const struct java_thread *thread = witness->threads.items[0];
    for (size_t i = 0, shown = 0; i < thread->lock_count && shown <= MOST_LOCKS; i++) {
        if (thread->locks[i].frame == frame)
            add_remark(writer,
                       shown++ < MOST_LOCKS
                           ? report_lock_line(writer->arena, &(struct stack_group){.threads = witness->threads}, i)
                           : "(further locks left out)");
    }
}

static void add_frame(struct writer *writer, const struct witness *witness, struct shown_frame shown,
                      bool has_application) {
    const struct stack_frame *frame = &witness->threads.items[0]->stack->frames[shown.index];
    bool is_own = shown.is_application || (!has_application && !location_is_in_jdk(frame->location));
    markup_add(writer->out, "<div class=\"frame %s\">",
               frame->location->kind != LOCATION_JAVA ? "native"
               : is_own                               ? "own"
                                                      : "jdk");
    add_location(writer, frame->location);
    markup_add(writer->out, "</div>\n");
    if (frame->is_approximate && !shown.index)
        add_remark(writer, "approximate: stopped between safepoints");
    add_locks(writer, witness, shown.index);
}

static void add_missing_frames(struct writer *writer, size_t count) {
    if (count)
        markup_add(writer->out, "<div class=\"gap\">%s left out</div>\n", phrase_count(writer->arena, count, "frame"));
}

/* Each run of frames that explain little is folded. */
static void add_stack(struct writer *writer, const struct finding *finding, const struct witness *witness) {
    const struct java_thread *thread = witness->threads.items[0];
    shown_frame_list shown = {0};
    why_choose_frames(finding, witness, (struct why_view){0}, &shown);
    bool has_application = false;
    VECTOR_EACH (each, &shown)
        has_application |= each->is_application;
    markup_add(writer->out, "<div class=\"stack\">\n");
    size_t next = 0;
    for (size_t i = 0; i < shown.count;) {
        size_t end = i;
        while (end < shown.count && !shown.items[end].is_telling)
            end++;
        bool is_folded = end > i + 1;
        add_missing_frames(writer, shown.items[i].index - next);
        if (is_folded)
            markup_add(writer->out, "<details class=\"fold\"><summary class=\"gap\">%s</summary>\n",
                       phrase_count(writer->arena, end - i, "more frame"));
        for (end = MAX_OF(end, i + 1); i < end; i++) {
            /* Stack traces hide the frame behind a lambda too. */
            if (is_folded || shown.items[i].is_telling ||
                !location_is_generated(thread->stack->frames[shown.items[i].index].location))
                add_frame(writer, witness, shown.items[i], has_application);
        }
        if (is_folded)
            markup_add(writer->out, "</details>\n");
        next = shown.items[end - 1].index + 1;
    }
    add_missing_frames(writer, thread->stack->count - next);
    if (!thread->stack->count)
        markup_add(writer->out, "<div class=\"gap\">no Java frames</div>\n");
    add_locks(writer, witness, UINT32_MAX);
    if (thread->problem)
        add_remark(writer, arena_printf(writer->arena, "incomplete: %s", thread->problem));
    markup_add(writer->out, "</div>\n");
    VECTOR_FREE(&shown);
}

static const char *name_with_id(struct arena *arena, const struct java_thread *thread) {
    const char *name = phrase_thread(arena, thread);
    return *thread->name && thread_has_id(thread) ? arena_printf(arena, "%s #%lld", name, (long long)thread->id) : name;
}

static void add_witness(struct writer *writer, const struct finding *finding, const struct witness *witness) {
    const thread_list *threads = &witness->threads;
    markup_add(writer->out,
               "<details class=\"witness\" open><summary><b>%s</b>: <span class=\"role\">%s</span></summary>\n",
               threads->count == 1 ? name_with_id(writer->arena, threads->items[0])
                                   : phrase_count(writer->arena, threads->count, "thread"),
               witness->role);
    if (threads->count > 1) {
        markup_add(writer->out, "<p class=\"names\">");
        for (size_t i = 0; i < MIN_OF(threads->count, NAMED_WITNESSES); i++)
            markup_add(writer->out, "%s%s", i ? ", " : "", name_with_id(writer->arena, threads->items[i]));
        if (threads->count > NAMED_WITNESSES)
            markup_add(writer->out, " and %s more", phrase_number(writer->arena, threads->count - NAMED_WITNESSES));
        markup_add(writer->out, "</p>\n");
    }
    if (witness->shares_stack)
        add_stack(writer, finding, witness);
    markup_add(writer->out, "</details>\n");
}

static void add_exhibits(struct writer *writer, const struct finding *finding) {
    markup_add(writer->out, "<ul class=\"objects\">\n");
    VECTOR_EACH (exhibit, &finding->exhibits) {
        markup_add(writer->out, "<li>");
        if (exhibit->retained_bytes)
            markup_add(writer->out, "<b>%s</b> ", phrase_size(writer->arena, exhibit->retained_bytes));
        markup_add(writer->out, "<code>");
        markup_add_names(writer->out, exhibit->description);
        markup_add(writer->out, " %s</code>: %s</li>\n",
                   arena_printf(writer->arena, "0x%llx", (unsigned long long)exhibit->address), exhibit->role);
    }
    markup_add(writer->out, "</ul>\n");
}

static void add_advice(struct writer *writer, const struct finding *finding) {
    markup_add(writer->out, "<div class=\"next\"><h4>What to do</h4><ul>\n");
    VECTOR_EACH (advice, &finding->advice) {
        markup_add(writer->out, "<li>%s", advice->text);
        if (advice->command)
            markup_add(writer->out, " <code class=\"command\">%s</code>", advice->command);
        markup_add(writer->out, "</li>\n");
    }
    markup_add(writer->out, "</ul></div>\n");
}

static void add_finding(struct writer *writer, const struct finding *finding, const char *number) {
    const char *caveat = finding_caveat(writer->diagnosis, finding);
    markup_add(writer->out,
               "<article id=\"finding-%s\" class=\"card finding %s\">\n"
               "<h3><span class=\"rank\">%s</span> <span>%s</span></h3>\n<p>%s</p>\n",
               number, finding->certainty == CERTAIN ? "certain" : "likely", number, finding->title,
               finding->explanation);
    if (caveat)
        markup_add(writer->out, "<p class=\"caveat\">%s</p>\n", caveat);
    if (finding->similar)
        markup_add(writer->out, "<p>The same lines are in %s, for %s in all.</p>\n",
                   phrase_count(writer->arena, finding->similar, "more case"),
                   phrase_count(writer->arena, finding->threads, "thread"));
    VECTOR_EACH (witness, &finding->witnesses)
        add_witness(writer, finding, witness);
    if (finding->exhibits.count)
        add_exhibits(writer, finding);
    if (finding->advice.count)
        add_advice(writer, finding);
    markup_add(writer->out, "</article>\n");
}

/* The first finding can fill the screen, so the reader learns beforehand that there are more. */
static void add_contents(struct writer *writer, size_t shown) {
    const finding_list *findings = &writer->diagnosis->findings;
    markup_add(writer->out, "<div class=\"card contents\"><h3>%s, the most serious first</h3><ol>\n",
               phrase_count(writer->arena, findings->count, "problem"));
    for (size_t i = 0; i < shown; i++)
        markup_add(writer->out, "<li><a href=\"#finding-%s\">%s</a></li>\n", phrase_number(writer->arena, i + 1),
                   findings->items[i].title);
    markup_add(writer->out, "</ol>");
    if (findings->count > shown)
        markup_add(writer->out,
                   "<p class=\"note\">This page leaves out %s. <code>jloupe why --limit %s</code> shows all.</p>",
                   phrase_count(writer->arena, findings->count - shown, "more finding"),
                   arena_printf(writer->arena, "%zu", findings->count));
    markup_add(writer->out, "</div>\n");
}

static void add_list(struct buffer *out, const char *const *lines, size_t count) {
    for (size_t i = 0; i < count; i++)
        markup_add(out, i ? "<li>%s</li>\n" : "<ul class=\"points\">\n<li>%s</li>\n", lines[i]);
    buffer_add_string(out, count ? "</ul>\n" : "");
}

/* Returns its headline. */
static const char *add_summary(struct writer *writer) {
    struct summary summary;
    summary_build(writer->diagnosis, &summary);
    bool is_clear = summary.outcome == OUTCOME_CLEAR && !writer->diagnosis->jvm->warnings->is_partial;
    const char *headline = summary.headline;
    markup_add(writer->out, "<article class=\"card finding %s\"><h3>%s</h3>\n<p>%s</p>\n",
               is_clear ? "clear" : "likely", headline, summary.remark);
    add_list(writer->out, summary.doubts.items, summary.doubts.count);
    markup_add(writer->out, "<p>%s</p>\n", summary.census);
    add_list(writer->out, summary.activities.items, summary.activities.count);
    markup_add(writer->out, "</article>\n");
    summary_free(&summary);
    return headline;
}

static void add_course(struct buffer *out, const struct course *course) {
    markup_add(out, "<article class=\"card\"><h3>%s</h3>\n", course->heading);
    add_list(out, course->lines.items, course->lines.count);
    markup_add(out, "</article>\n");
}

/* What is a part of another finding is listed with what was found. */
static enum check_result shown_result(const struct check *check) {
    return check->result == CHECK_CLEAR && check->is_consequence ? CHECK_FOUND : check->result;
}

static void add_checks_with(struct buffer *out, const struct diagnosis *diagnosis, enum check_result result,
                            const char *class_name, const char *words) {
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        const struct check *check = &diagnosis->checks[kind];
        if (shown_result(check) != result)
            continue;
        markup_add(out, "<li><span class=\"sentence\">%s", check_subject(kind));
        if (check->note)
            markup_add(out, " <small>%s</small>", check->note);
        if (result == CHECK_CLEAR && check_scope(kind))
            markup_add(out, " <small>%s</small>", check_scope(kind));
        markup_add(out, "</span> <span class=\"badge %s\">%s</span></li>\n", class_name, words);
    }
}

/* Those that need no attention can be folded. */
static void add_checks(struct buffer *out, struct diagnosis *diagnosis) {
    size_t quiet = 0;
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++)
        quiet += check_is_denied(&diagnosis->checks[kind]) || diagnosis->checks[kind].result == CHECK_NOT_APPLICABLE;
    markup_add(out, "<div class=\"card checks\"><ul>");
    add_checks_with(out, diagnosis, CHECK_FOUND, "found", "found");
    add_checks_with(out, diagnosis, CHECK_PARTLY_DONE, "unsure", "unsure");
    add_checks_with(out, diagnosis, CHECK_NOT_DONE, "unsure", "not checked");
    markup_add(out, "</ul>\n");
    if (quiet) {
        markup_add(out, "<details class=\"quiet\" open><summary>%s found nothing</summary><ul>\n",
                   phrase_count(&diagnosis->arena, quiet, "check"));
        add_checks_with(out, diagnosis, CHECK_CLEAR, "clear", "not found");
        add_checks_with(out, diagnosis, CHECK_NOT_APPLICABLE, "other", "does not apply");
        markup_add(out, "</ul></details>\n");
    }
    markup_add(out, "</div>\n");
}

void report_add_findings(struct page *page, struct diagnosis *diagnosis, const char *subject) {
    struct writer writer = {.out = &page->parts[PART_FINDINGS], .diagnosis = diagnosis, .arena = &diagnosis->arena};
    size_t shown = MIN_OF(diagnosis->findings.count, REPORTED_FINDINGS);
    if (shown > 1)
        add_contents(&writer, shown);
    for (size_t i = 0; i < shown; i++)
        add_finding(&writer, &diagnosis->findings.items[i], phrase_number(writer.arena, i + 1));
    const char *headline = shown ? diagnosis->findings.items[0].title : add_summary(&writer);
    markup_add(&page->parts[PART_TITLE], "%s: %s", subject, headline);
    if (diagnosis->course.dumps)
        add_course(writer.out, &diagnosis->course);
    add_checks(&page->parts[PART_CHECKS], diagnosis);
    frame_lines_free(&writer.lines);
}
