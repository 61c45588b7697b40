#include "cli/heap_text.h"

#include "base/text.h"
#include "cli/frame_text.h"
#include "cli/json.h"

#include <inttypes.h>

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
    static const char *const words[] = {[EDGE_FIELD] = ".",
                                        [EDGE_STATIC] = "static ",
                                        [EDGE_CLASS] = "(its class)",
                                        [EDGE_HELD] = "(kept by the JVM)",
                                        [EDGE_IN_FRAME] = "(a local)"};
    if (!facts->has_edge)
        buffer_add_string(text, "(by several ways)");
    else if (facts->edge.kind == EDGE_ELEMENT)
        buffer_printf(text, "[%u]", facts->edge.place);
    else
        buffer_add_string(text, words[facts->edge.kind]);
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
    static const char *const words[] = {[ROOT_STATIC] = "static ",
                                        [ROOT_FRAME] = "",
                                        [ROOT_THREAD] = "",
                                        [ROOT_JNI_LOCAL] = "a JNI local reference of ",
                                        [ROOT_JNI_GLOBAL] = "a JNI global reference",
                                        [ROOT_CLASS] = "a built-in class loader",
                                        [ROOT_LOADER] = "a built-in class loader",
                                        [ROOT_VM] = "the JVM itself"};
    buffer_add_string(text, words[root->kind]);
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

void json_object_facts(struct output *output, const struct object_facts *facts) {
    static const char *const kinds[] = {[EDGE_FIELD] = "field", [EDGE_STATIC] = "static", [EDGE_ELEMENT] = "element",
                                        [EDGE_CLASS] = "class", [EDGE_HELD] = "vm",       [EDGE_IN_FRAME] = "local"};
    json_address(output, "address", facts->address);
    json_string(output, "class", facts->shape ? facts->shape->klass->name : NULL);
    json_string(output, "mirror_of", facts->mirrored ? facts->mirrored->klass->name : NULL);
    json_unsigned(output, "own_bytes", facts->size);
    json_string(output, "via", facts->has_edge ? kinds[facts->edge.kind] : NULL);
    json_string(output, "field", facts->field);
    json_optional_integer(output, "index", facts->edge.place, facts->has_edge && facts->edge.kind == EDGE_ELEMENT);
}

void json_root(struct output *output, const struct roots *roots, const struct root *root) {
    static const char *const kinds[] = {[ROOT_STATIC] = "static",         [ROOT_FRAME] = "frame",
                                        [ROOT_THREAD] = "thread",         [ROOT_JNI_LOCAL] = "jni_local",
                                        [ROOT_JNI_GLOBAL] = "jni_global", [ROOT_CLASS] = "loader",
                                        [ROOT_LOADER] = "loader",         [ROOT_VM] = "vm"};
    if (!root) {
        json_raw(output, "root", "null");
        return;
    }
    bool has_thread = root->kind >= ROOT_FRAME && root->kind <= ROOT_JNI_LOCAL;
    struct buffer words = {0};
    add_root(&words, roots, root);
    json_begin_object(output, "root");
    json_string(output, "kind", kinds[root->kind]);
    json_string(output, "description", buffer_string(&words));
    json_optional_integer(output, "thread", has_thread ? roots->threads.threads.items[root->thread].id : 0, has_thread);
    json_end_object(output);
    buffer_free(&words);
}
