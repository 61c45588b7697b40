#include "render/why.h"
#include "analysis/phrases.h"
#include "analysis/waits/frames.h"
#include "analysis/why/summary.h"
#include "base/output/json.h"
#include "render/json/target.h"

enum {
    LISTED_THREADS = 20,
    LISTED_GROUPS = 100
};

struct printer {
    struct output *output;
    struct diagnosis *diagnosis;
    struct why_view view;
    struct frame_lines lines;
};

static void print_frame(struct printer *printer, const struct witness *witness, struct shown_frame shown) {
    struct output *output = printer->output;
    const struct stack_frame *frame = &witness->threads.items[0]->stack->frames[shown.index];
    json_begin_object(output, NULL);
    json_unsigned(output, "index", shown.index);
    json_string(output, "kind", frame_kind_name(frame->location));
    json_string(output, "text", frame_description(&printer->lines, frame->location));
    json_boolean(output, "telling", shown.is_telling);
    json_boolean(output, "application", shown.is_application);
    json_boolean(output, "approximate", frame->is_approximate);
    json_begin_array(output, "locks");
    struct buffer lines = {0};
    why_add_lock_lines(&lines, witness, shown.index);
    for (char *line = buffer_string(&lines), *end; (end = strchr(line, '\n')); line = end + 1) {
        *end = '\0';
        json_string(output, NULL, line + strlen("\t- "));
    }
    buffer_free(&lines);
    json_end_array(output);
    json_end_object(output);
}

static void print_witness(struct printer *printer, const struct finding *finding, const struct witness *witness) {
    struct output *output = printer->output;
    const struct java_thread *first = witness->threads.items[0];
    json_begin_object(output, NULL);
    json_string(output, "role", witness->role);
    json_unsigned(output, "count", witness->threads.count);
    json_begin_array(output, "threads");
    for (size_t i = 0; i < witness->threads.count && (i < LISTED_THREADS || printer->view.shows_all_frames); i++) {
        const struct java_thread *thread = witness->threads.items[i];
        json_begin_object(output, NULL);
        json_optional_integer(output, "id", thread->id, thread_has_id(thread));
        json_string(output, "name", phrase_shortened(&printer->diagnosis->arena, thread->name, LONGEST_SHOWN_NAME));
        json_boolean(output, "virtual", thread->kind == THREAD_VIRTUAL);
        json_end_object(output);
    }
    json_end_array(output);
    json_optional_integer(output, "depth", (int64_t)first->stack->count, witness->shares_stack);
    json_string(output, "incomplete", witness->shares_stack ? first->problem : NULL);
    json_begin_array(output, "frames");
    shown_frame_list shown = {0};
    why_choose_frames(finding, witness, printer->view, &shown);
    VECTOR_EACH (each, &shown)
        print_frame(printer, witness, *each);
    VECTOR_FREE(&shown);
    json_end_array(output);
    json_end_object(output);
}

static void print_objects_and_advice(struct output *output, const struct finding *finding) {
    json_begin_array(output, "objects");
    VECTOR_EACH (exhibit, &finding->exhibits) {
        json_begin_object(output, NULL);
        json_address(output, "address", exhibit->address);
        json_string(output, "description", exhibit->description);
        json_string(output, "role", exhibit->role);
        json_optional_integer(output, "retained_bytes", (int64_t)exhibit->retained_bytes, exhibit->retained_bytes);
        json_end_object(output);
    }
    json_end_array(output);
    json_begin_array(output, "next");
    VECTOR_EACH (advice, &finding->advice) {
        json_begin_object(output, NULL);
        json_string(output, "text", advice->text);
        json_string(output, "command", advice->command);
        json_end_object(output);
    }
    json_end_array(output);
}

static void print_finding(struct printer *printer, const struct finding *finding) {
    static const char *const certainties[] = {
        [CERTAIN] = "certain", [UNCHANGED] = "unchanged", [RECURRING] = "recurring", [SEEN_ONCE] = "seen_once"};
    struct output *output = printer->output;
    json_begin_object(output, NULL);
    json_string(output, "kind", finding_kind_name(finding->kind));
    json_string(output, "certainty", certainties[finding->certainty]);
    json_string(output, "title", finding->title);
    json_string(output, "explanation", finding->explanation);
    json_string(output, "caveat", finding_caveat(printer->diagnosis, finding));
    json_unsigned(output, "threads_held_up", finding->threads);
    json_unsigned(output, "similar", finding->similar);
    json_begin_array(output, "groups");
    VECTOR_EACH (witness, &finding->witnesses)
        print_witness(printer, finding, witness);
    json_end_array(output);
    print_objects_and_advice(output, finding);
    json_end_object(output);
}

static void print_summary(struct output *output, struct diagnosis *diagnosis) {
    static const char *const outcomes[] = {[OUTCOME_FOUND] = "found",
                                           [OUTCOME_UNSURE] = "unsure",
                                           [OUTCOME_INCOMPLETE] = "incomplete",
                                           [OUTCOME_CLEAR] = "clear"};
    struct summary summary;
    summary_build(diagnosis, &summary);
    json_begin_object(output, "summary");
    json_string(output, "outcome", outcomes[summary.outcome]);
    json_string(output, "headline", summary.headline);
    json_string(output, "remark", summary.remark);
    json_begin_array(output, "doubts");
    VECTOR_EACH (doubt, &summary.doubts)
        json_string(output, NULL, *doubt);
    json_end_array(output);
    json_string(output, "census", summary.census);
    json_begin_array(output, "activities");
    VECTOR_EACH (activity, &summary.activities)
        json_string(output, NULL, *activity);
    json_end_array(output);
    json_end_object(output);
    summary_free(&summary);
}

static void print_identity(struct output *output, const struct java_thread *thread) {
    json_optional_integer(output, "id", thread->id, thread_has_id(thread));
    json_string(output, "name", thread->name);
}

static void print_course(struct output *output, struct diagnosis *diagnosis) {
    const struct course *course = &diagnosis->course;
    if (!course->dumps) {
        json_raw(output, "series", "null");
        return;
    }
    json_begin_object(output, "series");
    json_unsigned(output, "dumps", course->dumps);
    if (course->seconds >= 0)
        json_real(output, "seconds", course->seconds);
    json_boolean(output, "has_cpu_times", course->has_cpu_times);
    json_string(output, "heading", course->heading);
    json_begin_array(output, "lines");
    VECTOR_EACH (line, &course->lines)
        json_string(output, NULL, *line);
    json_end_array(output);
    json_begin_array(output, "burners");
    VECTOR_EACH (burner, &course->burners) {
        json_begin_object(output, NULL);
        print_identity(output, burner->thread);
        json_real(output, "cores", burner->cores);
        json_boolean(output, "in_one_call", burner->is_in_one_call);
        json_end_object(output);
    }
    json_end_array(output);
    json_begin_array(output, "unmoved");
    for (size_t k = 0; k < MIN_OF(course->unmoved.count, LISTED_GROUPS); k++) {
        const thread_list *threads = &course->unmoved.items[k].threads;
        json_begin_object(output, NULL);
        json_string(output, "activity", phrase_activity(&diagnosis->arena, threads->items[0]));
        json_unsigned(output, "count", threads->count);
        json_begin_array(output, "threads");
        for (size_t i = 0; i < MIN_OF(threads->count, LISTED_THREADS); i++) {
            json_begin_object(output, NULL);
            print_identity(output, threads->items[i]);
            json_end_object(output);
        }
        json_end_array(output);
        json_end_object(output);
    }
    json_end_array(output);
    json_end_object(output);
}

void why_add_json_members(struct output *output, struct diagnosis *diagnosis, struct why_view view) {
    static const char *const results[] = {[CHECK_CLEAR] = "clear",
                                          [CHECK_FOUND] = "found",
                                          [CHECK_PARTLY_DONE] = "unsure",
                                          [CHECK_NOT_DONE] = "not_checked",
                                          [CHECK_NOT_APPLICABLE] = "not_applicable"};
    struct printer printer = {.output = output, .diagnosis = diagnosis, .view = view};
    json_unsigned(output, "thread_count", diagnosis->seen.dump.threads.count);
    json_integer(output, "looks", diagnosis->seconds_between ? 2 : 1);
    json_unsigned(output, "finding_count", diagnosis->findings.count);
    print_summary(output, diagnosis);
    print_course(output, diagnosis);
    json_begin_array(output, "findings");
    for (size_t i = 0; i < MIN_OF(diagnosis->findings.count, view.limit); i++)
        print_finding(&printer, &diagnosis->findings.items[i]);
    json_end_array(output);
    json_begin_array(output, "checks");
    for (enum finding_kind kind = 0; kind < FINDING_KINDS; kind++) {
        json_begin_object(output, NULL);
        json_string(output, "kind", finding_kind_name(kind));
        json_string(output, "subject", check_subject(kind));
        json_string(output, "scope", check_scope(kind));
        json_boolean(output, "consequence", diagnosis->checks[kind].is_consequence);
        json_string(output, "result", results[diagnosis->checks[kind].result]);
        json_string(output, "note", diagnosis->checks[kind].note);
        json_end_object(output);
    }
    json_end_array(output);
    frame_lines_free(&printer.lines);
}

void why_print_json(struct output *output, struct diagnosis *diagnosis, struct why_view view) {
    json_begin_document(output, "jloupe.why");
    json_target(output, diagnosis->jvm);
    why_add_json_members(output, diagnosis, view);
    json_end_document(output, diagnosis->jvm->warnings);
}
