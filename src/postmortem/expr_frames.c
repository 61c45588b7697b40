#include "postmortem/expr_frames.h"

#include "base/buffer.h"
#include "base/cstring.h"

#include <inttypes.h>

enum {
    MOST_NAMED_THREADS = 5
};

static bool thread_matches(const struct java_thread *thread, const char *name, bool in_part) {
    if (name[0] == '#' && string_is_number(name + 1))
        return thread->id == strtoll(name + 1, NULL, 10);
    return in_part ? strstr(thread->name, name) != NULL : string_equals(thread->name, name);
}

struct error *choose_thread(const struct thread_dump *dump, const char *name, const struct java_thread **out) {
    struct buffer names = {0};
    size_t count = 0;
    for (int in_part = 0; in_part < 2 && !count; in_part++) {
        VECTOR_EACH (thread, &dump->threads) {
            if (!thread_matches(thread, name, in_part))
                continue;
            if (count++ < MOST_NAMED_THREADS)
                buffer_printf(&names, "%s#%" PRId64 " \"%s\"", names.length ? ", " : "", thread->id, thread->name);
            *out = thread;
        }
    }
    struct error *error = NULL;
    if (!count)
        error = error_new(ERROR_NOT_FOUND, "no thread matches \"%s\"; `jloupe stack` lists them", name);
    else if (count > 1)
        error = error_new(ERROR_FAILED, "%zu threads match \"%s\"; pick one by its '#ID': %s%s", count, name,
                          buffer_string(&names), count > MOST_NAMED_THREADS ? ", ..." : "");
    buffer_free(&names);
    return error;
}

static bool is_of_jdk(const struct method *method) {
    const char *name = method->holder->name;
    return string_starts_with(name, "java.") || string_starts_with(name, "jdk.") || string_starts_with(name, "sun.");
}

static bool method_matches(const struct method *method, const char *name) {
    const char *dot = strrchr(name, '.'), *holder = method->holder->name;
    if (!string_equals(method->name, dot ? dot + 1 : name))
        return false;
    size_t length = dot ? (size_t)(dot - name) : 0;
    if (!length || length > strlen(holder))
        return !length;
    const char *end = holder + strlen(holder) - length;
    return strncmp(end, name, length) == 0 && (end == holder || end[-1] == '.' || end[-1] == '$');
}

struct error *choose_frame(const struct java_thread *thread, const char *name, size_t *out) {
    const struct stack *stack = thread->stack;
    if (!stack || !stack->count)
        return error_new(ERROR_FAILED, "the thread \"%s\" has no Java frames%s%s", thread->name,
                         thread->problem ? ": " : "", thread->problem ? thread->problem : "");
    if (name && string_is_number(name)) {
        *out = strtoull(name, NULL, 10);
        if (*out < stack->count)
            return NULL;
        return error_new(ERROR_NOT_FOUND, "the thread \"%s\" has frames 0 to %zu", thread->name, stack->count - 1);
    }
    for (*out = 0; *out < stack->count; ++*out) {
        const struct method *method = stack->frames[*out].location->method;
        if (method && (name ? method_matches(method, name) : !is_of_jdk(method)))
            return NULL;
    }
    *out = 0;
    return name ? error_new(ERROR_NOT_FOUND, "the thread \"%s\" is in no method %s; `jloupe stack` shows its frames",
                            thread->name, name)
                : NULL;
}
