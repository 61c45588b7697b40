#include "analysis/waits/thread_filter.h"

#include "base/cstring.h"
#include "base/words.h"

#include <locale.h>
#include <strings.h>

static const char *const state_names[] = {"NEW", "RUNNABLE", "BLOCKED", "WAITING", "TIMED_WAITING", "TERMINATED"};

static struct error *parse_states(const char *list, unsigned *states) {
    for (const char *name = list;; name++) {
        size_t length = strcspn(name, ","), index = 0;
        while (index < COUNT_OF(state_names) &&
               (strlen(state_names[index]) != length || strncasecmp(state_names[index], name, length) != 0))
            index++;
        if (index == COUNT_OF(state_names))
            return error_new(ERROR_USAGE,
                             "\"%.*s\" is not a thread state; they are NEW, RUNNABLE, BLOCKED, WAITING, TIMED_WAITING "
                             "and TERMINATED",
                             (int)length, name);
        *states |= 1u << index;
        name += length;
        if (!*name)
            return NULL;
    }
}

struct error *thread_filter_open(struct thread_filter *filter, const char *states, const char *pattern) {
    *filter = (struct thread_filter){0};
    if (states)
        TRY(parse_states(states, &filter->states));
    if (!pattern)
        return NULL;
    if (pattern[0] == '#' && string_is_number(pattern + 1)) {
        filter->has_id = true;
        filter->id = strtoll(pattern + 1, NULL, 10);
        return NULL;
    }
    setlocale(LC_CTYPE, "C.UTF-8"); /* Names are UTF-8 whatever the user's locale is. */
    int code = regcomp(&filter->pattern, pattern, REG_EXTENDED | REG_NOSUB);
    filter->has_pattern = code == 0;
    if (filter->has_pattern)
        return NULL;
    char reason[100];
    regerror(code, &filter->pattern, reason, sizeof reason);
    return error_new(ERROR_USAGE,
                     "--thread takes a regular expression, and \"%s\" is none (%s); a plain part of the name will do",
                     pattern, reason);
}

void thread_filter_close(struct thread_filter *filter) {
    if (filter->has_pattern)
        regfree(&filter->pattern);
}

bool thread_filter_passes(const struct thread_filter *filter, const struct java_thread *thread) {
    bool is_in_state = !filter->states;
    for (size_t i = 0; i < COUNT_OF(state_names) && !is_in_state; i++)
        is_in_state = filter->states >> i & 1 && string_equals(state_names[i], thread_state_name(thread));
    return is_in_state && (!filter->has_id || thread->id == filter->id) &&
           (!filter->has_pattern || regexec(&filter->pattern, thread->name, 0, NULL, 0) == 0);
}

/* Virtual threads were read in the order of their addresses, and are shown in that of their ids. */
void thread_filter_select(const struct thread_filter *filter, const struct thread_dump *dump, thread_list *out) {
    VECTOR(struct {
        uint64_t order;
        const struct java_thread *thread;
    }) selected = {0};
    VECTOR_EACH (thread, &dump->threads) {
        uint64_t rank = thread->kind == THREAD_VIRTUAL ? (uint64_t)thread->id : selected.count;
        if (thread_filter_passes(filter, thread))
            VECTOR_PUSH(&selected, {(uint64_t)thread->kind << 62 | (rank & (UINT64_MAX >> 2)), thread});
    }
    VECTOR_SORT(&selected, words_compare_first);
    VECTOR_EACH (each, &selected)
        VECTOR_PUSH(out, each->thread);
    VECTOR_FREE(&selected);
}

/* jstack's order up to JDK 11. Analysers such as TDA take the periodic thread for the last one, whatever the JDK. */
static int compare_native_threads(const void *a, const void *b) {
    const struct java_thread *pair[] = {*(const struct java_thread *const *)a, *(const struct java_thread *const *)b};
    int64_t ranks[2];
    for (int i = 0; i < 2; i++)
        ranks[i] = string_equals(pair[i]->name, "VM Thread")            ? INT64_MIN
                   : string_equals(pair[i]->name, PERIODIC_THREAD_NAME) ? INT64_MAX
                                                                        : pair[i]->native_id;
    return (ranks[0] > ranks[1]) - (ranks[0] < ranks[1]);
}

void thread_filter_add_own(const struct thread_filter *filter, const thread_list *own, thread_list *threads) {
    VECTOR_EACH (thread, own) {
        if (thread_filter_passes(filter, *thread))
            VECTOR_PUSH(threads, *thread);
    }
    size_t first = threads->count;
    while (first && threads->items[first - 1]->kind == THREAD_NATIVE)
        first--;
    if (first < threads->count)
        qsort(threads->items + first, threads->count - first, sizeof *threads->items, compare_native_threads);
}
