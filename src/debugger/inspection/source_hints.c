/* What the JVM can tell about where its sources are, without running any of its code. */
#include "base/cstring.h"
#include "debugger/host/reading.h"
#include "debugger/program/class_path.h"
#include "debugger/program/class_search.h"
#include "debugger/program/objects.h"
#include "debugger/session/session.h"
#include "debugger/sources/sources.h"

enum {
    LONGEST_PATH = 4096,
    LONGEST_BUCKET = 8,
};

/* Static fields that hold java.home, or a path below it. */
static const struct {
    const char *signature, *field, *ending;
} HOMES[] = {
    {"Ljdk/internal/util/StaticProperty;", "JAVA_HOME", ""},
    {"Lsun/misc/Launcher;", "bootClassPath", "/lib/resources.jar"},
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

static struct error *read_static_text(struct debugger *debugger, const char *signature, const char *name,
                                      struct buffer *text) {
    struct expr_value value = {0};
    TRY(read_static(debugger, signature, name, "Ljava/lang/String;", &value));
    return value.object ? host_reading.read_string(&debugger->host, value.object, LONGEST_PATH, text) : NULL;
}

/* From JDK 9 on, the properties are in a ConcurrentHashMap. Reading one bucket takes few round trips. */
static struct error *read_property(struct debugger *debugger, const char *name, struct buffer *text) {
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

static struct error *add_module_path(struct debugger *debugger, struct sources *sources) {
    struct buffer path = {0}, folder = {0};
    struct error *error = read_property(debugger, "jdk.module.path", &path);
    if (!error && path.length && !(error = read_property(debugger, "user.dir", &folder)))
        sources_add_module_path(sources, folder.length ? buffer_string(&folder) : NULL, buffer_string(&path));
    buffer_free(&path);
    buffer_free(&folder);
    return error;
}

static void add_entry(void *sources, const char *base, const char *entry) {
    sources_add_class_path(sources, base, entry);
}

void debugger_guess_sources(struct debugger *debugger, struct sources *sources) {
    session_enter(debugger);
    debugger->sources = sources;
    class_path_each(debugger, add_entry, sources);
    error_free(add_module_path(debugger, sources)); /* Without it, the user names the sources. */
    for (size_t i = 0; i < COUNT_OF(HOMES); i++) {
        struct buffer text = {0};
        /* Each release has only some of these fields. */
        error_free(read_static_text(debugger, HOMES[i].signature, HOMES[i].field, &text));
        char *home = buffer_string(&text), *end = *HOMES[i].ending ? strstr(home, HOMES[i].ending) : NULL;
        if (end)
            *end = '\0';
        if (*home)
            sources_add_jdk(sources, home);
        buffer_free(&text);
    }
}
