#include "debugger/session/skipped.h"

#include "base/cstring.h"
#include "debugger/session/state.h"
#include "jdwp/request.h"

static const char DEFAULTS[] =
    "java.* javax.* jdk.* sun.* com.sun.* "
    /* The runtimes of other languages. */
    "kotlin.* kotlinx.coroutines.* scala.* groovy.* org.codehaus.groovy.* org.apache.groovy.* groovyjarjar* "
    /* The runtime of JSP pages. */
    "jakarta.* org.apache.jasper.* org.apache.el.* "
    /* Mocks and coverage. */
    "org.mockito.* net.bytebuddy.* org.objenesis.* org.jacoco.* *$MockitoMock$* "
    /* Proxies. */
    "*$Proxy* *CGLIB$$* *$HibernateProxy* *$ByteBuddy$* net.sf.cglib.* org.springframework.cglib.* "
    "org.springframework.aop.*";

pattern_list skipped_split_patterns(const char *text, struct arena *arena) {
    pattern_list patterns = {0};
    for (size_t length; (length = strcspn(text += strspn(text, " "), " ")); text += length)
        VECTOR_PUSH(&patterns, arena_copy_text(arena, text, length));
    return patterns;
}

bool skipped_is_plain(const char *pattern) {
    return strchr(pattern, '*') == strrchr(pattern, '*');
}

static bool matches(const char *pattern, const char *name) {
    if (skipped_is_plain(pattern))
        return jdwp_pattern_matches(pattern, name);
    size_t length = strlen(pattern) - 2;
    const char *found = memmem(name, strlen(name), pattern + 1, length);
    /* The JDK's proxies have a number there, where a nested class such as Shop$ProxyFactory has none. */
    if (found && string_equals(pattern, "*$Proxy*"))
        return string_is_number(found + length);
    return found;
}

bool skipped_from(struct debugger *debugger, const char *class_name, const char *from) {
    struct arena arena = {0};
    pattern_list patterns = skipped_split_patterns(debugger->skipped, &arena);
    bool skips = false;
    VECTOR_EACH (pattern, &patterns)
        skips |= matches(*pattern, class_name) && !matches(*pattern, from);
    VECTOR_FREE(&patterns);
    arena_free(&arena);
    return skips;
}

bool debugger_skips(struct debugger *debugger, const char *class_name) {
    return skipped_from(debugger, class_name, "");
}

static struct error *check_pattern(const char *pattern) {
    const char *rest = pattern + (*pattern == '*');
    size_t length = strcspn(rest, "*");
    if (!length || (rest[length] && rest[length + 1]))
        return error_new(ERROR_USAGE, "%s is no pattern: give a class's name with a star at one end or both", pattern);
    return NULL;
}

/* The list has a blank before and after each pattern. */
static struct error *change_list(struct buffer *list, const char *text, struct arena *arena) {
    pattern_list words = skipped_split_patterns(text, arena);
    struct error *error = NULL;
    for (size_t i = 0; i < words.count && !error; i++) {
        bool removes = *words.items[i] == '-';
        const char *pattern = words.items[i] + removes, *padded = arena_printf(arena, " %s ", pattern);
        const char *found = strstr(buffer_string(list), padded);
        size_t size = strlen(padded) - 1;
        if (removes && !found) {
            error = error_new(ERROR_USAGE, "%s is not among the skipped patterns", pattern);
        } else if (removes) {
            size_t at = found - list->data;
            memmove(list->data + at, found + size, (list->length -= size) - at);
        } else if (!found && !(error = check_pattern(pattern))) {
            buffer_add_string(list, padded + 1);
        }
    }
    VECTOR_FREE(&words);
    return error;
}

struct error *debugger_set_skipped(struct debugger *debugger, const char *text) {
    struct arena *arena = &debugger->state.arena;
    pattern_list words = skipped_split_patterns(text, arena);
    struct buffer list = {0};
    buffer_add_char(&list, ' ');
    struct error *error = NULL;
    for (size_t i = 0; i < words.count && !error; i++)
        error = change_list(&list, string_equals(words.items[i], "default") ? DEFAULTS : words.items[i], arena);
    if (!error) {
        free(debugger->skipped);
        debugger->skipped = memory_copy_string(arena_copy_text(arena, list.data + 1, MAX_OF(list.length, 2) - 2));
    }
    VECTOR_FREE(&words);
    buffer_free(&list);
    return error;
}

const char *debugger_skipped(const struct debugger *debugger) {
    return debugger->skipped;
}
