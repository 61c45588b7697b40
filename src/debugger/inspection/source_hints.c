/* What the JVM can tell about where its sources are, without running any of its code. */
#include "base/cstring.h"
#include "debugger/host/reading.h"
#include "debugger/program/class_path.h"
#include "debugger/program/class_search.h"
#include "debugger/session/session.h"
#include "debugger/sources/sources.h"

enum {
    LONGEST_PATH = 4096
};

/* Static fields that hold java.home, or a path below it. */
static const struct {
    const char *signature, *field, *ending;
} HOMES[] = {
    {"Ljdk/internal/util/StaticProperty;", "JAVA_HOME", ""},
    {"Lsun/misc/Launcher;", "bootClassPath", "/lib/resources.jar"},
};

static struct error *read_static_text(struct debugger *debugger, const char *signature, const char *name,
                                      struct buffer *text) {
    struct class *class;
    const struct expr_member *field;
    struct expr_value value;
    TRY(class_named(debugger, signature, NULL, &class));
    TRY(class_field(debugger, class, name, &field));
    if (!field || !(field->access & ACC_STATIC) || !string_equals(field->signature, "Ljava/lang/String;"))
        return NULL;
    TRY(host_reading.read_fields(&debugger->host, 0, &field, 1, &value));
    return value.object ? host_reading.read_string(&debugger->host, value.object, LONGEST_PATH, text) : NULL;
}

static void add_entry(void *sources, const char *base, const char *entry) {
    sources_add_class_path(sources, base, entry);
}

void debugger_guess_sources(struct debugger *debugger, struct sources *sources) {
    session_enter(debugger);
    debugger->sources = sources;
    class_path_each(debugger, add_entry, sources);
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
