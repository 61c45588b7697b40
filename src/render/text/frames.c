#include "render/text/frames.h"

#include "base/text.h"

static void add_java_frame(struct buffer *text, const struct location *location) {
    const struct method *method = location->method;
    const struct klass *holder = method->holder;
    buffer_printf(text, "at %s.%s(", holder->name, method->name);
    if (holder->module)
        buffer_printf(text, "%s%s%s/", holder->module, holder->module_version ? "@" : "",
                      holder->module_version ? holder->module_version : "");
    if (method->access & ACC_NATIVE)
        buffer_add_string(text, "Native Method");
    else
        buffer_add_string(text, method->source_file ? method->source_file : "Unknown Source");
    if (method->source_file && location->line >= 0)
        buffer_printf(text, ":%d", location->line);
    buffer_add_char(text, ')');
}

static void add_native_frame(struct buffer *text, const struct location *location) {
    buffer_add_string(text, "native ");
    if (location->library) {
        buffer_printf(text, "%s+", location->symbol ? location->symbol : location->library);
        buffer_add_hex(text, location->offset, 0);
    } else {
        buffer_add_hex(text, location->pc, 16);
    }
    if (location->symbol)
        buffer_printf(text, " (%s)", location->library);
}

const char *frame_line(struct frame_lines *lines, const struct location *location) {
    while (lines->by_index.count <= location->index)
        VECTOR_PUSH(&lines->by_index, NULL);
    const char **line = &lines->by_index.items[location->index];
    if (*line)
        return *line;
    struct buffer raw = {0}, escaped = {0};
    if (location->kind == LOCATION_JAVA)
        add_java_frame(&raw, location);
    else if (location->kind == LOCATION_NATIVE)
        add_native_frame(&raw, location);
    else
        buffer_printf(&raw, "stub %s", location->symbol);
    text_add_escaped(&escaped, buffer_string(&raw));
    *line = arena_printf(&lines->arena, "\t%s\n", buffer_string(&escaped));
    buffer_free(&raw);
    buffer_free(&escaped);
    return *line;
}

void add_frame_lines(struct buffer *text, struct frame_lines *lines, const struct stack *stack, size_t first,
                     size_t end) {
    struct stack_lines *known = &lines->recent[hash_word((uintptr_t)stack) % COUNT_OF(lines->recent)];
    if (known->stack != stack) {
        known->stack = stack;
        known->text.length = known->starts.count = 0;
        for (size_t i = 0; i < stack->count; i++) {
            VECTOR_PUSH(&known->starts, known->text.length);
            buffer_add_string(&known->text, frame_line(lines, stack->frames[i].location));
            if (stack->frames[i].is_approximate && (i == 0 || !stack->frames[i - 1].is_approximate))
                buffer_add_string(&known->text, "\t(approximate: stopped between safepoints)\n");
        }
        VECTOR_PUSH(&known->starts, known->text.length);
    }
    size_t start = known->starts.items[first];
    buffer_append(text, known->text.data + start, known->starts.items[end] - start);
}

const char *frame_description(struct frame_lines *lines, const struct location *location) {
    const char *description = strchr(frame_line(lines, location), ' ') + 1;
    return arena_copy_text(&lines->arena, description, strlen(description) - 1);
}

const char *frame_kind_name(const struct location *location) {
    static const char *const names[] = {
        [LOCATION_JAVA] = "java", [LOCATION_NATIVE] = "native", [LOCATION_STUB] = "stub"};
    return names[location->kind];
}

void frame_lines_free(struct frame_lines *lines) {
    arena_free(&lines->arena);
    VECTOR_FREE(&lines->by_index);
    for (size_t i = 0; i < COUNT_OF(lines->recent); i++) {
        buffer_free(&lines->recent[i].text);
        VECTOR_FREE(&lines->recent[i].starts);
    }
}

void add_lock_line(struct buffer *text, const struct lock *lock, const char *address_text) {
    static const char *const verbs[] = {
        [LOCK_HELD] = "locked ",
        [LOCK_RELEASED_BY_WAIT] = "locked ",
        [LOCK_ELIMINATED] = "eliminated ",
        [LOCK_ENTERING] = "waiting to lock ",
        [LOCK_WAITING] = "waiting on ",
        [LOCK_REENTERING] = "waiting to re-lock in wait() ",
        [LOCK_PARKING] = "parking to wait for  ",
        [LOCK_CLASS_INITIALIZATION] = "waiting on the Class initialization monitor for ",
        [LOCK_OWNED_SYNCHRONIZER] = "",
    };
    buffer_add_string(text, "\t- ");
    buffer_add_string(text, verbs[lock->kind]);
    if (lock->kind == LOCK_CLASS_INITIALIZATION) {
        text_add_escaped(text, lock->klass->name);
    } else if (!lock->klass) {
        buffer_add_string(text, "<no object reference available>");
    } else {
        buffer_add_char(text, '<');
        if (!lock->object || address_text)
            buffer_add_string(text, lock->object ? address_text : "owner is scalar replaced");
        else
            buffer_add_hex(text, lock->object, 16);
        buffer_add_string(text, lock->mirrored ? "> (a java.lang.Class for " : "> (a ");
        text_add_escaped(text, lock->mirrored ? lock->mirrored->name : lock->klass->name);
        buffer_add_char(text, ')');
    }
    buffer_add_char(text, '\n');
}
