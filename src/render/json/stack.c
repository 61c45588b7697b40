#include "render/stack.h"
#include "analysis/waits/occupation.h"
#include "base/arena.h"
#include "base/output/json.h"
#include "render/json/target.h"

struct printer {
    struct output *output;
    const struct jvm_facts *jvm;
    struct map frames_by_stack; /* As JSON, for stacks that more than one thread has. */
    struct arena arena;
    struct locals_source *locals;
};

static void print_frame(struct output *output, const struct stack_frame *frame) {
    static const char *const modes[] = {[MODE_INTERPRETED] = "interpreted",
                                        [MODE_COMPILED] = "compiled",
                                        [MODE_INLINED] = "inlined",
                                        [MODE_UNKNOWN] = NULL};
    const struct location *location = frame->location;
    const struct method *method = location->method;
    if (location->kind == LOCATION_JAVA) {
        json_string(output, "kind", "java");
        json_string(output, "class", method->holder->name);
        json_string(output, "method", method->name);
        json_string(output, "descriptor", *method->signature ? method->signature : NULL);
        json_string(output, "module", method->holder->module);
        json_string(output, "module_version", method->holder->module_version);
        json_string(output, "file", method->source_file);
        json_optional_integer(output, "line", location->line, location->line >= 0);
        json_optional_integer(output, "bci", location->bci, location->bci >= 0 && !(method->access & ACC_NATIVE));
        json_boolean(output, "native", method->access & ACC_NATIVE);
        json_string(output, "mode", modes[frame->mode]);
        json_boolean(output, "approximate", frame->is_approximate);
    } else {
        json_string(output, "kind", location->kind == LOCATION_STUB ? "stub" : "native");
        json_string(output, "symbol", location->symbol);
    }
    if (location->kind == LOCATION_NATIVE) {
        json_string(output, "library", location->library);
        json_optional_integer(output, "offset", (int64_t)location->offset, location->library);
        json_address(output, "pc", location->pc);
    }
}

static void print_local(const struct shown_local *local, struct output *output) {
    static const char *const states[] = {[LOCAL_KNOWN] = "known",
                                         [LOCAL_REPLACED] = "scalar_replaced",
                                         [LOCAL_OPTIMIZED_OUT] = "optimized_out",
                                         [LOCAL_UNREADABLE] = "unreadable"};
    json_begin_object(output, NULL);
    json_string(output, "name", local->name);
    json_integer(output, "slot", local->slot);
    json_boolean(output, "argument", local->is_argument);
    json_string(output, "type", local->signature);
    json_string(output, "state", local->may_be_zero ? "zero_or_optimized_out" : states[local->state]);
    json_string(output, "value", local->text);
    json_string(output, "class", local->class_name);
    json_address(output, "object", local->object);
    json_end_object(output);
}

static void print_locals(struct shown_locals frame, struct output *output) {
    json_string(output, "locals_missing", frame.problem);
    if (frame.problem) {
        json_string(output, "locals", NULL);
        return;
    }
    json_begin_array(output, "locals");
    for (size_t i = 0; i < frame.count; i++)
        print_local(&frame.items[i], output);
    json_end_array(output);
}

static void print_frames(struct printer *printer, const struct java_thread *thread) {
    static char seen_once;
    const struct stack *stack = thread->stack;
    struct output *output = printer->output;
    const char *known = map_get(&printer->frames_by_stack, (uintptr_t)stack);
    if (known && known != &seen_once) {
        json_raw(output, "frames", known);
        return;
    }
    json_begin_array(output, "frames");
    size_t start = output->text.length - 1;
    for (size_t i = 0; i < stack->count; i++) {
        json_begin_object(output, NULL);
        print_frame(output, &stack->frames[i]);
        if (printer->locals && thread->stack->frames[i].location->kind == LOCATION_JAVA)
            print_locals(printer->locals->of_frame(printer->locals, thread, i), output);
        json_end_object(output);
    }
    json_end_array(output);
    if (printer->locals)
        return;
    map_put(&printer->frames_by_stack, (uintptr_t)stack,
            known ? arena_copy_text(&printer->arena, output->text.data + start, output->text.length - start)
                  : &seen_once);
}

static void print_lock(struct output *output, const char *key, const struct lock *lock, bool is_shared) {
    static const char *const kinds[] = {
        [LOCK_HELD] = "held",
        [LOCK_RELEASED_BY_WAIT] = "released_by_wait",
        [LOCK_ELIMINATED] = "eliminated",
        [LOCK_ENTERING] = "entering",
        [LOCK_WAITING] = "waiting",
        [LOCK_REENTERING] = "reentering",
        [LOCK_PARKING] = "parking",
        [LOCK_CLASS_INITIALIZATION] = "class_initialization",
        [LOCK_OWNED_SYNCHRONIZER] = "owned_synchronizer",
    };
    json_begin_object(output, key);
    json_string(output, "kind", kinds[lock->kind]);
    json_optional_integer(output, "frame", lock->frame, lock->kind != LOCK_OWNED_SYNCHRONIZER);
    json_address(output, "object", is_shared ? lock->object : 0);
    json_string(output, "class", lock->klass ? lock->klass->name : NULL);
    json_string(output, "mirror_of", lock->mirrored ? lock->mirrored->name : NULL);
    json_optional_integer(output, "owner", lock->owner ? lock->owner->id : 0, lock->owner && is_shared);
    json_end_object(output);
}

/* What a thread has in common with the rest of its group, which may be NULL. */
static void print_activity(struct printer *printer, const struct java_thread *thread, const struct stack_group *group) {
    static const char *const kinds[] = {
        [THREAD_PLATFORM] = "platform", [THREAD_VIRTUAL] = "virtual", [THREAD_NATIVE] = "native"};
    struct output *output = printer->output;
    json_string(output, "kind", kinds[thread->kind]);
    json_string(output, "state", thread->kind == THREAD_NATIVE ? NULL : thread_state_name(thread));
    json_string(output, "state_detail", thread_state_detail(thread));
    print_frames(printer, thread);
    json_begin_array(output, "locks");
    for (size_t i = 0; i < thread->lock_count; i++)
        print_lock(output, NULL, &thread->locks[i], !group || stack_group_shares_lock(group, i));
    json_end_array(output);
    json_string(output, "incomplete", thread->problem);
}

static void print_identity(struct output *output, const struct java_thread *thread) {
    json_optional_integer(output, "id", thread->id, thread_has_id(thread));
    json_string(output, "name", thread->name);
}

static void print_thread(struct printer *printer, const struct java_thread *thread) {
    struct output *output = printer->output;
    int64_t partner = thread->partner ? thread->partner->id : 0;
    json_begin_object(output, NULL);
    print_identity(output, thread);
    json_optional_integer(output, "nid", thread->native_id, thread->native_id);
    json_address(output, "object", thread->object);
    bool has_attributes = thread->object || thread->priority;
    json_raw(output, "daemon", thread->is_daemon ? "true" : has_attributes || !thread->id ? "false" : "null");
    json_optional_integer(output, "priority", thread->priority, has_attributes);
    json_optional_integer(output, "carrier", partner, thread->partner && thread->kind == THREAD_VIRTUAL);
    json_optional_integer(output, "carrying", partner, thread->partner && thread->kind == THREAD_PLATFORM);
    print_activity(printer, thread, NULL);
    json_end_object(output);
}

static void print_group(struct printer *printer, const struct stack_group *group) {
    struct output *output = printer->output;
    json_begin_object(output, NULL);
    json_unsigned(output, "count", group->threads.count);
    json_begin_array(output, "threads");
    VECTOR_EACH (thread, &group->threads) {
        json_begin_object(output, NULL);
        print_identity(output, *thread);
        json_end_object(output);
        output_flush_if_full(output);
    }
    json_end_array(output);
    json_string(output, "occupation", occupation_name(thread_occupation(group->threads.items[0])));
    json_boolean(output, "inner_frames_differ", stack_group_varies(group));
    print_activity(printer, group->threads.items[0], group);
    json_end_object(output);
}

static void print_deadlock(struct output *output, const struct java_thread *first) {
    const struct java_thread *thread = first;
    json_begin_array(output, NULL);
    do {
        json_begin_object(output, NULL);
        print_identity(output, thread);
        print_lock(output, "lock", thread_awaited_lock(thread), true);
        json_end_object(output);
        thread = deadlock_next(thread);
    } while (thread != first);
    json_end_array(output);
}

void stack_print_json(const struct stack_report *report, struct output *output) {
    struct printer printer = {.output = output, .jvm = report->jvm, .locals = report->locals};
    json_begin_document(output, "jloupe.stack");
    json_target(output, report->jvm);
    json_begin_array(output, report->is_grouped ? "groups" : "threads");
    for (size_t i = 0; i < (report->is_grouped ? report->groups.count : report->threads.count); i++) {
        if (report->is_grouped)
            print_group(&printer, &report->groups.items[i]);
        else
            print_thread(&printer, report->threads.items[i]);
        output_flush_if_full(output);
    }
    json_end_array(output);
    json_begin_array(output, "deadlocks");
    VECTOR_EACH (first, &report->deadlocks)
        print_deadlock(output, *first);
    json_end_array(output);
    json_begin_array(output, "timed_circles");
    VECTOR_EACH (first, &report->timed_circles)
        print_deadlock(output, *first);
    json_end_array(output);
    json_end_document(output, report->jvm->warnings);
    map_free(&printer.frames_by_stack);
    arena_free(&printer.arena);
}
