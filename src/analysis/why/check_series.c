/* What a series of dumps adds to the diagnosis of its last. */
#include "analysis/why/examination.h"

enum {
    SHOWN_LINES = 5
};

static void word_burners(struct arena *arena, struct course *course) {
    if (!course->has_cpu_times)
        VECTOR_PUSH(&course->lines, "Burned CPU: not checked, since the dumps have no CPU times; jstack prints them "
                                    "from JDK 11 on.");
    else if (!course->burners.count)
        VECTOR_PUSH(&course->lines, "Burned CPU: none of the last dump's threads.");
    for (size_t i = 0; i < MIN_OF(course->burners.count, SHOWN_LINES); i++) {
        const struct burner *burner = &course->burners.items[i];
        const struct java_thread *thread = burner->thread;
        const struct stack_frame *top = stack_top_java_frame(thread->stack);
        const char *where = top && burner->is_in_one_call
                                ? arena_printf(arena, ", and every dump has it inside %s.%s: %s",
                                               phrase_simple_name(top->location->method->holder),
                                               top->location->method->name, phrase_activity(arena, thread))
                            : top ? arena_printf(arena, ", and at the end is %s", phrase_activity(arena, thread))
                                  : "";
        VECTOR_PUSH(&course->lines, arena_printf(arena, "Burned CPU: %s used %.0f%% of a core%s.",
                                                 phrase_thread(arena, thread), 100 * burner->cores, where));
    }
}

static void word_unmoved(struct arena *arena, struct course *course) {
    const char *lead = course->has_cpu_times ? "Did not move" : "Did not move, or came back to the same place";
    size_t rest = 0;
    if (!course->unmoved.count)
        VECTOR_PUSH(&course->lines, "Did not move: only idle threads.");
    VECTOR_EACH (group, &course->unmoved) {
        if (group < course->unmoved.items + SHOWN_LINES)
            VECTOR_PUSH(&course->lines, arena_printf(arena, "%s: %s, %s.", lead, phrase_threads(arena, &group->threads),
                                                     phrase_activity(arena, group->threads.items[0])));
        else
            rest += group->threads.count;
    }
    if (rest)
        VECTOR_PUSH(&course->lines,
                    arena_printf(arena, "%s: %s elsewhere.", lead, phrase_count(arena, rest, "more thread")));
}

/* Makes the check unsure, even if it could not be done as a whole. */
static void note_despite_gaps(struct diagnosis *diagnosis, enum finding_kind kind, const char *note) {
    if (diagnosis->checks[kind].result == CHECK_NOT_DONE)
        diagnosis->checks[kind] = (struct check){0};
    check_note(diagnosis, kind, CHECK_PARTLY_DONE, note);
}

void diagnosis_add_course(struct diagnosis *diagnosis, const struct dump_series *series) {
    struct arena *arena = &diagnosis->arena;
    struct course *course = &diagnosis->course;
    course_build(series, &diagnosis->graph, course);
    course->heading = arena_printf(arena, "Over %s%s", phrase_count(arena, course->dumps, "dump"),
                                   course->seconds < 0 ? "" : arena_printf(arena, " in %.1f s", course->seconds));
    word_burners(arena, course);
    diagnosis->checks[FINDING_BURNING_THREAD].note = "dumps do not show whether a call returns; the process would tell";
    VECTOR_EACH (burner, &course->burners) {
        if (!burner->is_in_one_call)
            continue;
        const struct method *top = stack_top_java_frame(burner->thread->stack)->location->method;
        diagnosis->has_suspect = true;
        note_despite_gaps(diagnosis, FINDING_BURNING_THREAD,
                          arena_printf(arena,
                                       "%s burns CPU inside %s.%s in every dump, and only the process can tell "
                                       "whether that is one call",
                                       phrase_thread(arena, burner->thread), phrase_simple_name(top->holder),
                                       top->name));
        break;
    }
    if (course->seconds)
        word_unmoved(arena, course);
    else
        VECTOR_PUSH(&course->lines, "Did not move: not checked, since no time has passed between the dumps.");
}

void diagnosis_add_other_dump(struct diagnosis *diagnosis, const struct diagnosis *other, size_t number) {
    struct examination *examination = diagnosis->examination;
    VECTOR_EACH (finding, &other->findings) {
        if (diagnosis->checks[finding->kind].result == CHECK_FOUND || examination->is_told_of_other_dump[finding->kind])
            continue;
        examination->is_told_of_other_dump[finding->kind] = diagnosis->has_suspect = true;
        note_despite_gaps(diagnosis, finding->kind,
                          arena_printf(&diagnosis->arena, "dump %zu alone shows one (%s)", number, finding->title));
    }
}
