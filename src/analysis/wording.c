#include "analysis/wording.h"

#include "base/text.h"

#include <inttypes.h>

void add_quoted_name(struct buffer *text, const struct java_thread *thread) {
    buffer_add_char(text, '"');
    text_add_escaped(text, thread->name);
    buffer_add_char(text, '"');
}

void add_class_name(struct buffer *text, const char *name, int64_t length) {
    static const char letters[] = "ZBCSIJFD";
    static const char *const primitives[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double"};
    size_t dimensions = strspn(name, "[");
    const char *element = name + dimensions, *letter = dimensions && *element ? strchr(letters, *element) : NULL;
    text_add_escaped(text, letter ? primitives[letter - letters] : element + (dimensions && *element));
    if (dimensions && text->length && text->data[text->length - 1] == ';')
        text->length--;
    for (size_t i = 0; i < dimensions; i++) {
        buffer_add_char(text, '[');
        if (i == 0 && length >= 0)
            buffer_add_decimal(text, length);
        buffer_add_char(text, ']');
    }
}

void add_object(struct buffer *text, const struct object_facts *facts) {
    buffer_add_string(text, facts->mirrored ? "class " : "");
    if (facts->mirrored)
        add_class_name(text, facts->mirrored->klass->name, -1);
    else
        add_class_name(text, facts->shape ? facts->shape->klass->name : "?", facts->length);
    buffer_add_char(text, ' ');
    buffer_add_hex(text, facts->address, 0);
}

void add_edge(struct buffer *text, const struct object_facts *facts) {
    static const char *const phrases[] = {[EDGE_FIELD] = ".",
                                          [EDGE_STATIC] = "static ",
                                          [EDGE_CLASS] = "(its class)",
                                          [EDGE_HELD] = "(kept by the JVM)",
                                          [EDGE_IN_FRAME] = "(a local)"};
    if (!facts->has_edge)
        buffer_add_string(text, "(by several ways)");
    else if (facts->edge.kind == EDGE_ELEMENT)
        buffer_printf(text, "[%u]", facts->edge.place);
    else
        buffer_add_string(text, phrases[facts->edge.kind]);
    if (facts->field)
        text_add_escaped(text, facts->field);
}

static void add_thread(struct buffer *text, const struct java_thread *thread) {
    buffer_add_string(text, thread->kind == THREAD_VIRTUAL ? "virtual thread " : "thread ");
    add_quoted_name(text, thread);
    buffer_printf(text, " #%" PRId64, thread->id);
}

static void add_local(struct buffer *text, const struct java_thread *thread, uint32_t frame) {
    buffer_add_string(text, "a local in ");
    if (frame < thread->stack->count) {
        const struct method *method = thread->stack->frames[frame].location->method;
        text_add_escaped(text, method->holder->name);
        buffer_add_char(text, '.');
        text_add_escaped(text, method->name);
        buffer_add_string(text, " of ");
    }
    add_thread(text, thread);
}

void add_root(struct buffer *text, const struct roots *roots, const struct root *root) {
    static const char *const phrases[] = {[ROOT_STATIC] = "static ",
                                          [ROOT_FRAME] = "",
                                          [ROOT_THREAD] = "",
                                          [ROOT_JNI_LOCAL] = "a JNI local reference of ",
                                          [ROOT_JNI_GLOBAL] = "a JNI global reference",
                                          [ROOT_CLASS] = "a built-in class loader",
                                          [ROOT_LOADER] = "a built-in class loader",
                                          [ROOT_VM] = "the JVM itself",
                                          [ROOT_LOST] = "something that the file has lost"};
    buffer_add_string(text, phrases[root->kind]);
    if (root->kind == ROOT_STATIC) {
        const struct java_field *field = heap_field_at(root->owner, root->offset, true);
        text_add_escaped(text, root->owner->klass->name);
        buffer_add_char(text, '.');
        text_add_escaped(text, field ? field->name : "?");
    } else if (root->kind == ROOT_FRAME) {
        add_local(text, &roots->threads.threads.items[root->thread], root->frame);
    } else if (root->kind == ROOT_THREAD || root->kind == ROOT_JNI_LOCAL) {
        add_thread(text, &roots->threads.threads.items[root->thread]);
    }
}

const char *flag_text(struct arena *arena, struct flag_value value) {
    switch (value.form) {
    case FLAG_BOOLEAN:
        return value.number ? "true" : "false";
    case FLAG_SIGNED:
        return arena_printf(arena, "%" PRId64, (int64_t)value.number);
    case FLAG_UNSIGNED:
        return arena_printf(arena, "%" PRIu64, value.number);
    case FLAG_REAL:
        return arena_printf(arena, "%f", value.real);
    default:
        return value.text;
    }
}

void add_holding(struct buffer *text, const struct roots *roots, const struct root *root, bool is_direct) {
    buffer_add_string(text, !is_direct ? "reached from " : root->kind == ROOT_THREAD ? "the live " : "held by ");
    add_root(text, roots, root);
}
