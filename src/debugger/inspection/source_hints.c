/* What the JVM can tell about where its sources are, without running any of its code. */
#include "base/cstring.h"
#include "debugger/host/reading.h"
#include "debugger/inspection/properties.h"
#include "debugger/program/class_path.h"
#include "debugger/program/class_search.h"
#include "debugger/program/objects.h"
#include "debugger/session/session.h"
#include "debugger/sources/sources.h"

#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_DOMAINS = 4096,
};

/* A JVM that is further away has its files on another machine, and asking for their paths would take long. */
static const double NEAR_LINK_SECONDS = 0.02;

/* Static fields that hold java.home, or a path below it. */
static const struct {
    const char *signature, *field, *ending;
} HOMES[] = {
    {"Ljdk/internal/util/StaticProperty;", "JAVA_HOME", ""},
    {"Lsun/misc/Launcher;", "bootClassPath", "/lib/resources.jar"},
};

static struct error *add_module_path(struct debugger *debugger, struct sources *sources) {
    struct buffer path = {0}, folder = {0};
    struct error *error = read_property(debugger, "jdk.module.path", &path);
    if (!error && path.length && !(error = read_property(debugger, "user.dir", &folder)))
        sources_add_module_path(sources, folder.length ? buffer_string(&folder) : NULL, buffer_string(&path));
    buffer_free(&path);
    buffer_free(&folder);
    return error;
}

/* The file's name may have blanks in it, so it is the shortest beginning of the arguments that names a file. */
static struct error *add_source_program(struct debugger *debugger, struct sources *sources) {
    struct buffer arguments = {0}, path = {0};
    struct error *error = read_source_launch(debugger, &arguments);
    if (!error && arguments.length && *arguments.data != '/') {
        error = read_property(debugger, "user.dir", &path);
        buffer_add_char(&path, '/');
    }
    const char *name;
    for (const char *next = buffer_string(&arguments); !error && *next;) {
        buffer_add_char(&path, *next++);
        if ((!*next || *next == ' ') && !access(buffer_string(&path), F_OK)) {
            error = sources_add_file(sources, buffer_string(&path), &name);
            break;
        }
    }
    buffer_free(&arguments);
    buffer_free(&path);
    return error;
}

static void add_entry(void *sources, const char *base, const char *entry) {
    sources_add_class_path(sources, base, entry);
}

void debugger_guess_sources(struct debugger *debugger, struct sources *sources) {
    session_enter(debugger);
    debugger->sources = sources;
    class_path_each(debugger, add_entry, sources);
    /* Without these, the user names the sources. */
    error_free(add_module_path(debugger, sources));
    error_free(add_source_program(debugger, sources));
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

/* Gives 0 where there is no such field, or it is null. */
static struct error *follow(struct debugger *debugger, uint64_t object, const char *field, uint64_t *found) {
    struct expr_value value;
    TRY(object_field(debugger, object, field, &value));
    *found = value.kind == EXPR_OBJECT ? value.object : 0;
    return NULL;
}

/* A URL's escapes, in place. */
static void decode_path(char *path) {
    const char *next = path;
    for (int used; *next; next += used, path++) {
        if (sscanf(next, "%%%2hhx%n", (unsigned char *)path, &used) != 1) {
            *path = *next;
            used = 1;
        }
    }
    *path = '\0';
}

static struct error *add_domain(struct debugger *debugger, uint64_t domain) {
    if (!domain || map_get(&debugger->hinting_domains, domain))
        return NULL;
    map_put(&debugger->hinting_domains, domain, debugger);
    uint64_t source, location, file;
    TRY(follow(debugger, domain, "codesource", &source));
    TRY(follow(debugger, source, "location", &location));
    TRY(follow(debugger, location, "file", &file));
    struct buffer text = {0};
    struct error *error = file ? host_reading.read_string(&debugger->host, file, SIZE_MAX, &text) : NULL;
    char *path = buffer_string(&text);
    decode_path(path);
    /* A nested jar is found through its outer one. */
    if (!error && *path == '/' && !string_ends_with(path, "!/"))
        sources_add_class_path(debugger->sources, NULL, path);
    buffer_free(&text);
    return error;
}

/* Nearly every loader is a SecureClassLoader, which has a map of the jars and folders that its classes have come from.
 */
static struct error *add_origins(struct debugger *debugger, const struct class *class) {
    uint64_t loader, map, table, domain;
    TRY(class_loader(debugger, class, &loader));
    TRY(follow(debugger, loader, "pdcache", &map));
    TRY(follow(debugger, map, "table", &table));
    int32_t length = 0;
    if (table)
        TRY(host_reading.array_length(&debugger->host, table, &length));
    if (length <= 0)
        return NULL;
    length = MIN_OF(length, MOST_DOMAINS);
    struct expr_value *buckets = arena_allocate(&debugger->state.arena, length, sizeof *buckets);
    TRY(host_reading.read_elements(&debugger->host, table, EXPR_OBJECT, 0, length, buckets));
    for (int i = 0, left = MOST_DOMAINS; i < length; i++) {
        for (uint64_t node = buckets[i].object; node && left; left--) {
            TRY(follow(debugger, node, "val", &domain));
            if (!domain) /* JDK 8 has a HashMap. */
                TRY(follow(debugger, node, "value", &domain));
            TRY(add_domain(debugger, domain));
            TRY(follow(debugger, node, "next", &node));
        }
    }
    return NULL;
}

static bool is_near(const struct debugger *debugger) {
    int domain = 0;
    getsockopt(debugger->wire.socket, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain});
    return domain == AF_UNIX || debugger->round_trip_seconds < NEAR_LINK_SECONDS;
}

struct source *debugger_find_source(struct debugger *debugger, const struct debugger_place *place) {
    struct source *source = sources_find(debugger->sources, place->source_name);
    if (source || !debugger->is_stopped)
        return source;
    const struct class *class = map_get(&debugger->classes, place->class_id);
    if (class && !map_get(&debugger->hinting_classes, place->class_id) && is_near(debugger)) {
        map_put(&debugger->hinting_classes, place->class_id, debugger);
        session_enter(debugger);
        error_free(add_origins(debugger, class)); /* Without them, the user names the sources. */
    }
    return sources_find_in_build(debugger->sources, place->source_name);
}
