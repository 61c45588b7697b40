/* A thread dump as jstack prints it. What jstack lacks goes on lines of its own, which dump analysers pass over. */
#include "render/stack.h"
#include "base/cstring.h"
#include "base/text.h"
#include "render/text/frames.h"

#include <inttypes.h>
#include <time.h>

enum {
    NAMES_IN_GROUP = 5,
    SP_ALIGNMENT = 4096 /* jstack shows only the page. */
};

struct printer {
    struct output *output;
    struct buffer *text;
    const struct jvm_facts *jvm;
    struct frame_lines lines;
    struct locals_source *locals;
    const struct map *accounting;
};

/* Virtual threads mostly have no name. IntelliJ would take the frames of one for those of the thread before. */
static void add_name(struct buffer *text, const struct java_thread *thread) {
    if (*thread->name) {
        add_quoted_name(text, thread);
    } else if (thread_has_id(thread)) {
        buffer_add_string(text, "\"#");
        buffer_add_decimal(text, thread->id);
        buffer_add_char(text, '"');
    } else {
        buffer_add_string(text, "\"<no name>\"");
    }
}

static void add_id(struct buffer *text, const struct java_thread *thread) {
    if (thread_has_id(thread)) {
        buffer_add_string(text, " #");
        buffer_add_decimal(text, thread->id);
    }
}

static void print_title(struct printer *printer) {
    const struct jvm_facts *jvm = printer->jvm;
    char time_text[32] = "";
    struct tm local;
    if (localtime_r(&jvm->time, &local))
        strftime(time_text, sizeof time_text, "%F %T", &local);
    buffer_printf(printer->text, "%s\n", time_text);
    const char *mode = jvm->execution_mode;
    text_add_escaped(printer->text,
                     arena_printf(&printer->lines.arena, "Full thread dump %s (%s%s%s%s):", jvm->product,
                                  jvm->vm_version, mode ? " " : "", mode ? mode : "", mode ? " mode" : ""));
    buffer_add_string(printer->text, "\n\n");
}

static void add_accounting(struct printer *printer, const struct java_thread *thread) {
    static const struct thread_accounting unknown = {.cpu_seconds = -1, .age_seconds = -1};
    const struct thread_accounting *accounting = map_get(printer->accounting, (uintptr_t)thread) ?: &unknown;
    if (accounting->has_os_priority)
        buffer_printf(printer->text, " os_prio=%d", accounting->os_priority);
    else if (!thread_has_id(thread)) /* TDA gives up on a dump in which some thread has no priority of either kind. */
        buffer_add_string(printer->text, " os_prio=unknown");
    if (accounting->cpu_seconds >= 0)
        buffer_printf(printer->text, " cpu=%.2fms", accounting->cpu_seconds * 1e3);
    if (accounting->age_seconds >= 0)
        buffer_printf(printer->text, " elapsed=%.2fs", accounting->age_seconds);
}

static void print_first_line(struct printer *printer, const struct java_thread *thread) {
    struct buffer *text = printer->text;
    bool has_decimal_nid = printer->jvm->has_decimal_native_ids;
    output_style(printer->output, STYLE_HEADING);
    add_name(text, thread);
    add_id(text, thread);
    output_style(printer->output, STYLE_PLAIN);
    if (thread_has_id(thread) && has_decimal_nid && thread->native_id)
        buffer_printf(text, " [%d]", thread->native_id);
    if (thread->kind == THREAD_VIRTUAL)
        buffer_add_string(text, " virtual");
    if (thread->object || thread->priority) {
        buffer_add_string(text, thread->is_daemon ? " daemon prio=" : " prio=");
        buffer_add_decimal(text, thread->priority);
    }
    if (thread->kind != THREAD_VIRTUAL)
        add_accounting(printer, thread);
    buffer_add_string(text, " tid=");
    buffer_add_hex(text, thread->kind == THREAD_VIRTUAL ? thread->object : thread->address, 16);
    buffer_add_string(text, " nid=");
    if (has_decimal_nid)
        buffer_add_decimal(text, thread->native_id);
    else
        buffer_add_hex(text, (uint32_t)thread->native_id, 0);
    buffer_add_char(text, ' ');
    buffer_add_string(text, thread_activity(thread));
    if (thread->kind != THREAD_NATIVE) {
        buffer_add_string(text, printer->jvm->has_two_spaces_before_sp ? "  [" : " [");
        buffer_add_hex(text, ALIGN_DOWN(thread->last_java_sp, SP_ALIGNMENT), 16);
        buffer_add_char(text, ']');
    }
    buffer_add_char(text, '\n');
}

static void print_state(struct buffer *text, const struct java_thread *thread) {
    if (thread->kind == THREAD_NATIVE)
        return;
    buffer_add_string(text, "   java.lang.Thread.State: ");
    buffer_add_string(text, thread_state_name(thread));
    const char *detail = thread_state_detail(thread);
    if (detail) {
        buffer_add_string(text, " (");
        buffer_add_string(text, detail);
        buffer_add_char(text, ')');
    }
    buffer_add_char(text, '\n');
}

static void print_partner(struct buffer *text, const struct java_thread *thread) {
    if (thread->kind == THREAD_VIRTUAL && thread->partner) {
        buffer_add_string(text, "   Virtual thread, mounted on ");
        add_name(text, thread->partner);
        add_id(text, thread->partner);
        buffer_add_char(text, '\n');
    } else if (thread->kind == THREAD_VIRTUAL) {
        buffer_add_string(text, "   Virtual thread, unmounted\n");
    } else if (thread->partner) {
        buffer_printf(text, "   Carrying virtual thread #%" PRId64 "\n", thread->partner->id);
    }
}

static void print_lock(struct printer *printer, const struct java_thread *thread, size_t index,
                       const struct stack_group *group) {
    add_lock_line(printer->text, &thread->locks[index],
                  group && !stack_group_shares_lock(group, index) ? "various" : NULL);
}

static void print_locals(struct shown_locals frame, struct buffer *text) {
    if (frame.problem)
        buffer_printf(text, "\t\t(no locals: %s)\n", frame.problem);
    for (const struct shown_local *local = frame.items; local && local < frame.items + frame.count; local++) {
        buffer_add_string(text, local->name ? "\t\t" : "\t\tslot ");
        if (local->name)
            text_add_escaped(text, local->name);
        else
            buffer_add_decimal(text, local->slot);
        buffer_add_string(text, local->text ? " = " : " = <");
        buffer_add_string(text, local->text ? local->text : local->absence);
        buffer_add_string(text, local->text ? "\n" : ">\n");
    }
}

/* `group` is NULL for a thread alone. */
static void print_frames(struct printer *printer, const struct java_thread *thread, const struct stack_group *group) {
    struct buffer *text = printer->text;
    const struct stack *stack = thread->stack;
    size_t lock = 0;
    for (size_t i = 0; i < stack->count; i++) {
        /* The frames up to the next one with a lock or locals go in one piece. */
        size_t first = i;
        if (!printer->locals)
            i = MIN_OF(stack->count - 1, lock < thread->lock_count ? MAX_OF(thread->locks[lock].frame, i) : SIZE_MAX);
        add_frame_lines(text, &printer->lines, stack, first, i + 1);
        for (; lock < thread->lock_count && thread->locks[lock].frame == i; lock++)
            print_lock(printer, thread, lock, group);
        if (printer->locals && thread->stack->frames[i].location->kind == LOCATION_JAVA)
            print_locals(printer->locals->of_frame(printer->locals, thread, i), printer->text);
    }
    for (; lock < thread->lock_count && thread->locks[lock].kind != LOCK_OWNED_SYNCHRONIZER; lock++)
        print_lock(printer, thread, lock, group);
    if (thread->problem)
        buffer_printf(text, "\t(incomplete: %s)\n", thread->problem);
    if (lock < thread->lock_count)
        buffer_add_string(text, "\n   Locked ownable synchronizers:\n");
    for (; lock < thread->lock_count; lock++)
        print_lock(printer, thread, lock, group);
}

static void print_thread(struct printer *printer, const struct java_thread *thread) {
    print_first_line(printer, thread);
    print_state(printer->text, thread);
    print_partner(printer->text, thread);
    print_frames(printer, thread, NULL);
}

static void print_group(struct printer *printer, const struct stack_group *group) {
    static const char *const kinds[] = {
        [THREAD_PLATFORM] = "", [THREAD_VIRTUAL] = "virtual ", [THREAD_NATIVE] = "native "};
    const struct java_thread *first = group->threads.items[0];
    size_t count = group->threads.count;
    output_style(printer->output, STYLE_HEADING);
    buffer_printf(printer->text, "%zu %sthread%s:", count, kinds[first->kind], count == 1 ? "" : "s");
    output_style(printer->output, STYLE_PLAIN);
    for (size_t i = 0; i < MIN_OF(count, NAMES_IN_GROUP); i++) {
        buffer_add_string(printer->text, i ? ", " : " ");
        add_quoted_name(printer->text, group->threads.items[i]);
        add_id(printer->text, group->threads.items[i]);
    }
    if (count > NAMES_IN_GROUP)
        buffer_printf(printer->text, " and %zu more", count - NAMES_IN_GROUP);
    buffer_add_char(printer->text, '\n');
    print_state(printer->text, first);
    if (stack_group_varies(group))
        buffer_add_string(printer->text, "   The JDK's inner frames differ; these are the first thread's\n");
    print_frames(printer, first, group);
}

static void print_wait(struct buffer *text, const struct java_thread *thread) {
    const struct lock *lock = thread_awaited_lock(thread);
    add_name(text, thread);
    if (lock->kind == LOCK_PARKING)
        buffer_printf(text, ":\n  waiting for ownable synchronizer 0x%016" PRIx64 ", (a ", lock->object);
    else
        buffer_printf(text, ":\n  waiting to lock monitor 0x%016" PRIx64 " (object 0x%016" PRIx64 ", a ", lock->monitor,
                      lock->object);
    text_add_escaped(text, lock->klass->name);
    buffer_add_string(text, "),\n  which is held by ");
    add_name(text, lock->owner);
    buffer_add_char(text, '\n');
}

static void print_deadlock(struct printer *printer, const struct java_thread *first) {
    struct buffer *text = printer->text;
    output_style(printer->output, STYLE_ALARM);
    buffer_add_string(text, "\nFound one Java-level deadlock:");
    output_style(printer->output, STYLE_PLAIN);
    buffer_add_string(text, "\n=============================\n");
    const struct java_thread *thread = first;
    do {
        print_wait(text, thread);
        thread = deadlock_next(thread);
        if (printer->jvm->has_spaced_deadlocks || thread == first)
            buffer_add_char(text, '\n');
    } while (thread != first);
    buffer_add_string(text, "Java stack information for the threads listed above:\n"
                            "===================================================\n");
    do {
        add_name(text, thread);
        buffer_add_string(text, ":\n");
        struct java_thread frames_only = *thread;
        while (frames_only.lock_count && thread->locks[frames_only.lock_count - 1].kind == LOCK_OWNED_SYNCHRONIZER)
            frames_only.lock_count--;
        print_frames(printer, &frames_only, NULL);
        output_flush_if_full(printer->output);
        thread = deadlock_next(thread);
    } while (thread != first);
}

void stack_print_text(const struct stack_report *report, struct output *output) {
    struct printer printer = {.output = output,
                              .text = &output->text,
                              .jvm = report->jvm,
                              .locals = report->locals,
                              .accounting = &report->accounting};
    print_title(&printer);
    for (size_t i = 0; i < (report->is_grouped ? report->groups.count : report->threads.count); i++) {
        if (report->is_grouped)
            print_group(&printer, &report->groups.items[i]);
        else
            print_thread(&printer, report->threads.items[i]);
        buffer_add_char(printer.text, '\n');
        output_flush_if_full(output);
    }
    /* Without either mark, TDA reads the deadlocks and the next dump as more threads. */
    const thread_list *threads = &report->threads;
    if (!report->is_grouped && threads->count && !string_equals((*VECTOR_LAST(threads))->name, PERIODIC_THREAD_NAME))
        buffer_add_string(printer.text, "<EndOfDump>\n\n");
    printer.locals = NULL; /* A deadlock repeats frames, of threads that the filters may have left out. */
    VECTOR_EACH (first, &report->deadlocks)
        print_deadlock(&printer, *first);
    if (report->deadlocks.count)
        buffer_printf(printer.text, "\nFound %zu deadlock%s.\n\n", report->deadlocks.count,
                      report->deadlocks.count == 1 ? "" : "s");
    frame_lines_free(&printer.lines);
}
