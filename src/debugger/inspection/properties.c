#include "debugger/inspection/properties.h"

#include "base/cstring.h"
#include "debugger/host/reading.h"
#include "debugger/program/class_search.h"
#include "debugger/program/objects.h"

enum {
    LONGEST_PATH = 4096,
    LONGEST_BUCKET = 8,
};

/* Leaves the value as it is if there is no such field of that type. */
static struct error *read_static(struct debugger *debugger, const char *signature, const char *name, const char *type,
                                 struct expr_value *value) {
    struct class *class;
    const struct expr_member *field;
    TRY(class_named(debugger, signature, NULL, &class));
    TRY(class_field(debugger, class, name, &field));
    if (!field || !(field->access & ACC_STATIC) || !string_equals(field->signature, type))
        return NULL;
    return host_reading.read_fields(&debugger->host, 0, &field, 1, value);
}

struct error *read_static_text(struct debugger *debugger, const char *signature, const char *name,
                               struct buffer *text) {
    struct expr_value value = {0};
    TRY(read_static(debugger, signature, name, "Ljava/lang/String;", &value));
    return value.object ? host_reading.read_string(&debugger->host, value.object, LONGEST_PATH, text) : NULL;
}

/* From JDK 9 on, the properties are in a ConcurrentHashMap. Reading one bucket takes few round trips. */
struct error *read_property(struct debugger *debugger, const char *name, struct buffer *text) {
    uint32_t hash = 0;
    for (const char *next = name; *next; next++)
        hash = 31 * hash + (uint8_t)*next;
    hash ^= hash >> 16;
    struct expr_value properties = {0}, map, table, node = {0}, key, value;
    int32_t length = 0;
    TRY(read_static(debugger, "Ljava/lang/System;", "props", "Ljava/util/Properties;", &properties));
    TRY(object_field(debugger, properties.object, "map", &map));
    TRY(object_field(debugger, map.kind == EXPR_OBJECT ? map.object : 0, "table", &table));
    if (table.kind == EXPR_OBJECT && table.object)
        TRY(host_reading.array_length(&debugger->host, table.object, &length));
    if (length)
        TRY(host_reading.read_elements(&debugger->host, table.object, EXPR_OBJECT, (int32_t)(hash & (length - 1)), 1,
                                       &node));
    for (int left = LONGEST_BUCKET; left && node.kind == EXPR_OBJECT && node.object; left--) {
        TRY(object_field(debugger, node.object, "key", &key));
        TRY(host_reading.read_string(&debugger->host, key.object, LONGEST_PATH, text));
        bool is_wanted = string_equals(buffer_string(text), name);
        text->length = 0;
        TRY(object_field(debugger, node.object, is_wanted ? "val" : "next", &value));
        if (is_wanted)
            return host_reading.read_string(&debugger->host, value.object, SIZE_MAX, text);
        node = value;
    }
    return NULL;
}

struct error *read_source_launch(struct debugger *debugger, struct buffer *arguments) {
    struct buffer command = {0};
    struct error *error = read_property(debugger, "sun.java.command", &command);
    const char *blank = strchr(buffer_string(&command), ' ');
    if (blank && string_starts_with(buffer_string(&command), "jdk.compiler/com.sun.tools.javac.launcher."))
        buffer_add_string(arguments, blank + 1);
    buffer_free(&command);
    return error;
}
